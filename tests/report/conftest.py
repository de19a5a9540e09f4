import shutil
from pathlib import Path

import pytest

from faultreel.recording.store import Recording
from faultreel.report.writing import write_report
from support.hostile_recording import hostile_recording

FIXTURE = Path(__file__).parents[1] / "fixtures" / "recordings" / "pool-shrink"


@pytest.fixture
def copy(tmp_path: Path) -> Path:
    return shutil.copytree(FIXTURE, tmp_path / "copy")


@pytest.fixture(scope="session")
def real_report(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_report(Recording.open(FIXTURE), tmp_path_factory.mktemp("real"))


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_report(hostile_recording(tmp_path_factory.mktemp("hostile")))
