"""An application's images, pulled or built before its run, so that no rollout waits for a registry or a compiler."""

import contextlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from faultreel.errors import BadInput, MachineError
from faultreel.recording.manifest import Image
from faultreel.runtimes.base import Rollout
from faultreel.runtimes.kubernetes import docker, image
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.charts import Application
from faultreel.runtimes.kubernetes.workloads import containers_in

_PULLS_AT_ONCE = 4


def provide_images(application: Application, rollouts: Sequence[Rollout] = ()) -> dict[str, Image]:
    """Have Docker hold the images of the first commit and of each rollout, and return them by name."""
    base, builds = application.repository.base, application.target.builds
    image.build()
    for entity, commit in [*((entity, base) for entity in builds), *((each.entity, each.commit) for each in rollouts)]:
        if entity in builds:
            _build(application, entity, commit)

    def rolled_out(harmful: bool) -> set[str]:
        return _names(application.workload(each.entity, each.commit) for each in rollouts if each.harmful == harmful)

    at_start = _names(application.at(base)) | {image.name()}
    # That an image can't be had may be the very fault.
    may_be_missing = rolled_out(harmful=True) - at_start
    names = sorted(at_start | may_be_missing | rolled_out(harmful=False))

    def pulled(name: str) -> Image | None:
        with contextlib.suppress(*([MachineError] if name in may_be_missing else [])):
            docker.pull(name)
        return docker.find(name)

    with ThreadPoolExecutor(_PULLS_AT_ONCE) as pool:
        return {name: found for name, found in zip(names, pool.map(pulled, names), strict=True) if found}


def by_container(objects: list[Json], images: dict[str, Image]) -> dict[str, Image]:
    """What each container runs, as "workload/container"."""
    return {
        f"{each['metadata']['name']}/{container['name']}": images[_tagged(container["image"])]
        for each in objects
        for container in containers_in(each)
        if _tagged(container["image"]) in images
    }


def _build(application: Application, entity: str, commit: str) -> None:
    name = application.built_image(entity, commit)
    if docker.find(name):
        return
    build, source = application.target.builds[entity], application.repository.checkout(commit)
    options = [f"--build-arg={key}={value}" for key, value in build.args.items()]
    options += [f"--target={build.stage}"] if build.stage else []
    what = f"the image of {entity} at '{application.repository.subject(commit)}'"
    docker.build(name, what, source / build.file, source / build.context, *options, failure=BadInput)


def _names(objects: Iterable[Json]) -> set[str]:
    """Docker exports an image without its digest, so the nodes pull those that are pinned by one."""
    names = {container["image"] for each in objects for container in containers_in(each)}
    return {_tagged(name) for name in names if "@" not in name}


def _tagged(name: str) -> str:
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"
