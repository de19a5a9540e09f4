import json
import re
from pathlib import Path

import pytest

from faultreel.cli.report import report
from faultreel.errors import BadInput, MachineError
from faultreel.recording.store import Recording
from faultreel.report.writing import write_report
from support.simulated_incident import simulate


def test_several_recordings_give_an_index(
    copy: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    namesake = simulate(tmp_path / "elsewhere" / copy.name).folder
    report([str(copy), str(namesake)], as_json=True)

    written = json.loads(capsys.readouterr().out)
    index = Path(written["file"]).read_text()
    assert written["file"] == "reports/index.html"
    assert "2 recordings, 1 verified" in index
    assert [f"reports/{name}" for name in re.findall(r'href="(.*?)"', index)] == written["pages"]
    first, second = (Path(page).read_text() for page in written["pages"])
    assert 'data-entity="payment" data-state="origin"' in first
    assert 'data-entity="billing" data-state="origin"' in second
    assert 'href="index.html"' in second


def test_only_a_report_is_ever_replaced(copy: Path, real_report: Path) -> None:
    recording, manifest = Recording.open(copy), (copy / "manifest.json").read_bytes()
    with pytest.raises(BadInput, match="would be lost"):
        write_report(recording, copy / "manifest.json")
    assert (copy / "manifest.json").read_bytes() == manifest

    (copy / "report.html").write_text(real_report.read_text()[:1000])
    assert write_report(recording).read_text() == real_report.read_text()


def test_a_place_that_cannot_be_written_is_one_message(copy: Path) -> None:
    with pytest.raises(MachineError, match="--out"):
        write_report(Recording.open(copy), copy / "manifest.json" / "page.html")
