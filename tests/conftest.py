import os
import signal

import pytest

# The files whose tests start no game, browser or live loop, and so make up `./run quick`.
QUICK = {
    *("account", "advice", "captures", "charts", "comparison", "devices", "exercises", "findings"),
    *("fix_files", "frame_arithmetic", "identification", "inspection", "javascript_reading"),
    *("lessons", "logs", "long_tapes", "plots", "policies", "provenance", "recordings", "runner"),
    *("scenes", "settings", "sharing", "source_map", "sources", "steady", "tapes", "thresholds"),
    *("timer", "watching"),
}

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# A shell's background jobs ignore Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own recordings or settings."""
    monkeypatch.setenv("LOOPSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_") not in QUICK:
            item.add_marker(pytest.mark.slow)
