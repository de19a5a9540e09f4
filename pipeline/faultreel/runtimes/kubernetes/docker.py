"""The Docker engine that our cluster runs in: whether it can hold one, and its images."""

import json
import platform
import sys
from dataclasses import dataclass
from pathlib import Path

from faultreel.errors import FaultreelError, MachineError
from faultreel.recording.manifest import Image
from faultreel.runtimes.base import NoDocker
from faultreel.runtimes.kubernetes.commands import run

INOTIFY_INSTANCES = Path("/proc/sys/fs/inotify/max_user_instances")
FEWEST_INOTIFY_INSTANCES = 256  # every container on every node takes one, and many systems allow 128
_DESCRIPTION = "org.opencontainers.image.description"


@dataclass(frozen=True)
class Engine:
    """What Docker has. In a virtual machine, that is less than this machine has."""

    cores: int
    memory_mib: int
    architecture: str
    kernel: str
    has_containerd_store: bool

    def require_memory(self, mib: int, what: str) -> None:
        if self.memory_mib < mib:
            raise MachineError(f"Docker has {self.memory_mib:,} MiB of memory, and {what} needs {mib:,}; give it more")

    def require_inotify(self) -> None:
        """Docker Desktop has a kernel of its own, whose limit is high enough."""
        if self.kernel != platform.release() or not INOTIFY_INSTANCES.exists():
            return
        if (allowed := int(INOTIFY_INSTANCES.read_text())) < FEWEST_INOTIFY_INSTANCES:
            raise MachineError(
                f"this machine allows {allowed} inotify instances, which is too few for the cluster's four nodes; "
                "run `sudo sysctl fs.inotify.max_user_instances=512`"
            )


def engine() -> Engine:
    try:
        info = json.loads(run("reach Docker", "docker", "info", "--format", "{{json .}}", timeout=30))
        complaint = " ".join(info.get("ServerErrors") or [])
    except (MachineError, ValueError) as error:
        info, complaint = {}, str(error)
    if "permission denied" in complaint.lower():
        raise NoDocker("the kind runtime needs Docker, which you may not use; join the docker group, and log in again")
    if not info.get("MemTotal"):
        raise NoDocker("the kind runtime needs Docker, which does not answer; start it, or use --runtime local")
    containerd_store = "io.containerd.snapshotter" in str(info.get("DriverStatus"))
    return Engine(info["NCPU"], info["MemTotal"] >> 20, info["Architecture"], info["KernelVersion"], containerd_store)


def architecture() -> str:
    """The processor that images are for, x86_64 or aarch64. Without Docker, this machine's."""
    try:
        return engine().architecture
    except NoDocker:
        return platform.machine().replace("arm64", "aarch64")


def find(name: str) -> Image | None:
    try:
        (found,) = json.loads(run(f"look for the image {name}", "docker", "image", "inspect", "--", name))
    except MachineError:
        return None
    return Image(id=found["Id"], description=(found["Config"].get("Labels") or {}).get(_DESCRIPTION, ""))


def pull(name: str) -> None:
    """Unless Docker has it. It may take as long as the network needs."""
    if not find(name):
        print(f"Pulling {name}", file=sys.stderr)
        run(f"pull {name} (check its name, and the network)", "docker", "pull", "--quiet", "--", name, timeout=None)


def build(
    name: str, what: str, dockerfile: Path, context: Path, *options: str, failure: type[FaultreelError] = MachineError
) -> None:
    print(f"Building {what}", file=sys.stderr)
    command = ("docker", "build", f"--tag={name}", f"--file={dockerfile}", *options, str(context))
    run(f"build {what}", *command, failure=failure, timeout=None)


def save(names: list[str], archive: Path) -> None:
    # The containerd store lists every platform of an image and holds only one, and a node refuses such an archive.
    found = engine()
    own_platform = "linux/" + {"x86_64": "amd64", "aarch64": "arm64"}.get(found.architecture, found.architecture)
    options = [f"--platform={own_platform}"] if found.has_containerd_store else []
    run("export images for the nodes", "docker", "save", "--output", archive, *options, "--", *names, timeout=None)
