from pathlib import Path

import pytest

from faultreel.episodes.incident import Incident
from faultreel.episodes.library import Library
from faultreel.errors import BadInput
from faultreel.recording.store import Recording
from faultreel.spec.loading import load_spec
from faultreel.telemetry.alerts import alert_rules
from faultreel.verification.remedy_gate import remedies_heal
from support.episodes import MINER, miner_with

KILL = {"command": "kill_process", "service": "quote", "process": "gc-worker"}
RESTART = {"command": "restart_service", "service": "quote"}


@pytest.mark.parametrize(
    ("episode", "status", "detail"),
    [
        ({}, "passed", "kill-quote-gc-worker heals; rollback-quote heals; restart-quote fades"),
        ({"remedies": [RESTART], "short_lived": []}, "failed", "restart-quote did not heal"),
        ({"remedies": [], "harmful": [KILL]}, "failed", "healed, and is not listed as a remedy"),
        ({"harmful": [RESTART], "short_lived": []}, "failed", "left no rule worse"),
        ({"remedies": [{"command": "scale_up", "service": "quote"}]}, "undetermined", "no branch for scale-quote"),
    ],
)
def test_the_gate_holds_the_lists_to_the_branches(episode: dict[str, object], status: str, detail: str) -> None:
    outcome = remedies_heal(miner_with(**episode))
    assert outcome.status == status
    assert detail in outcome.detail


def test_rolling_back_the_culprit_needs_no_run_of_its_own() -> None:
    assert list(load_spec("disguised-miner").scenario.branches) == ["kill-quote-gc-worker", "restart-quote"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("kind: memory-laek", "did you mean 'memory-leak'"),
        ("kind: disk-full, remedies: [{command: restart_service, service: crat}]", "did you mean 'cart'"),
        ("kind: disk-full, remedies: [{command: kill_process, service: cart}]", "give 'process'"),
        (f"kind: disk-full, remedies: [{RESTART}], harmful: [{RESTART}]", "twice"),
    ],
)
def test_a_wrong_episode_section_is_explained(tmp_path: Path, fields: str, message: str) -> None:
    path = tmp_path / "scenario.yaml"
    path.write_text(f"name: x\nfaults: [{{kind: pause, service: cart}}]\nepisode: {{tier: easy, {fields}}}\n")
    with pytest.raises(BadInput, match=message):
        load_spec(str(path))


def test_a_folder_with_nothing_to_play_is_refused(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match="not a recording"):
        Library.load([tmp_path])
    with pytest.raises(BadInput, match="no verified episode"):
        Library([])


@pytest.mark.parametrize("read", [Incident, remedies_heal, alert_rules])
def test_an_edited_spec_is_one_message(read) -> None:
    recording = Recording.open(MINER)
    recording.manifest.spec["alerts"] = 5
    with pytest.raises(BadInput, match=r"manifest\.json is damaged at"):
        read(recording)


def test_a_run_that_lacks_a_phase_cannot_be_played() -> None:
    recording = Recording.open(MINER)
    del recording.branches["restart-quote"].info.phases["recovery"]
    with pytest.raises(BadInput, match="no recovery phase"):
        Incident(recording)
