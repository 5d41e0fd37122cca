"""Physics whose time is not the clock's: `tick(50)` with `space.step(1 / 60)`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "step-mismatch",
    cause="Each frame simulates one length of time, and lasts another.",
    cure="Make the step as long as the frame.",
    effect="runs at {} real time",
    lesson="the-accumulator",
    explains=lambda suspect: suspect.measure == "step",
    examples=[
        Example(
            """
            import pymunk
            space = pymunk.Space()
            """,
            "space.step(1 / 40)  # fault",
            "space.step(1 / 30)",
            cap=30,
        ),
    ],
)
