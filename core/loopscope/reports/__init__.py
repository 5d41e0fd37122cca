"""A trace written out for people and for other programs."""
