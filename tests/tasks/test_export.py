"""`faultreel export`, from recordings to a dataset."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from faultreel.analysis.label import accept_label
from faultreel.datasets.export import export_dataset, harbor_digest
from faultreel.errors import BadInput, Refused
from faultreel.recording.store import Recording
from faultreel.verification.verify import draft_label
from support.simulated_incident import simulate, simulate_verified
from support.stored import stored, with_manifest


@pytest.fixture(scope="module")
def recording(tmp_path_factory: pytest.TempPathFactory) -> Recording:
    return simulate_verified(tmp_path_factory.mktemp("verified"))


def metadata_of(recording: Recording, out: Path) -> dict[str, object]:
    (name,) = export_dataset([recording], out).tasks
    return tomllib.loads((out / name / "task.toml").read_text())["metadata"]


def contents(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_dataset_has_opaque_tasks_their_digests_and_jobs(recording: Recording, tmp_path: Path) -> None:
    dataset = export_dataset([recording], tmp_path)
    (name,) = dataset.tasks
    task = contents(tmp_path / name)

    assert re.fullmatch("incident-[0-9a-f]{10}", name)
    assert not any(b"pool-shrink" in data for data in task.values())
    assert json.loads((tmp_path / "key.json").read_text())[name]["scenario"] == "pool-shrink"
    assert tomllib.loads((tmp_path / "dataset.toml").read_text())["tasks"] == [
        {"name": f"faultreel/{name}", "digest": f"sha256:{harbor_digest(task)}"}
    ]
    assert tomllib.loads(task["task.toml"].decode())["metadata"]["difficulty"] == dataset.audit.tasks[0].tier
    assert not any(dataset.audit.tasks[0].problems.values())
    assert yaml.safe_load((tmp_path / "models.yaml").read_text())["n_attempts"] == 3


def test_a_real_recording_makes_a_sound_task_that_shows_the_culprit_running(tmp_path: Path) -> None:
    recording = stored("pool-shrink", tmp_path)
    dataset = export_dataset([recording], tmp_path / "out")
    (audited,) = dataset.audit.tasks
    traces = json.loads((dataset.folder / audited.name / "environment/workdir/traces.json").read_text())["traces"]

    assert not any(audited.problems.values())
    spans = [span for trace in traces for span in trace["spans"] if span["service"] == "payment"]
    assert recording.manifest.culprit in {span.get("attributes", {}).get("service.version") for span in spans}


def test_another_process_exports_the_same_bytes(tmp_path: Path) -> None:
    recording = simulate_verified(tmp_path / "recorded/pool-shrink/1")
    export_dataset([recording], tmp_path / "first")

    command = [Path(sys.executable).with_name("faultreel"), "export", "pool-shrink", "--out", "second"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert contents(tmp_path / "first") == contents(tmp_path / "second")
    assert "Audit of 1 task" in printed


def test_by_default_every_verified_cascade_is_exported(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("faultreel.recording.store.BUNDLED", tmp_path)
    simulate(tmp_path / "recorded/slow-disk/1", scenario="slow-disk", seed=1)
    with pytest.raises(BadInput, match="no verified recording"):
        export_dataset([], tmp_path / "out")

    simulate_verified(tmp_path / "recorded/pool-shrink/1")
    assert [task["scenario"] for task in export_dataset([], tmp_path / "out").tasks.values()] == ["pool-shrink"]


def test_an_unverified_recording_is_refused_whatever_its_stored_verdict_says(tmp_path: Path) -> None:
    recording = simulate(tmp_path / "recording")
    (recording.folder / "verdict.json").write_text(json.dumps({"verified": True}))

    with pytest.raises(Refused, match="not verified"):
        export_dataset([recording], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_label_changed_after_the_verdict_is_refused(tmp_path: Path) -> None:
    recording = simulate_verified(tmp_path / "recording")
    (recording.folder / "label.yaml").write_text("chain: {origin: search}\n")

    with pytest.raises(Refused, match="can't be exported"):
        export_dataset([recording], tmp_path / "out")


def test_an_import_needs_an_accepted_label_and_says_whose(tmp_path: Path) -> None:
    recording = simulate(tmp_path / "recording", source="imported")
    draft_label(recording)
    with pytest.raises(Refused, match="--accept"):
        export_dataset([recording], tmp_path / "out")

    accept_label(recording, 'model "x"', person=False)
    metadata = metadata_of(recording, tmp_path / "out")
    assert (metadata["verified"], metadata["label"], metadata["labelled_by"]) == (False, "model-labelled", 'model "x"')


def test_an_origin_changed_in_both_the_label_and_the_stored_measurement_is_refused(tmp_path: Path) -> None:
    recording = stored("pool-shrink", tmp_path)
    accept_label(recording, "some-model", person=False)
    for name in ("label.yaml", "measurement.json"):
        (recording.folder / name).write_text((recording.folder / name).read_text().replace("payment", "postgres"))
    with pytest.raises(Refused, match="the measured origin is postgres, but expect has payment"):
        export_dataset([Recording.open(recording.folder)], tmp_path / "out")


def test_a_task_says_what_its_recording_cannot_prove_and_what_its_users_should_know(tmp_path: Path) -> None:
    recording = with_manifest(
        stored("pool-shrink", tmp_path), lambda manifest: manifest.notes.append("A stand-in ran.")
    )
    caveat = metadata_of(recording, tmp_path / "out")["caveat"]
    assert caveat == "The recording was thinned, and its chain can't be measured again. A stand-in ran."


def test_a_task_shows_an_overrule_and_drops_an_acceptance_that_predates_an_edit(tmp_path: Path) -> None:
    recording = simulate_verified(tmp_path / "recording")
    label = recording.folder / "label.yaml"
    label.write_text("chain: {origin: billing}\noverrule: web was slow anyway\n")
    accept_label(recording, "Ana", person=True)
    metadata = metadata_of(recording, tmp_path / "out")
    assert (metadata["labelled_by"], metadata["overrule"]) == ("Ana", "web was slow anyway")

    label.write_text(label.read_text().replace("billing}", "billing, edges: [{cause: billing, effect: web}]}"))
    metadata = metadata_of(recording, tmp_path / "out")
    assert metadata["label"] == "derived" and not {"labelled_by", "overrule"} & metadata.keys()


def test_somebody_elses_file_is_never_replaced(recording: Recording, tmp_path: Path) -> None:
    (tmp_path / "dataset.toml").write_text("mine")
    with pytest.raises(BadInput, match="was not written by Faultreel"):
        export_dataset([recording], tmp_path)
    assert contents(tmp_path) == {"dataset.toml": b"mine"}


def test_a_label_that_blames_an_innocent_commit_is_refused(tmp_path: Path) -> None:
    recording = stored("pool-shrink", tmp_path)
    culprit, label = str(recording.manifest.culprit), recording.folder / "label.yaml"
    innocent = next(sha for sha in recording.incident.frame("commits")["sha"] if sha != culprit)
    label.write_text(label.read_text().replace(culprit, innocent))
    with pytest.raises(Refused, match=f"the culprit that was deployed is {culprit[:7]}"):
        export_dataset([recording], tmp_path / "out")


def test_two_labels_of_the_same_telemetry_never_replace_each_other(tmp_path: Path) -> None:
    first, second = stored("pool-shrink", tmp_path / "a"), stored("pool-shrink", tmp_path / "b")
    assert len(export_dataset([first, second], tmp_path / "out").tasks) == 1
    accept_label(second, "some-model", person=False)
    with pytest.raises(BadInput, match="would share a name"):
        export_dataset([first, second], tmp_path / "out")
