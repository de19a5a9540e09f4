"""What a replay takes from a recording, and when it agrees with it."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from faultreel.analysis.chain import Chain, Edge
from faultreel.cli.main import app
from faultreel.errors import BadInput
from faultreel.run.recorder import Recorder, RunOptions
from faultreel.runtimes.kubernetes import docker
from faultreel.runtimes.kubernetes.cluster import connect
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve
from faultreel.spec.scenario import DEFAULT_PHASES
from faultreel.workflows.replay import Comparison, RunSummary, plan_of
from support.kiosk_app import copy_kiosk
from support.stored import stored, with_manifest


def outcome(*edges: str, alert: str | None = "Errors") -> RunSummary:
    """`ab` is a required edge from a to b, and `ab?` an optional one."""
    claims = [Edge(cause=edge[0], effect=edge[1], required=len(edge) == 2) for edge in edges]
    return RunSummary(Chain(origin=edges[0][0], edges=claims) if edges else None, alert)


@pytest.mark.parametrize(
    ("replayed", "difference"),
    [
        (outcome("ab", "bc"), None),
        (outcome("ab", "bc?", "cd?"), None),
        (outcome("ab"), "the recording requires b -> c"),
        (outcome("ab", "bc", "cd"), "c -> d was measured as required"),
        (outcome("bc"), "the measured origin is b"),
        (outcome("ab", "bc", alert=None), "Errors paged in the recording, and nothing in the replay"),
        (outcome(), "but none was measured"),
    ],
)
def test_a_replay_agrees_only_in_origin_edges_and_alert(replayed: RunSummary, difference: str | None) -> None:
    found = Comparison(outcome("ab", "bc"), replayed, Path()).differences
    assert [difference in each for each in found] == [True] if difference else found == []


def test_a_local_recording_gets_a_clusters_phases_and_keeps_its_actions(tmp_path: Path) -> None:
    recording = stored("pool-shrink", tmp_path)
    scenario, target = plan_of(recording)
    assert (target.name, scenario.phases.over({})) == ("shop", DEFAULT_PHASES["kind"])
    assert recording.manifest.spec and len(scenario.changes) == len(recording.manifest.spec["changes"])
    assert scenario.faults[0].patches[0].diff
    assert scenario.suspects == [["prepare-payment-for-autoscaling"]]


@pytest.mark.parametrize(("field", "message"), [("spec", "was imported"), ("complete", "incomplete")])
def test_a_recording_that_cannot_be_replayed_says_why(tmp_path: Path, field: str, message: str) -> None:
    nothing = {"spec": None, "complete": False}[field]
    with pytest.raises(BadInput, match=message):
        plan_of(with_manifest(stored("pool-shrink", tmp_path), lambda manifest: setattr(manifest, field, nothing)))


@pytest.mark.cluster
def test_a_replay_needs_only_the_recording_and_fails_without_the_culprit(tmp_path: Path, node_image: str) -> None:
    source = copy_kiosk(tmp_path, node_image=node_image)
    spec = load_spec(str(source), "kind")
    conditions = RunOptions(1, "kind", control=False, out=tmp_path / "recorded")
    recording = Recorder(resolve(spec, 1, "kind"), spec.target, conditions).record()
    source.rename(tmp_path / "gone")
    command = ["replay", str(recording.folder), "--out", str(tmp_path / "replayed"), "--json"]

    same = CliRunner().invoke(app, [*command, "--keep"])
    assert same.exit_code == 0, same.output
    assert json.loads(same.stdout)["replayed"]["victims"] == ["tickets", "counter"]
    pods = f"/api/v1/namespaces/{same.stderr.split('--namespace ')[1].split()[0]}/pods"
    left_running = {pod["spec"]["containers"][0]["image"] for pod in connect(None).items(pods)}
    (printer,) = (name for name in left_running if name.startswith("kiosk-printer:"))
    assert docker.find(printer) != recording.incident.info.images["kiosk-printer/app"], "the culprit is left running"

    clean = CliRunner().invoke(app, [*command, "--without-faults"])
    assert clean.exit_code == 1, clean.output
    assert json.loads(clean.stdout)["replayed"] == {
        "origin": None,
        "edges": [],
        "victims": [],
        "alert": None,
        "harms": [],
    }
    assert connect(None).items(pods) == []
