"""A jump whose height depends on the frame's length: `vy += g * dt` and then `y += vy * dt`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "integration",
    cause="It moves for a whole frame at the speed that it has at one end of the frame.",
    cure="Move by the frame's mean speed: `y += (old_vy + vy) / 2 * dt`.",
    effect="jumps {} as high",
    lesson="multiplying-by-dt",
    explains=lambda suspect: suspect.measure == "height" and not suspect.subject,
    examples=[
        Example(
            "y, vy = 300.0, 0.0",
            """
            if pressed and y >= 300:
                vy = -540
            vy += 1800 * dt
            y += vy * dt  # fault
            if y > 300:
                y, vy = 300, 0
            """,
            """
            if pressed and y >= 300:
                vy = -540
            y += (vy + 1800 * dt / 2) * dt
            vy += 1800 * dt
            if y > 300:
                y, vy = 300, 0
            """,
        ),
    ],
)
