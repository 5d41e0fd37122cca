import os

import pytest

from walk import walk

SEEDS = int(os.environ.get("LOOPSCOPE_WALKS", "3"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_crashes_hangs_or_goes_stale(user, seed):
    walk(user.go_live(), seed, steps=200)
