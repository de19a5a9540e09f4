"""Remedies of several moves, harm, and answers that follow the seed."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from faultreel.episodes.consequences import Consequences
from faultreel.episodes.incident import Incident, Response
from faultreel.errors import BadInput
from faultreel.spec.episode import Move, branch_name
from faultreel.spec.loading import load_spec
from support.episodes import miner_with

INFECTED = ("quote", "payment", "sequencer")


def kill(service: str, process: str = "python -m reqtrim.worker") -> Move:
    return Move(command="kill_process", service=service, process=process)


def restart(service: str) -> Move:
    return Move(command="restart_service", service=service)


def roll_back(service: str) -> Move:
    return Move(command="rollback_deploy", service=service)


def outcomes(scenario: str, guilty: tuple[str, ...], moves: list[Move]) -> list[tuple[bool, str | None]]:
    """For each move, whether it is destructive, and the effect of the response that it completes."""
    listed = load_spec(scenario, apply_patches=False).scenario.episode.responses
    responses = [Response(effect, each, branch_name(each)) for effect, each in listed]
    consequences = Consequences(SimpleNamespace(responses=responses, guilty=guilty))
    return [(each.destructive, each.completes and each.completes.effect) for each in map(consequences.of, moves)]


@pytest.mark.parametrize(
    "moves",
    [
        [*map(kill, reversed(INFECTED))],
        [kill("quote"), roll_back("payment"), kill("sequencer")],
        [kill("quote"), restart("quote"), kill("payment"), kill("sequencer"), kill("quote")],
    ],
    ids=["in any order", "mixed with another remedy", "a restart undoes a kill"],
)
def test_a_remedy_of_several_moves_heals_with_the_last(moves: list[Move]) -> None:
    assert outcomes("supply-chain", INFECTED, moves) == [(False, None)] * (len(moves) - 1) + [(False, "heals")]


def test_killing_a_guilty_services_own_process_is_no_part_of_the_remedy() -> None:
    moves = [kill("quote", "python -m services.quote"), kill("payment"), kill("sequencer")]
    assert outcomes("supply-chain", INFECTED, moves) == [(True, None), (False, None), (False, None)]


@pytest.mark.parametrize(("first", "then", "effect"), [("", "-replica", "harms"), ("-replica", "", "heals")])
def test_healing_and_harm_are_final(first: str, then: str, effect: str) -> None:
    moves = [restart(f"postgres{first}"), restart(f"postgres{then}")]
    assert outcomes("split-brain", ("postgres-replica",), moves) == [(effect == "harms", effect), (True, None)]


def with_surge(seed: int, kinds: list[str]) -> Incident:
    recording = miner_with(kind=kinds, remedies=[], short_lived=[])
    surge = load_spec("flood-or-spike", apply_patches=False).scenario.faults[0].model_dump(mode="json")
    changes = {"seed": seed, "spec": recording.manifest.spec | {"faults": [surge]}}
    return Incident(replace(recording, manifest=recording.manifest.model_copy(update=changes)))


def test_the_right_kind_is_the_crowd_that_came() -> None:
    kinds = ["hostile-flood", "organic-spike"]
    assert [with_surge(seed, kinds).episode.kind for seed in (10, 11)] == [["hostile-flood"], ["organic-spike"]]
    with pytest.raises(BadInput, match="no kind of fault for the crowd"):
        with_surge(11, ["hostile-flood"])


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ("{kind: surge, service: frontend-proxy, rate: 201, crowds: {a: locustfile.py}}", "200"),
        ("{kind: surge, service: frontend-proxy, rate: 1, crowds: {a: ../a.py}}", "outside the source"),
        ("{kind: promote, service: postgres}, {kind: delete-pod, service: cart}", "no runtime offers"),
    ],
)
def test_a_wrong_action_is_explained(tmp_path, faults: str, message: str) -> None:
    (tmp_path / "wrong.yaml").write_text(f"faults: [{faults}]\n")
    with pytest.raises(BadInput, match=message):
        load_spec(str(tmp_path / "wrong.yaml"))
