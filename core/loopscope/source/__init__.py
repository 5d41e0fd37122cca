"""The game's own source: one model of it, and for each language how to read, watch and edit it."""
