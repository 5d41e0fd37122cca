import psutil
import pytest

from processes import words_of
from user import User


def is_ours(process):
    words = " ".join(words_of(process))
    return "loop_process.process" in words or "game.py" in words


@pytest.fixture
def new_user(qapp, qtbot):
    """Opens windows, and checks at the end that they left no process behind."""
    users = []

    def make(engine=""):
        users.append(User(engine))
        return users[-1]

    qapp.setStyle("Fusion")
    yield make
    for user in users:
        user.leave()
    assert not [p for p in psutil.Process().children() if is_ours(p)]


@pytest.fixture
def user(new_user):
    return new_user()
