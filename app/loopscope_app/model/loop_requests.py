"""Requests for another loop. They reach a running game, and otherwise set the controls."""

from collections.abc import Mapping
from dataclasses import replace

from loopscope import Loop
from loopscope.analysis import advice
from loopscope.loops.settings import Value
from loopscope_app.model.session import Session
from loopscope_app.sources.setup import GameSettings
from loopscope_app.sources.steering import settings_for, with_settings

FIRST_TRY = "accumulator"  # the textbook loop, which belongs to no engine
OUT_OF_REACH = "These settings cannot be reached in this game. Stop it to try them as a what-if."


def can_use(session: Session, loop: Loop | None, cap: float | None = None) -> bool:
    if session.steering:
        return settings_for(session.source.game, session.loop, loop, cap) is not None
    return loop is not None


def use(session: Session, loop: Loop | None, cap: float | None = None) -> None:
    """A running game takes the frame cap instead, if it can, as that is the smaller change."""
    if not session.steering:
        session.revise(loop=loop or session.setup.loop)
    elif settings := settings_for(session.source.game, session.loop, loop, cap):
        _tell_game(session, settings)
    else:
        session.notices.post("error", OUT_OF_REACH)


def reset(session: Session) -> None:
    if session.loop:
        use(session, Loop.of(session.loop.name))


def try_one(session: Session) -> None:
    session.revise(loop=Loop.of(FIRST_TRY))


def pick(session: Session, name: str) -> None:
    """Settle which of the loops that fit the game has."""
    fits = session.source.identity.fits
    session.revise(picked=next((fit.loop for fit in fits if fit.loop.name == name), None))


def steer(session: Session, changes: Mapping[str, Value]) -> None:
    """Change some settings of the running game."""
    _tell_game(session, GameSettings.of(session.source.game, **changes), tuple(changes))


def borrow(session: Session, on: bool) -> None:
    """Put the running game's step under our runner, or give the game its own loop back."""
    _tell_game(session, GameSettings(None, {}, on))


def loop_of_game(session: Session) -> Loop:
    """As the sliders have it, which the game's tape may not show yet."""
    game, known = session.source.game, session.loop
    if session.on_tape and session.setup.loop:
        return session.setup.loop
    loop = known if known and known.name == game.policy else Loop.of(game.policy or FIRST_TRY)
    return loop.changed({n: v for n, v in game.values.items() if n in loop.declared}, stored=True)


def code_for(session: Session, loop: Loop) -> str:
    """In the language of the game that the frames came from."""
    tape = session.source.tape
    return advice.code_for(loop, tape) if tape else loop.snippet()


def present_code(session: Session, loop: Loop) -> str:
    """The same for the loop in force, with all that a running game has been told."""
    return code_for(session, with_settings(session.source.game, loop) if session.steering else loop)


def _tell_game(session: Session, settings: GameSettings, gesture: object = None) -> None:
    # The game may have changed its own settings since, and undo goes back to those.
    session.setup = replace(session.setup, game=GameSettings.of(session.source.game))
    session.adjust(replace(session.setup, game=settings), gesture)
