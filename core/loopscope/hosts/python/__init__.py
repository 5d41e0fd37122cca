"""Python games, each in a process of its own with the probe in it."""
