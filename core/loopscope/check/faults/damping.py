"""Friction or easing by the same share on every frame: `vx *= 0.9`."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "damping",
    cause="The same share is kept on every frame, however long the frame is.",
    cure="Raise the share to the power of the frames passed: `vx *= 0.9 ** (dt * 60)`.",
    effect="settles {} as fast",
    lesson="damping-per-frame",
    explains=lambda suspect: suspect.eases and suspect.is_same_each_frame,
    examples=[
        Example(
            "vx = 0.0",
            """
            vx += 900 * dt * keys[pygame.K_RIGHT]
            vx *= 0.9  # fault
            """,
            """
            vx += 900 * dt * keys[pygame.K_RIGHT]
            vx *= 0.9 ** (dt * 60)
            """,
        ),
        Example(
            "x = camera = 0.0",
            """
            x += 100 * dt
            camera = pygame.math.lerp(camera, x, 0.1)  # fault
            """,
            """
            x += 100 * dt
            camera = pygame.math.lerp(camera, x, 1 - 0.9 ** (dt * 60))
            """,
        ),
    ],
)
