"""A customer's ticket: what one of the harmed really met, in their words."""

import random

from faultreel.analysis.proof import Proof
from faultreel.redaction.scrubber import Scrubber
from faultreel.tasks.window import TaskWindow, stamp
from faultreel.telemetry.outcomes import outcomes_of
from faultreel.templating import render

_TIME_TO_WRITE = 5 * 10**9


def ticket_file(proof: Proof, window: TaskWindow, scrubber: Scrubber) -> bytes | None:
    """From someone who met the most widespread harm. None if nobody did in time to write."""
    chance, outcomes = random.Random(proof.recording.fingerprint), outcomes_of(proof.recording.incident)
    in_time = outcomes.rows["time_ns"].between(window.onset, window.end - _TIME_TO_WRITE).to_numpy()
    for harm in proof.harms:
        if cases := outcomes.rows[harm.concerned(outcomes) & harm.met(outcomes, False) & in_time].to_dict("records"):
            case = chance.choice(cases)
            texts = {key: scrubber.text(case[key]) for key in ("operation", "subject", "detail")}
            when = {"at": stamp(case["time_ns"], "seconds"), "opened": stamp(window.end, "seconds")}
            values = {"kind": harm.kind, "ms": case["ms"], "status": case["status"], **texts, **when}
            return render("task/causes/ticket.md.j2", number=chance.randrange(10_000, 100_000), **values).encode()
    return None
