"""The gate that compares the measured chain with the author's hypothesis. Only the gates are given `expect`."""

from faultreel.analysis.chain import Chain, Edge, disagreements
from faultreel.analysis.label import Label, differences, refresh_label
from faultreel.analysis.measurement import measure, save_measurement
from faultreel.recording.store import Recording
from faultreel.spec.expect import Expect
from faultreel.telemetry.alerts import paging_alert
from faultreel.verification.verdict import GateResult, pass_unless


def expectation(recording: Recording) -> Expect | None:
    fields = (recording.manifest.spec or {}).get("expect")
    return recording.as_model(Expect, fields) if fields else None


def draft_label(recording: Recording) -> Label:
    """Save the measurement and its draft label. Of `expect` the label takes only the keywords, which are not graded."""
    save_measurement(recording)
    expect = expectation(recording)
    return refresh_label(recording, expect.keywords if expect else ())


def against_expect(measured: Chain | None, expect: Expect | None) -> list[str]:
    if expect is None or expect.origin is None:
        return disagreements(measured, None, "expect")
    edges = [
        Edge(cause=arrow.cause, effect=arrow.effect, required=required and arrow.cause != expect.trigger)
        for arrows, required in ((expect.edges, True), (expect.optional_edges, False))
        for arrow in arrows
    ]
    # Not validated: a hypothesis that is no chain, such as a reversed one, is wrong rather than unreadable.
    return disagreements(measured, Chain.model_construct(origin=expect.origin, edges=edges), "expect")


def chain_agrees(recording: Recording, label: Label) -> GateResult:
    """Accepting a draft only repeats the measurement, so it never makes up for a hypothesis that was wrong."""
    measured, expect = measure(recording).chain, expectation(recording)
    if recording.manifest.suspects and not (expect and expect.origin):
        return GateResult("not applicable", "expect names causes, and no chain")
    expect = expect if expect and expect.origin else None
    from_label, from_expect = differences(recording, label), against_expect(measured, expect) if expect else []
    if (deployed := recording.manifest.culprit) and label.culprit not in (None, deployed):
        return pass_unless([f"the culprit that was deployed is {deployed[:7]}, not the label's"], "Correct label.yaml.")
    if label.overrules and (found := from_label + from_expect):
        what = "the measurement" if from_label else "expect"
        return GateResult("passed", f"{label.by} overruled {what} ({'; '.join(found)}): {label.overrule}")
    if from_label:
        return pass_unless(from_label, "Correct label.yaml, or have a person accept it with a reason under `overrule`.")
    if recording.is_fault_free:
        found = [f"with no fault, a chain from {measured.origin} was measured"] if measured else []
        return pass_unless(found, "Record it on a quieter machine.", "no fault, and no chain")
    if measured is None:
        return pass_unless(["no chain was measured"], "See the earlier gates, or state the chain in label.yaml.")
    if from_expect:
        return pass_unless(
            from_expect, "Read the evidence in label.yaml. If you change `expect`, test it on new seeds."
        )
    if not (expect or label.accepted):
        fix = "Read label.yaml, and accept it with `faultreel label --accept`."
        return GateResult("undetermined", f"there is no `expect` and no accepted label to compare with. {fix}")
    witness = "expect" if expect else f"the label, {label.status} by {label.by}"
    required = sum(edge.required for edge in measured.edges)
    agreed = f"origin {measured.origin}, {required} required of {len(measured.edges)} edges: agrees with {witness}"
    advice = "Strengthen the fault, or page on one of its victims."
    return pass_unless(_unexplained_page(recording, measured), advice, agreed)


def _unexplained_page(recording: Recording, chain: Chain) -> list[str]:
    alert = paging_alert(recording)
    reached = {chain.origin, chain.trigger, *(victim.entity for victim in chain.victims if victim.required)}
    if alert is None or alert.entity in reached or recording.manifest.source == "imported":
        return []
    return [f"{alert.entity} paged, but no required edges lead to it from {chain.origin}"]
