"""Any other difference that follows the frame rate, such as a clamp or a timer that is reset."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "rate-dependent",
    cause="What it does in a second depends on the length of a frame.",
    cure="Look for a limit on `dt`, a timer that is set to 0, or `dt` in a one-off push.",
    effect="changes {} as fast",
    lesson="the-accumulator",
    explains=lambda _: True,
    examples=[
        Example(
            "x = 0.0",
            "x += 100 * min(dt, 1 / 45)  # fault",
            "x += 100 * min(dt, 0.1)",
        ),
        Example(
            "x = wait = 0",
            """
            wait += dt
            if wait >= 0.04:
                wait = 0  # fault
                x += 1
            """,
            """
            wait += dt
            if wait >= 0.04:
                wait -= 0.04
                x += 1
            """,
        ),
        Example(
            "y, vy = 300.0, 0.0",
            """
            if pressed and y >= 300:
                vy = -32000 * dt  # fault
            y += (vy + 900 * dt) * dt
            vy += 1800 * dt
            if y > 300:
                y, vy = 300, 0
            """,
            """
            if pressed and y >= 300:
                vy = -540
            y += (vy + 900 * dt) * dt
            vy += 1800 * dt
            if y > 300:
                y, vy = 300, 0
            """,
        ),
    ],
)
