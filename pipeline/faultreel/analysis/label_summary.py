"""A label beside the measurement, as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from faultreel.analysis.causes import causes_of
from faultreel.analysis.label import LABEL, Label, differences
from faultreel.analysis.measurement import measure
from faultreel.analysis.proof import Proof, prove
from faultreel.analysis.splits import find_splits
from faultreel.recording.store import Recording


def label_json(recording: Recording, label: Label) -> dict[str, Any]:
    chain, measurement = label.chain, measure(recording)
    return {
        "origin": chain and chain.origin,
        "trigger": chain and chain.trigger,
        "edges": [edge.model_dump() for edge in chain.edges] if chain else [],
        "victims": [victim.model_dump() for victim in chain.victims] if chain else [],
        "causes": causes_of(recording, label),
        **_experiments_json(prove(recording)),
        "stalls": measurement.stalls,
        "splits": [split.model_dump() for split in find_splits(recording.incident)],
        "candidates": [candidate.entity for candidate in measurement.candidates],
        "degraded": [each.model_dump() for each in measurement.degraded],
        "differences": differences(recording, label),
        "file": str(recording.folder / LABEL),
        **label.model_dump(exclude={"chain"}),
    }


def describe_label(recording: Recording, label: Label) -> str:
    lines = [f"{recording.folder / LABEL}: {label.status}" + (f" by {label.by}" if label.accepted else "")]
    lines += [label.lapsed] * bool(label.lapsed)
    lines += _describe_proof(proof) if (proof := prove(recording)) else []
    if chain := label.chain:
        lines.append(f"Origin: {chain.origin}" + (f", triggered by {chain.trigger}" if chain.trigger else ""))
        for edge in chain.edges:
            lines.append(f"  {edge} ({edge.kind}, {'required' if edge.required else 'optional'})")
            lines.append(f"      {edge.evidence.summary if edge.evidence else 'not measured'}")
    else:
        lines.append("No causal chain.")
    if candidates := measure(recording).candidates:
        lines.append(f"Candidates for the origin: {', '.join(each.entity for each in candidates)}")
    lines += [f"Stalls: {text}" for text in measure(recording).stalls.values()]
    lines += [f"Concentrated: {split}" for split in find_splits(recording.incident)[:4]]
    lines += [f"Differs from the measurement: {difference}" for difference in differences(recording, label)]
    return "\n".join(lines)


def _experiments_json(proof: Proof | None) -> dict[str, Any]:
    if proof is None:
        return {"harms": [], "suspects": [], "remedies": []}
    return {
        "harms": [harm.model_dump() | {"summary": proof.describe(harm)} for harm in proof.harms],
        "suspects": [
            {"names": each.names, "changes": proof.spelled(each.names), "verdict": each.verdict}
            | {"summary": str(each.contrast or "")}
            for each in proof.suspects
        ],
        "remedies": [{"name": each.name, "outcome": each.outcome} for each in proof.remedies],
    }


def _describe_proof(proof: Proof) -> Iterator[str]:
    yield from (f"Harm: {proof.describe(harm)}" for harm in proof.harms)
    for each in proof.suspects:
        yield f"{each.verdict.capitalize()}: {' or '.join(each.names)} ({', '.join(proof.spelled(each.names))})"
        yield from [f"      {each.contrast}"] * bool(each.contrast)
    yield from (f"Remedy: {each.name}: {each.outcome}" for each in proof.remedies)
