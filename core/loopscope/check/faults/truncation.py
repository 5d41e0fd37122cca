"""Movement by time that is stored in whole numbers: `rect.x += 110 * dt`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "truncation",
    cause="The fraction of a pixel is dropped on every frame.",
    cure="Keep the position in a float, and copy it to the rectangle.",
    effect="moves {} as far",
    lesson="multiplying-by-dt",
    explains=lambda suspect: suspect.is_truncated and suspect.statement.form != "scale",
    examples=[
        Example(
            "rect, x = pygame.Rect(0, 0, 8, 8), 0.0",
            "rect.x += 110 * dt  # fault",
            """
            x += 110 * dt
            rect.x = x
            """,
        ),
        Example(
            "x = 0",
            "x += int(50 * dt)  # fault",
            "x += 50 * dt",
        ),
    ],
)
