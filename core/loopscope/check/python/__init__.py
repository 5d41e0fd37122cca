"""Checking a Python game: running it, and explaining its faults from its source."""
