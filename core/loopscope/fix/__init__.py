"""Patches for what a check finds, each played before it is offered."""
