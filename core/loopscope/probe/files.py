"""The names that the host and the probe agree on, in the folder of one run of a check."""

SETTINGS = "settings.json"
PROGRESS = "progress"
"""The time that the run has reached."""
HUNG = "hung"
"""The host's word that it will wait no longer."""
REFUSALS = "refused"
"""A line of JSON for each thing that the guard has refused."""
HAS_CHILD = "has-child"
"""The game may be in a Python that the first one has started."""

# Why a run ended, where that is not the game's fault.
REFUSED, UNSUPPORTED, NEEDS_SCREEN, OUR_FAULT = "refused", "unsupported", "screen", "ours"
REFUSAL = "refused during a Loopscope check"
"""The text of the error that the guard gives the game."""
