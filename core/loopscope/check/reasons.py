"""What the judge knew of each statement, for LOOPSCOPE_DEBUG=1."""

from collections.abc import Iterator

from loopscope.check import wording
from loopscope.check.observations import Observations
from loopscope.check.trials import Trials


def reasons(trials: Trials, seen: Observations) -> Iterator[str]:
    drifts = {each.statement: each.stops for each in seen.drifts}
    suspects = {each.statement: each for each in trials.suspects}
    for statement in dict.fromkeys((*seen.moving, *drifts, *suspects)):
        facts = [statement.form, f"reaches {sorted(trials.program.sinks(statement))}"]
        if trials.program.reads_time(statement):
            facts.append("reads the time")
        if statement in drifts:
            facts.append(f"went on in {wording.counted(drifts[statement], 'stop')} of the clock")
        facts += (
            f"{each.typical:.2f}× on {name} ({len(each.ratios)} samples)"
            for name, each in seen.speeds(statement).items()
        )
        if suspect := suspects.get(statement):
            facts.append(
                f"SUSPECT by {suspect.measure}: {trials.effects.get(statement, 'ignored')}"
            )
        yield f"{wording.where(statement.place)}  {statement.place.source}\n    {'; '.join(facts)}"
