"""Runs a page on a virtual clock, as one kind of game that can be checked."""
