import psutil
import pytest

from user import User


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
    assert not [p for p in psutil.Process().children() if "live.process" in " ".join(p.cmdline())]


@pytest.fixture
def user(new_user):
    return new_user()
