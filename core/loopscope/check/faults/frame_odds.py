"""A random event with the same odds on every frame: `if random() < 0.05`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "frame-odds",
    cause="The odds are the same on every frame, so more frames give more events.",
    cure="Multiply the odds by the frame's time: `if random() < 3 * dt`.",
    effect="happens {} as often",
    lesson="frames-are-not-time",
    explains=lambda suspect: suspect.statement.form == "odds",
    examples=[
        Example(
            "x = storms = 0",
            """
            x += 50 * dt
            if random.randint(1, 5000) == 1:  # fault
                storms += 1
            """,
            """
            x += 50 * dt
            if random.random() < 0.012 * dt:
                storms += 1
            """,
        ),
        Example(
            "x = storms = 0",
            """
            x += 50 * dt
            r = random.random()
            if r < 0.05:  # fault
                storms += 1
            """,
            """
            x += 50 * dt
            r = random.random()
            if r < 3 * dt:
                storms += 1
            """,
        ),
    ],
)
