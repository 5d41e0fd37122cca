"""Tapes: what happened, in memory and on disk."""
