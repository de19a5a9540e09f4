"""What `export` takes when it is given no recording."""

import pytest

from faultreel.datasets.export import export_dataset
from faultreel.recording.store import VERDICT, Recording
from support.simulated_incident import simulate_verified
from support.stored import with_manifest


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    """As in a checkout, where the user's runs lie among the bundled ones."""
    monkeypatch.chdir(tmp_path)
    for module in ("paths", "recording.store"):
        monkeypatch.setattr(f"faultreel.{module}.BUNDLED", tmp_path)

    def record(name, run, seed):
        made = simulate_verified(tmp_path / "made" / str(seed), scenario=name, seed=seed)
        (tmp_path / "recorded" / name).mkdir(parents=True, exist_ok=True)
        return Recording.open(made.folder.rename(tmp_path / "recorded" / name / run))

    return record


def test_own_runs_replace_the_bundled_ones_and_those_left_out_are_named(recorded, tmp_path):
    recorded("pool-shrink", "shipped-1", 1)
    recorded("pool-shrink", "mine", 2)
    recorded("slow-disk", "shipped-1", 3)
    (recorded("slow-disk", "failed", 4).folder / VERDICT).unlink()
    episode = recorded("only-played", "mine", 5)
    with_manifest(episode, lambda manifest: setattr(manifest, "spec", (manifest.spec or {}) | {"export": False}))

    dataset = export_dataset([], tmp_path / "out")
    assert {task["scenario"]: task["run"] for task in dataset.tasks.values()} == {
        "pool-shrink": "mine",
        "slow-disk": "shipped-1",
    }
    left_out, unverified, summary = dataset.notes
    assert "only-played" in left_out and "export: false" in left_out
    assert "slow-disk/failed" in unverified
    assert "(pool-shrink) were exported with 1 bundled" in summary
