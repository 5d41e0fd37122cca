"""A press that is read on each frame, and used only in a fixed step."""

from loopscope.check.faults.kind import Example, Kind

KIND = Kind(
    "lost-press",
    cause="A frame that runs no step forgets the press.",
    cure="Keep the press until a step has used it.",
    effect="ignores {} of presses",
    lesson="lost-presses",
    explains=lambda suspect: suspect.measure == "presses",
    examples=[
        Example(
            "x = shots = lag = fire = 0",
            """
            fire = False  # fault
            if pressed:
                fire = True
            lag += dt
            while lag >= 1 / 60:
                lag -= 1 / 60
                x += 2
                if fire:
                    shots += 1
            """,
            """
            if pressed:
                fire = True
            lag += dt
            while lag >= 1 / 60:
                lag -= 1 / 60
                x += 2
                if fire:
                    shots += 1
                fire = False
            """,
        ),
    ],
)
