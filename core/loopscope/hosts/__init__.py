"""Start a game, for real or in a copy on a virtual clock, and talk to it."""
