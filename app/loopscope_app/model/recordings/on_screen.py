"""Between tapes and the screen: the report on what is shown, and the controls that a tape sets."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from loopscope import Device, LoopscopeError, Tape
from loopscope.devices import library
from loopscope.loops.settings import declared
from loopscope.reports.about import Moment
from loopscope.reports.report import Report, ReportedRun, timed
from loopscope.tapes.setup import device_of, scene_of
from loopscope_app.model.session import REPLAYED_BODIES, Session
from loopscope_app.scenes import SceneSettings
from loopscope_app.sources.setup import Setup


def report(session: Session, *, with_original: bool = True) -> Report:
    """Quick to make: its figures and findings are worked out when they are first read."""
    source, view = session.source, session.view
    main, *others = source.runs
    recordings = [each.tape for each in session.setup.comparisons]
    runs = [
        ReportedRun.of(other.trace) if tape else ReportedRun(other.trace, other.title)
        for other, tape in zip(others, recordings, strict=False)
    ]
    before, name, subject = None, source.title, ""
    if others and not any(recordings):
        name, subject = main.title, source.title
    elif source.original and with_original and not others:
        runs, before = [ReportedRun(source.original, "as recorded")], 1
        name, subject = main.title, source.title
    first = ReportedRun(main.trace, name, source.annotations.description, markers(session))
    zoomed = not view.live and view.span.length < view.bounds.length - 1e-6
    made = Report.of([first, *runs], before, view.selection)
    return replace(made, view=view.span if zoomed else None, subject=subject)


def markers(session: Session) -> list[Moment]:
    """Those of the main run."""
    recorded = session.source.recorded
    annotations = session.source.annotations_on(recorded)
    return timed(annotations.applied(recorded.tape).markers, recorded.tape)


def controls_of(tape: Tape) -> dict[str, Any]:
    """The fields of Setup that bring back a tape's device and scene, as far as we know them."""
    fields: dict[str, Any] = {}
    with suppress(LoopscopeError):
        device = device_of(tape)
        if len(device) > 1:
            fields["device"] = Device().replace(**device)
        elif (name := str(device.get("name"))) in library():  # and never a path
            fields["device"] = Device.named(name)
    with suppress(LoopscopeError):
        known = ("scene", *declared(SceneSettings))
        if scene := {name: value for name, value in scene_of(tape).items() if name in known}:
            settings = fields["scene_settings"] = Setup().changed(scene).scene_settings
            fields["with_scene"] = settings.bodies <= REPLAYED_BODIES
    return fields
