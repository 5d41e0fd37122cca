"""Does a game play the same on every machine? Plays it in several experiments to find out."""
