"""Where Loopscope keeps the user's things."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The data folder. LOOPSCOPE_HOME moves it."""
    return Path(os.environ.get("LOOPSCOPE_HOME") or user_data_path("loopscope", appauthor=False))
