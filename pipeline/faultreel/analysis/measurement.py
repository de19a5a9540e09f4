"""The measurement of a recording: its chain, the candidates for its origin, and all that degraded."""

from functools import lru_cache

import numpy as np
from pydantic import ValidationError

from faultreel.analysis.chain import Chain
from faultreel.analysis.files import save
from faultreel.analysis.observations import Observations
from faultreel.analysis.ongoing_outage import ongoing_outage
from faultreel.analysis.ranking import Suspect, rank
from faultreel.analysis.spread import explain, with_small_effects
from faultreel.errors import BadInput
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.spec.fields import Model
from faultreel.telemetry.arrays import first_rows, group_codes, group_count, quantiles
from faultreel.telemetry.thresholds import CLOCK_SKEW_SECONDS, in_use

MEASUREMENT = "measurement.json"


class Candidate(Model):
    entity: str
    score: float


class Degradation(Model):
    entity: str
    since_ns: int
    summary: str


class Measurement(Model):
    chain: Chain | None
    candidates: list[Candidate]  # best first, found without the place of injection
    degraded: list[Degradation]  # whether in the chain or not, earliest first
    entities: list[str]
    clock_errors: list[str]
    stalls: dict[str, str] = {}  # by entity
    thresholds: dict[str, float] = {}  # format 1 saved none


def measure_runs(incident: Run, control: Run | None, injected_at: list[str], anywhere: bool = False) -> Measurement:
    """With `anywhere`, the trouble may begin far from where the fault was injected, as when that is only a trigger."""
    observed = Observations(incident, control)
    suspects = rank(observed)
    unaided = next((suspect.chain for suspect in suspects if suspect.chain), None)
    if not (unaided or control or injected_at) and (unaided := ongoing_outage(observed)):
        others = [each for each in suspects if each.entity != unaided.origin]
        suspects = [Suspect(unaided.origin, others[0].score if others else 0, unaided), *others]
    chain = explain(observed, injected_at) if injected_at else unaided
    chain = unaided if anywhere and not (chain and any(edge.required for edge in chain.edges)) else chain
    return Measurement(
        chain=with_small_effects(observed, chain) if chain and control else chain,
        candidates=[Candidate(entity=each.entity, score=round(each.score, 3)) for each in suspects],
        degraded=sorted(_degraded(observed), key=lambda each: each.since_ns),
        entities=observed.entities,
        clock_errors=_clock_errors(observed),
        stalls={each.entity: each.text for each in observed.anomalies if each.source == "stall"},
        thresholds=in_use(),
    )


@lru_cache(maxsize=8)
def measure(recording: Recording) -> Measurement:
    """Measure a recording. Only one that has lost spans for good keeps what was measured while it had them."""
    path = recording.folder / MEASUREMENT
    if not recording.can_be_measured and path.is_file():
        try:
            return Measurement.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (ValidationError, ValueError) as error:
            raise BadInput(f"{path} is damaged. Restore it from a copy, or record the scenario again.") from error
    if missing := {"baseline", "incident"} - set(recording.incident.info.phases):
        raise BadInput(
            f"{recording.folder} has no {min(missing)} phase, so there is nothing to compare. "
            "Record it again, or import it with an --onset that has traffic on both sides."
        )
    manifest = recording.manifest
    return measure_runs(recording.incident, recording.control, manifest.injected_at, anywhere=bool(manifest.suspects))


def save_measurement(recording: Recording) -> Measurement:
    measurement = measure(recording)
    # What is left after thinning must never pass for the measurement of the whole.
    if recording.can_be_measured:
        save(recording.folder / MEASUREMENT, measurement.model_dump_json(indent=2) + "\n")
    return measurement


def _degraded(observed: Observations) -> list[Degradation]:
    """Each entity's clearest finding. One that has none of its own is judged by how its callers find it."""
    found: dict[str, Degradation] = {}
    for each in sorted(observed.findings, key=lambda finding: finding.view == "call"):
        entity = each.source if each.view == "call" else each.entity
        found.setdefault(entity, Degradation(entity=entity, since_ns=each.since_ns, summary=str(each)))
    return list(found.values())


def _clock_errors(observed: Observations) -> list[str]:
    """Callees whose spans begin well before or after the calls that they answer."""
    spans, calls, names = observed.traffic.spans, observed.traffic.calls, observed.traffic.spans.entities
    answered = np.flatnonzero((calls.answer >= 0) & (spans.run[calls.span] == 0))
    call, answer = calls.span[answered], observed.traffic.requests.span[calls.answer[answered]]
    asked = np.where(call == answer, spans.parent[answer], call)
    apart = np.maximum(spans.start[asked] - spans.start[answer], spans.start[answer] - spans.end[asked]) / SECOND
    pair = group_codes(calls.caller[answered], calls.callee[answered])
    usually = quantiles(pair, apart, group_count(pair), (0.25,), 3)[0]
    return [
        f"the clocks of {names[calls.caller[row]]} and {names[calls.callee[row]]} are {gap:,.0f} s apart"
        for row, gap in zip(answered[first_rows(pair)], usually, strict=True)
        if gap > CLOCK_SKEW_SECONDS
    ]
