"""A step of the same size on every frame: `x += 3`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "per-frame",
    cause="The same step is taken on every frame, however long the frame is.",
    cure="Multiply it by the frame's time, or run it in fixed steps.",
    effect="changes {} as fast",
    lesson="frames-are-not-time",
    explains=lambda suspect: suspect.is_same_each_frame,
    examples=[
        Example(
            "x = 0.0",
            "x = (x + 1.5) % 200  # fault",
            "x = (x + 90 * dt) % 200",
        ),
        Example(
            "rect, x = pygame.Rect(0, 0, 8, 8), 0.0",
            "rect.move_ip(2, 0)  # fault",
            """
            x += 120 * dt
            rect.x = x
            """,
        ),
        Example(
            "box = {'x': 0.0}",
            "box = {**box, 'x': box['x'] + 2}  # fault",
            "box = {**box, 'x': box['x'] + 120 * dt}",
        ),
        Example(
            "trail, x = [], 0.0",
            """
            x += 100 * dt
            trail.append((x, 0))  # fault
            trail = trail[-30:]
            """,
            """
            x += 100 * dt
            if not trail or x - trail[-1][0] > 20:
                trail.append((x, 0))
            trail = trail[-30:]
            """,
        ),
    ],
)
