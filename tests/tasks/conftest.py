import pytest

from faultreel.recording.store import Recording
from faultreel.tasks.chain.workdir import Workdir
from faultreel.tasks.layout import Files
from support.simulated_incident import simulate


@pytest.fixture(scope="session")
def recording(tmp_path_factory: pytest.TempPathFactory) -> Recording:
    return simulate(tmp_path_factory.mktemp("recording"))


@pytest.fixture(scope="session")
def workdir(recording: Recording) -> Workdir:
    return Workdir(recording)


@pytest.fixture(scope="session")
def files(workdir: Workdir) -> Files:
    return workdir.files(100_000)
