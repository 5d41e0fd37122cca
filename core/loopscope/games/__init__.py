"""The public way to run and steer a game from Python."""
