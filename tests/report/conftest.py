from pathlib import Path

import pytest

from faultreel.recording.store import Recording
from faultreel.report.writing import write_report
from support.hostile_recording import hostile_recording
from support.stored import RECORDINGS, stored


@pytest.fixture
def copy(tmp_path: Path) -> Path:
    return stored("pool-shrink", tmp_path).folder


@pytest.fixture(scope="session")
def real_report(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_report(Recording.open(RECORDINGS / "pool-shrink"), tmp_path_factory.mktemp("real"))


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_report(hostile_recording(tmp_path_factory.mktemp("hostile")))
