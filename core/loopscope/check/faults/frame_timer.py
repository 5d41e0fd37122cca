"""A timer that counts frames: `cooldown -= 1`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "frame-timer",
    cause="It counts frames, and something happens when the count is reached.",
    cure="Count time: `cooldown -= dt`.",
    effect="counts {} as fast",
    lesson="frames-are-not-time",
    explains=lambda suspect: suspect.only_decides and suspect.is_same_each_frame,
    examples=[
        Example(
            "timer = shots = 0",
            """
            timer += 1  # fault
            if timer >= 12:
                timer = 0
                shots += 1
            """,
            """
            timer += dt
            if timer >= 0.2:
                timer -= 0.2
                shots += 1
            """,
        ),
    ],
)
