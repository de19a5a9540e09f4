"""Gates on the experiments: customers were harmed, by the expected causes and by no others."""

from collections.abc import Iterator

from faultreel.analysis.proof import Proof, SuspectResult
from faultreel.recording.store import Recording
from faultreel.run.audit import AUDIT_FAILED
from faultreel.spec.expect import Expect
from faultreel.spec.experiments import CONTROL, ONLY_SUSPECTS
from faultreel.spec.remedies import Remedy
from faultreel.verification.verdict import GateResult, pass_unless


def experiments_ran(recording: Recording) -> GateResult:
    problems = [problem for name in recording.runs for problem in _troubles(recording, name)]
    return pass_unless(
        problems[:3], "Record it again, on a quieter machine.", f"{len(recording.runs)} runs kept their pace"
    )


def _troubles(recording: Recording, name: str) -> Iterator[str]:
    info = recording.runs[name].info
    if not (info.pace and info.pace.kept):
        yield f"the load fell behind in the run {name}"
    if info.was_crowded and name in recording.branches:
        yield f"the machine was {info.machine_busy:.0%} busy in the run {name}"
    yield from (f"in the run {name}, {gap}" for gap in info.gaps if gap.startswith(AUDIT_FAILED))
    for action in info.actions:
        if action.role == "remedy" and not action.took_effect:
            yield f"in the run {name}, the {action.kind} on {action.entity} did not take effect"


def harm_shown(proof: Proof) -> GateResult:
    met = [proof.describe(harm) for harm in proof.harms[:3]]
    advice = (
        "Strengthen or lengthen the incident, or give its path more weight in the load. "
        "If the control is harmed too, a cause is missing from expect.causes."
    )
    return pass_unless([] if met else ["no customers did clearly worse than in the control"], advice, "; ".join(met))


def no_harm_left(proof: Proof) -> GateResult:
    """Noise is in every run, and may trouble customers in ways of its own."""
    operations = {harm.operation for harm in proof.harms}
    left = [
        each for each in proof.harms_left if each.operation in operations or not proof.recording.manifest.background
    ]
    problems = [f"with all suspects out, there is still {harm} ({proof.count(harm, CONTROL)})" for harm in left[:3]]
    advice = "Add the change that does this to expect.causes; `faultreel record --without NAME` tries one."
    return pass_unless(problems, advice, "with all suspects out, customers come to no harm")


def causes_needed(proof: Proof, expect: Expect) -> GateResult:
    if not proof.harms:
        return GateResult("undetermined", "with no harm, nothing was left out")
    by_name = {name: result for result in proof.suspects for name in result.names}
    expected = [name for suspect in expect.suspects for name in suspect]
    upheld = {name for name, result in by_name.items() if result.verdict in ("cause", "inseparable")}
    problems = [_not_needed(name, by_name.get(name)) for name in expected if name not in upheld]
    problems += [
        f"{name} is a cause too ({by_name[name].contrast})"
        for name in by_name.keys() - set(expected)
        if by_name[name].verdict == "cause"
    ]
    for group in (each.all_of for each in expect.causes or () if len(each.all_of) > 1 and not problems):
        if not _share_a_harm([by_name[name] for name in group]):
            problems.append(f"{' and '.join(group)} are needed for different harms, and so are no all_of group")
    found = "; ".join(f"without {' and '.join(each.names)}, {_outcome(each)}" for each in proof.causes)
    for each in (each for each in proof.suspects if each.verdict == "inseparable"):
        found += f"; {each.names[0]} can't be left out apart from a cause that builds on it, and counts neither way"
    return pass_unless(sorted(problems), "Correct expect.causes, and test it on new seeds.", found or "no cause")


def causes_complete(proof: Proof) -> GateResult:
    if not proof.harms:
        return GateResult("undetermined", "with no harm, nothing was left out")
    if ONLY_SUSPECTS not in proof.recording.runs:
        return GateResult("passed", "there is no other change that could be left out")
    problems = [f"with every other change left out, a harm goes away ({each})" for each in proof.unexplained[:2]]
    advice = (
        "Another change is needed too. Find it with `faultreel record --without NAME`, and add it to expect.causes."
    )
    return pass_unless(problems, advice, "with every other change left out, the harm is still there")


def remedies_measured(proof: Proof, remedies: list[Remedy]) -> GateResult:
    if not proof.remedies:
        return GateResult("not applicable", "no remedy was tried")
    hoped = {remedy.name: remedy.heals for remedy in remedies if remedy.heals is not None}
    problems = [
        f"{each.name} was expected {'' if hoped[each.name] else 'not '}to heal, and the outcome is: {each.outcome}"
        for each in proof.remedies
        if each.name in hoped and (each.outcome == "unclear" or hoped[each.name] != (each.outcome == "healed"))
    ]
    outcomes = "; ".join(f"{each.name}: {each.outcome}" for each in proof.remedies)
    return pass_unless(problems, "Correct its `heals`, or leave that out.", outcomes)


def _not_needed(name: str, result: SuspectResult | None) -> str:
    if result is None:
        return f"{name} does no harm without the rest of its any_of group"
    if result.verdict == "not enough alone":
        return f"{name} does no harm alone, so its group is all_of and not any_of"
    if result.verdict == "untested":
        return f"there is no run without {name}"
    how = "only makes it worse" if result.verdict == "borderline" else "is not needed"
    return f"{name} {how}" + (f" ({result.contrast})" if result.contrast else "")


def _share_a_harm(results: list[SuspectResult]) -> bool:
    """By operation, since runs of different lengths may place a harm in different cohorts."""
    ended = [{harm.operation for harm in (*each.ends, each.contrast.harm)} for each in results if each.contrast]
    return bool(set.intersection(*ended))


def _outcome(result: SuspectResult) -> str:
    assert result.contrast
    return f"{result.contrast.harm} falls from {result.contrast.before} to {result.contrast.after}"
