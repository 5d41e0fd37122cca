"""Lessons: Markdown files with a declared set-up and goal. Nothing here has a widget."""
