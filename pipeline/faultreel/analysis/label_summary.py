"""A label beside the measurement, as text and as JSON."""

from typing import Any

from faultreel.analysis.label import LABEL, Label, differences
from faultreel.analysis.measurement import measure
from faultreel.recording.store import Recording


def label_json(recording: Recording, label: Label) -> dict[str, Any]:
    chain, measurement = label.chain, measure(recording)
    return {
        "origin": chain and chain.origin,
        "trigger": chain and chain.trigger,
        "edges": [edge.model_dump() for edge in chain.edges] if chain else [],
        "victims": [victim.model_dump() for victim in chain.victims] if chain else [],
        "candidates": [candidate.entity for candidate in measurement.candidates],
        "degraded": [each.model_dump() for each in measurement.degraded],
        "differences": differences(recording, label),
        "file": str(recording.folder / LABEL),
        **label.model_dump(exclude={"chain"}),
    }


def describe_label(recording: Recording, label: Label) -> str:
    lines = [f"{recording.folder / LABEL}: {label.status}" + (f" by {label.by}" if label.accepted else "")]
    lines += [label.lapsed] * bool(label.lapsed)
    if chain := label.chain:
        lines.append(f"Origin: {chain.origin}" + (f", triggered by {chain.trigger}" if chain.trigger else ""))
        for edge in chain.edges:
            lines.append(f"  {edge} ({edge.kind}, {'required' if edge.required else 'optional'})")
            lines.append(f"      {edge.evidence.summary if edge.evidence else 'not measured'}")
    else:
        lines.append("No causal chain.")
    if candidates := measure(recording).candidates:
        lines.append(f"Candidates for the origin: {', '.join(each.entity for each in candidates)}")
    lines += [f"Differs from the measurement: {difference}" for difference in differences(recording, label)]
    return "\n".join(lines)
