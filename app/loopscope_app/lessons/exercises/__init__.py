"""Exercises: a student's own loop, played in another process and judged by what it does."""
