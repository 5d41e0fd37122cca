"""How often `loopscope check` is right about other people's games. This times nothing.

Run by itself, with parts of games' names or none, it prints a line for each game.
"""

import sys

from check_corpus import GAMES, command
from harness import Row

from loopscope.check.checking import check
from loopscope.errors import LoopscopeError


def tried(game):
    """The verdict, whether the first finding's line is a right one, and the headline."""
    try:
        result = check(command(game))
    except LoopscopeError as error:
        return "unknown", False, str(error)
    first = result.findings[0] if result.findings else None
    place = f"{first.id} {first.file}:{first.line} " if first else ""
    return (
        result.verdict,
        bool(first and game.is_right(first.file, first.line)),
        place + result.summary,
    )


def rows(label, outcomes):
    faulty = [outcome for game, outcome in outcomes.items() if game.lines]
    correct = [verdict for game, (verdict, *_) in outcomes.items() if not game.lines]
    missed = sum(verdict == "same" for verdict, *_ in faulty)
    alarms = correct.count("differs")
    unknown = sum(verdict == "unknown" for verdict, *_ in outcomes.values())
    named = sum(is_right for _, is_right, _ in faulty)
    for measure, count, total, target, met in (
        ('faulty games called "same"', missed, len(faulty), "0", missed == 0),
        ('correct games called "differs"', alarms, len(correct), "at most 1", alarms <= 1),
        ('"unknown"', unknown, len(outcomes), "at most 10%", unknown <= len(outcomes) / 10),
        ("a right line named first", named, len(faulty), "90%", named >= 0.9 * len(faulty)),
    ):
        yield Row(
            f"{label}: {measure}", f"{count} of {total}", "", f"{count / total:.0%}", target, met
        )


def measure():
    outcomes = {game: tried(game) for game in GAMES}
    yield from rows("All", outcomes)


if __name__ == "__main__":
    for game in GAMES:
        if any(part in game.name for part in sys.argv[1:] or [""]):
            verdict, is_right, headline = tried(game)
            is_true = is_right if game.lines else verdict == "same"
            print("right" if is_true else "WRONG", game.name, verdict, headline, flush=True)
