"""Measure episodes: the scripted policies' scores, steps a second, and memory with 64 clients.

python tools/bench_episodes.py scores|speed|live [REC...]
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
from typing import Any

import psutil

from faultreel.episodes import policies
from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library

Game = tuple[dict[str, Any], list[policies.Action]]

CLIENTS, ROUNDS = 64, 5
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
    """Steps a second. The time includes the resets."""
    environment, began = Environment(library), time.perf_counter()
    for options, actions in played:
        environment.reset(**options)
        for action in actions:
            environment.step(*action)
    return sum(len(actions) for _, actions in played) / (time.perf_counter() - began)


async def over_websocket(address: str, played: list[Game], empty: bool = False) -> float:
    from openenv.core.generic_client import GenericEnvClient

    async with GenericEnvClient(base_url=address) as client:
        began = time.perf_counter()
        for options, actions in played:
            await client.reset(**options)
            for command, target, parameters in actions:
                await client.step({} if empty else {"command": command, "target": target, "parameters": parameters})
        return sum(len(actions) for _, actions in played) / (time.perf_counter() - began)


@contextlib.contextmanager
def server(*arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            address = process.stderr.readline().split()[-1]
            yield address, psutil.Process(process.pid)
        finally:
            process.terminate()


async def crowd(address: str, played: list[Game]) -> None:
    await asyncio.gather(*(over_websocket(address, played[client::CLIENTS]) for client in range(CLIENTS)))


def speed(library: Library, places: list[str]) -> dict[str, Any]:
    """A page is rendered the first time that any episode asks for it, so the first games are timed apart."""
    cold = in_process(library, games(library, 100, 1))
    in_process(library, games(library, 3000, 1000))
    warm = [in_process(library, games(library, 1000, 10_000 * each)) for each in range(1, ROUNDS + 1)]
    serve = ("-m", "faultreel", "serve", "--port", "0", *places)
    with server(*serve) as (ours, process), server("-c", EMPTY_SERVER) as (empty, _):
        asyncio.run(crowd(ours, games(library, CLIENTS * 40, 1000)))
        memory = process.memory_info().rss
        rounds = [games(library, 100, 10_000 * each) for each in range(1, ROUNDS + 1)]
        pairs = [(asyncio.run(over_websocket(ours, e)), asyncio.run(over_websocket(empty, e, True))) for e in rounds]
    return {
        "in_process_first_100_episodes": round(cold),
        "in_process": round(median(warm)),
        "websocket": round(median(ours for ours, _ in pairs)),
        "websocket_empty": round(median(empty for _, empty in pairs)),
        "websocket_share": round(median(ours / empty for ours, empty in pairs), 2),
        f"megabytes_with_{CLIENTS}_clients": round(memory / 1e6),
    }


def scores(library: Library, _places: list[str]) -> dict[str, Any]:
    table = policies.baselines(library, seeds=20)
    return {policy: {"mean": round(mean(each.values()), 3), **each} for policy, each in table.items()}


def live(library: Library, _places: list[str]) -> dict[str, Any]:
    """Each scenario's walkthrough from both sources, two live systems at a time."""

    def both(name: str) -> dict[str, float]:
        with contextlib.closing(Environment(library)) as environment:
            return {
                mode: policies.run(environment, policies.walkthrough, task_id=name, seed=1, mode=mode)[-1][1].score
                for mode in ("recorded", "live")
            }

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
