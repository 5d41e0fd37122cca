"""Plays a page on a virtual clock, with its own statements watched."""
