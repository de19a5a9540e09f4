import runpy
import shutil
from pathlib import Path

import pytest

from faultreel.analysis.label import accept_label
from faultreel.recording.store import Recording
from faultreel.verification.verify import verify
from support.stored import stored, with_manifest

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/ship_library.py"))


@pytest.fixture
def accepted(tmp_path):
    recording = stored("pool-shrink", tmp_path / "runs")
    accept_label(recording, "a-model", person=False)
    verify(recording)
    return recording


def test_a_shipped_copy_verifies_and_replaces_only_the_earlier_one(accepted, tmp_path):
    scenario = tmp_path / "library/pool-shrink"
    for name in ("shipped-0", "my-own"):
        shutil.copytree(accepted.folder, scenario / name)
    (accepted.folder / "report.html").touch()

    assert TOOL["ship"]([tmp_path / "runs"], scenario.parent, 3000) == []
    assert sorted(path.name for path in scenario.iterdir()) == ["my-own", "shipped-pool-shrink"]
    shipped = Recording.open(scenario / "shipped-pool-shrink")
    assert shipped.verified
    assert shipped.incident.count("spans") < 3100
    assert not (shipped.folder / "report.html").exists()


def test_nothing_is_written_past_a_cap_or_with_a_path_of_this_machine(accepted, tmp_path, monkeypatch):
    monkeypatch.setitem(TOOL["CAPS"], "cascades", 1000)
    with_manifest(accepted, lambda manifest: manifest.versions.update(python=f"{Path.home()}/bin/python"))
    problems = "\n".join(TOOL["ship"]([accepted.folder], tmp_path / "library", 3000))
    assert "over their cap" in problems
    assert "manifest.json holds a path of this machine" in problems
    assert not (tmp_path / "library").exists()


def test_a_label_that_nobody_accepted_is_not_shipped(tmp_path):
    draft = stored("pool-shrink", tmp_path / "draft")
    (problem,) = TOOL["ship"]([draft.folder], tmp_path / "library", 3000)
    assert "--accept" in problem
