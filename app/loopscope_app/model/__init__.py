"""The window's state. It has no widgets: panels draw it, and ask it for changes."""
