import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own recordings or settings."""
    monkeypatch.setenv("LOOPSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
