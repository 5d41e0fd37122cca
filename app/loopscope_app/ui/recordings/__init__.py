"""The list of recordings, and the panel about the one on screen."""
