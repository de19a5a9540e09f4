"""Measure episodes: the scripted policies' scores, steps a second, and memory with 64 clients.

python tools/bench_episodes.py scores|speed|live [REC...]

REC is a scenario's name, a recording or a folder of them.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median
from typing import Any, NamedTuple

import psutil

from faultreel.episodes import policies
from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.errors import FaultreelError

Game = tuple[dict[str, Any], list[policies.Action]]

CLIENTS, ROUNDS = 64, 5
WARMING, FIRST_WARMING_SEED = 400, 1_000_000
MIX = [name for name in COMMANDS if name not in ("kill_process", "submit_root_cause")]
EMPTY_SERVER = """
import socket, sys, uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
class Empty(Environment):
    state = State()
    def reset(self, **_): return Observation()
    def step(self, action, **_): return Observation()
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
app = create_fastapi_app(Empty, Action, Observation)
uvicorn.Server(uvicorn.Config(app, log_level="error", ws_per_message_deflate=False)).run([listener])
"""


class Server(NamedTuple):
    address: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))


class Rate(NamedTuple):
    """Steps a second. That by the CPU time of client and server together holds on a busy machine too."""

    by_wall: float
    by_cpu: float


def games(library: Library, count: int, first_seed: int) -> list[Game]:
    """Whole episodes, each with a seed of its own: a random mix of commands, and a diagnosis at the last step."""
    environment, made = Environment(library), []
    for seed, task in zip(range(first_seed, first_seed + count), itertools.cycle(library.tasks)):
        chance, options = random.Random(seed), {"task_id": task, "seed": seed}
        steps = environment.reset(**options).max_steps
        names = list(environment.current.aliases.entities)
        actions: list[policies.Action] = [(chance.choice(MIX), chance.choice(names), {}) for _ in range(steps - 1)]
        made.append((options, [*actions, ("submit_root_cause", names[0], {"kind": "bad-deploy"})]))
    return made


def in_process(library: Library, played: list[Game]) -> float:
    """Steps a second of CPU time, which includes the resets."""
    environment, began = Environment(library), time.process_time()
    for options, actions in played:
        environment.reset(**options)
        for action in actions:
            environment.step(*action)
    return sum(len(actions) for _, actions in played) / (time.process_time() - began)


async def over_websocket(served: Server, played: list[Game], empty: bool = False) -> Rate:
    from openenv.core.generic_client import GenericEnvClient

    async with GenericEnvClient(base_url=served.address) as client:
        wall, cpu = time.perf_counter(), time.process_time() + served.cpu_seconds()
        for options, actions in played:
            await client.reset(**options)
            for command, target, parameters in actions:
                await client.step({} if empty else {"command": command, "target": target, "parameters": parameters})
        steps = sum(len(actions) for _, actions in played)
        return Rate(steps / (time.perf_counter() - wall), steps / (time.process_time() + served.cpu_seconds() - cpu))


@contextlib.contextmanager
def server(*arguments: str) -> Iterator[Server]:
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            address = process.stderr.readline().split()[-1]
            yield Server(address, psutil.Process(process.pid))
        finally:
            process.terminate()


async def crowd(served: Server, played: list[Game]) -> None:
    await asyncio.gather(*(over_websocket(served, played[client::CLIENTS]) for client in range(CLIENTS)))


def speed(library: Library, places: list[str]) -> dict[str, Any]:
    """A page is rendered the first time that any episode asks for it, so the first games are timed apart."""
    return _speed_in_process(library) | _speed_served(library, places)


def _speed_in_process(library: Library) -> dict[str, Any]:
    began = time.process_time()
    for incident in library.incidents:
        Environment(Library([incident])).reset()
    opening = (time.process_time() - began) / len(library.incidents)
    cold = in_process(library, games(library, 100, 1))
    warming = in_process(library, games(library, WARMING * len(library.incidents), FIRST_WARMING_SEED))
    warm = [in_process(library, games(library, 1000, 10_000 * each)) for each in range(1, ROUNDS + 1)]
    return {
        "recordings": len(library.incidents),
        "first_reset_of_a_recording_ms": round(opening * 1000),
        "in_process_first_100_episodes": round(cold),
        f"in_process_next_{WARMING}_episodes_a_recording": round(warming),
        "in_process": round(median(warm)),
    }


def _speed_served(library: Library, places: list[str]) -> dict[str, Any]:
    serve = ("-m", "faultreel", "serve", "--port", "0", *places)
    with server(*serve) as ours, server("-c", EMPTY_SERVER) as empty:
        start = ours.cpu_seconds()
        warming = games(library, max(WARMING * len(library.incidents), CLIENTS * 40), FIRST_WARMING_SEED)
        asyncio.run(crowd(ours, warming))
        memory = ours.process.memory_info().rss
        rounds = [games(library, 100, 10_000 * each) for each in range(1, ROUNDS + 1)]
        pairs = [(asyncio.run(over_websocket(ours, e)), asyncio.run(over_websocket(empty, e, True))) for e in rounds]
    return {
        "serve_starts_in_cpu_seconds": round(start, 1),
        "websocket": round(median(ours.by_wall for ours, _ in pairs)),
        "websocket_empty": round(median(empty.by_wall for _, empty in pairs)),
        "websocket_share": round(median(ours.by_wall / empty.by_wall for ours, empty in pairs), 2),
        "websocket_share_by_cpu": round(median(ours.by_cpu / empty.by_cpu for ours, empty in pairs), 2),
        f"megabytes_with_{CLIENTS}_clients": round(memory / 1e6),
    }


def scores(library: Library, _places: list[str]) -> dict[str, Any]:
    table = policies.baselines(library, seeds=20)
    return {policy: {"mean": round(mean(each.values()), 3), **each} for policy, each in table.items()}


def live(library: Library, _places: list[str]) -> dict[str, Any]:
    """Each scenario's walkthrough from both sources, two live systems at a time."""

    def both(name: str) -> dict[str, float | str]:
        incident, scores = library.scenarios(name)[0][0], dict[str, float | str]()
        for mode in ("recorded", "live"):
            if mode == "live" and incident.recording.manifest.runtime != "local":
                scores[mode] = "skipped: it needs a cluster"
                continue
            with contextlib.closing(Environment(Library([incident]))) as environment:
                try:
                    scores[mode] = policies.run(environment, policies.walkthrough, seed=1, mode=mode)[-1][1].score
                except FaultreelError as error:
                    scores[mode] = f"failed: {error}"
        print(name, scores, file=sys.stderr, flush=True)
        return scores

    names = sorted({each.scenario.name for each in library.incidents})
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(both, names), strict=True))


def main() -> None:
    measures = {each.__name__: each for each in (scores, speed, live)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("recordings", nargs="*", help="by default, those that `faultreel serve` would play")
    options = parser.parse_args()
    print(json.dumps(measures[options.measure](Library.load(options.recordings), options.recordings), indent=2))


if __name__ == "__main__":
    main()
