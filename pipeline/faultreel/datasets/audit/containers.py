"""Running tasks in Docker: the oracle scores 1, an empty answer scores 0, and the agent can't reach the truth."""

import io
import tarfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from docker.errors import BuildError, DockerException
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from faultreel.errors import MachineError
from faultreel.grading import causes
from faultreel.grading.grader import ANSWER_PATH, OUTPUT_FOLDER
from faultreel.grading.truth import read_truth

SCRIPT_TIMEOUT_S = 120

# The truth, the oracle and the key by name anywhere, and their content under any name where a task puts files.
_FIND_TRUTH = """
find / -xdev \\( -name ground_truth.json -o -name solve.sh -o -path /tests -o -path /solution \\) -print 2>/dev/null
grep -rlE 'root_cause_keywords|loudest_but_innocent|"origin_service"|"any_of"' \\
  /workdir /root /home /opt /srv /tmp 2>/dev/null
"""


def container_problems(tasks: list[Path]) -> dict[Path, list[str]]:
    try:
        # Images stay until the last task is done, so that tasks share their layers.
        with closing(DockerClient().client) as docker, ExitStack() as images:
            return {task: list(_run_task(task, docker, images)) for task in tasks}
    except (DockerException, OSError) as error:
        raise MachineError(f"Docker failed: {error}. Start Docker, or audit without --containers.") from None


def _run_task(task: Path, docker: Any, images: ExitStack) -> Iterator[str]:
    def build(folder: Path) -> str:
        tag = f"faultreel-audit:{uuid.uuid4().hex}"
        docker.images.build(path=str(folder), tag=tag, rm=True, forcerm=True)
        images.callback(docker.images.remove, tag)
        return tag

    needed = ("environment/Dockerfile", "solution/solve.sh", "tests/test.sh")
    if missing := [name for name in needed if not (task / name).is_file()]:
        yield f"it lacks {', '.join(missing)}"
        return
    answer_path = causes.ANSWER_PATH if isinstance(read_truth(task), causes.CausesTruth) else ANSWER_PATH
    try:
        agent_image = build(task / "environment")
        verifier_image = build(task / "tests") if (task / "tests/Dockerfile").is_file() else None
    except BuildError as error:
        yield f"its image does not build: {error}"
        return

    with _running(agent_image) as agent:
        if found := sorted(set(_shell(agent, _FIND_TRUTH).decode(errors="replace").splitlines())):
            yield f"the agent's container holds the truth: {', '.join(found)}"
        _copy_in(agent, task / "solution", "/solution")
        _shell(agent, f"timeout {SCRIPT_TIMEOUT_S} bash /solution/solve.sh")
        oracle = _shell(agent, f"cat {answer_path} 2>/dev/null")

    with _running(verifier_image or agent_image) as verifier:
        if not verifier_image:
            _copy_in(verifier, task / "tests", "/tests")
        for name, answer, expected in (("an empty answer", b"", "0"), ("the oracle", oracle, "1")):
            if (reward := _verify(verifier, answer, answer_path)) != expected:
                yield f"with no network, {name} scores {reward or 'no reward'}, not {expected}"


def _verify(verifier: DockerContainer, answer: bytes, path: str) -> str:
    _copy_in(verifier, answer, path)
    reward = f"{OUTPUT_FOLDER}/reward.txt"
    _shell(verifier, f"mkdir -p {OUTPUT_FOLDER}; rm -f {reward}; timeout {SCRIPT_TIMEOUT_S} bash /tests/test.sh")
    return _shell(verifier, f"cat {reward} 2>/dev/null").decode(errors="replace").strip()


@contextmanager
def _running(image: str) -> Iterator[DockerContainer]:
    with DockerContainer(image, command="sleep infinity").with_kwargs(network_mode="none") as container:
        yield container


def _shell(container: DockerContainer, script: str) -> bytes:
    return bytes(container.exec(["bash", "-c", script]).output)


def _copy_in(container: DockerContainer, source: Path | bytes, destination: str) -> None:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        if isinstance(source, Path):
            archive.add(source, destination)
        else:
            entry = tarfile.TarInfo(destination.lstrip("/"))
            entry.size = len(source)
            archive.addfile(entry, io.BytesIO(source))
    container.get_wrapped_container().put_archive("/", buffer.getvalue())
