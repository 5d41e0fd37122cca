"""Does a game play the same on every machine? Runs it on each, and compares its state."""
