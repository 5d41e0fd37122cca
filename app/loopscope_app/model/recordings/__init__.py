"""The one list of recordings: what is in it, and what can be done to them."""
