"""The thresholds that several parts of the analysis share. One that is used once stays there.

Times are in milliseconds.
"""

FEWEST_FRAMES = 10
SHORTEST_RUN = 900.0
"""A rate cannot be judged on less than about a second, or on a handful of frames."""
MANY_FRAMES, SHORTEST_FAST_RUN = 100, 400.0
"""A fast display shows its patterns sooner."""

LOADING_FRAMES = 6
"""A game's first frames often hold its loading, which is no fault of its play."""
START_UP_FRAMES = 12
"""Any loop may stumble until its buffer and its smoothing have filled."""

WRONG_SPEED = 0.02
"""Further than this from real time is the wrong speed. Whole steps blur anything finer."""
NOTICED_SPEED = 0.05
"""Every pygame game at 60 runs 4% fast and every pyglet one a little slow, and nobody can tell."""
VERY_WRONG_SPEED = 0.15
"""From here anyone can see it, and jumps and timings no longer play as they were made."""

LONG_FACTOR, LONG_MARGIN = 1.5, 3.0
"""A long frame is nearer to two usual ones than to one, by more than a clock's noise."""
HITCH_FACTOR, SHORTEST_HITCH = 2.4, 45.0
"""A hitch takes the place of over two frames, and is long enough to see on any display."""
NOTICED_HITCH = 100.0
"""One frame this long is felt as a break, however rare it is."""
HUGE_STEP = 250.0
"""In one step this long, most things that move pass through a wall."""

NOTICED_SHARE = 0.01
"""Odd frames that come more often than this are a stutter, and not the odd glitch."""
FEWEST_REPEATS = 3
"""Fewer odd frames than this are not a pattern."""

VISIBLE_ERROR = 2.0
"""A picture that is this far from where it should be, on average, is seen to judder."""
FINE_STEP = 4.2
"""One step more or less is hard to see from 240 Hz up."""
QUICK_DRIFT = 0.02
"""Steps that gain this much on every frame show an odd frame in every second."""

MISSED_RATE = 0.05
"""A rate this far under its target has missed it. Timers that round stay within it."""

WINDOWS_TICK = 15.625
"""Windows' coarse clocks count in these, and by default its timers wake on them."""
