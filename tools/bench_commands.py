"""Times each command that needs no running shop, and the Python API, on a usual input and on one ten times its size.

    python tools/bench_commands.py [RECORDINGS] [--only export report] [--usual-only]

RECORDINGS is a folder that holds verified cascades, by default recorded/. Nothing in it is changed: the inputs are made
from copies, by bench_inputs.py. Times include start-up. What takes under 0.3 s gets the best of three runs.
"""

import argparse
import importlib.util
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

from timing import FAULTREEL, Usage, receiving, timed

TOOLS = Path(__file__).resolve().parent
LARGE_SCALE = 10
QUICK_SECONDS = 0.3
# The API's other functions are what the commands of the same names call.
API_CALLS = {
    "open_recording": "open_recording('recording').incident.frame('spans', ['service', 'name', 'error'])",
    "levels": "levels('recording')",
    "analyse": "analyse('recording')",
    "thin": "thin('recording', 'thinned', 0.2)",
}


class Case(NamedTuple):
    name: str
    grows_in: str  # the unit of its input's size, if it has an input
    run: Callable[[], tuple[Usage, str]]
    repeatable: bool = True


def cases(folder: Path, scale: int, onset: int, receiver: str) -> Iterator[Case]:
    """In an order in which each finds what it needs."""

    def command(line: str, grows_in: str = "", exits: tuple[int, ...] = (0,), repeatable: bool = True) -> Case:
        return Case(line.split()[0], grows_in, partial(timed, [FAULTREEL, *line.split()], folder, exits), repeatable)

    yield command("--help")
    yield command("doctor", exits=(0, 3))
    yield command("list", "scenarios")
    yield command("check scenario", "actions")
    yield command("new fresh --fault commit --folder new", repeatable=False)
    yield Case("patch", "files", partial(_edit_and_patch, folder, scale))
    yield command("grade tasks/task-0 answer.json", "edges", exits=(0, 1))
    for name in ("inspect", "label", "verify", "report"):
        yield command(f"{name} recording", "spans")
    yield command("export recording --out one", "spans")
    several = " ".join(sorted(f"to-export/{each.name}" for each in (folder / "to-export").iterdir()))
    yield command(f"export {several} --out several", "recordings to export")
    yield command("audit tasks", "tasks", exits=(0, 1))
    yield command("leaderboard job --out board", "trials")
    yield command(f"emit recording --endpoint {receiver}", "spans", repeatable=False)
    yield command(f"import received --onset {onset} --out imported", "spans", repeatable=False)
    if importlib.util.find_spec("openenv"):
        serve = partial(timed, [FAULTREEL, "serve", "to-serve", "--port", 0], folder)
        yield Case("serve", "recordings", partial(serve, until=partial(_ask, "/health", None)))
        yield Case("serve, to its first episode", "recordings", partial(serve, until=partial(_ask, "/reset", b"{}")))
    for name, call in API_CALLS.items():
        script = [sys.executable, "-c", f"import faultreel; faultreel.{call}"]
        yield Case(f"faultreel.{name}", "spans", partial(timed, script, folder), repeatable=name != "thin")


def _edit_and_patch(folder: Path, files: int) -> tuple[Usage, str]:
    for path in sorted((folder / "new/fresh/checkout").rglob("*.py"))[:files]:
        path.write_text(path.read_text() + "# edited\n")
    return timed([FAULTREEL, "patch", "new/fresh", "--message", "Edit"], folder)


def _ask(path: str, body: bytes | None, announcement: str) -> None:
    if not (address := announcement.split()[-1]).startswith("http://127.0.0.1:"):
        sys.exit(f"faultreel serve failed: {announcement}")
    request = Request(address + path, body, {"Content-Type": "application/json"})
    build_opener(ProxyHandler({})).open(request, timeout=120).close()


def measure(recordings: Path, scale: int, only: list[str]) -> dict[tuple[str, str], tuple[int, Usage]]:
    """The size of each case's input, and what it used."""
    results = {}
    with tempfile.TemporaryDirectory() as scratch, receiving(Path(scratch, "received")) as receiver:
        made = json.loads(timed([sys.executable, TOOLS / "bench_inputs.py", recordings, scratch, scale])[1])
        sizes = made["sizes"] | {"files": scale}
        for case in cases(Path(scratch), scale, made["onset"], receiver):
            if (scale == 1 or case.grows_in or case.name == "new") and (not only or case.name.split(",")[0] in only):
                usage = case.run()[0]
                if case.repeatable and usage.cpu_seconds < QUICK_SECONDS:
                    usage = min(usage, case.run()[0], case.run()[0])
                results[case.name, case.grows_in] = sizes.get(case.grows_in, 0), usage
                print(f"{scale}x {case.name}: {_cell(usage)}", file=sys.stderr)
    return results


def _cell(usage: Usage) -> str:
    return f"{usage.seconds:.2f} s, {usage.cpu_seconds:.2f} s, {usage.gigabytes * 1000:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", type=Path, nargs="?", default=TOOLS.parent / "recorded")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="patch needs new, and import needs emit")
    parser.add_argument("--usual-only", action="store_true", help="leave out the larger input")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the receiver and the inputs go too
    # An installed copy has its bytecode, so compiling is no part of any command.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    usual = measure(options.recordings.resolve(), 1, options.only)
    large = {} if options.usual_only else measure(options.recordings.resolve(), LARGE_SCALE, options.only)
    print("| Command | Input | Wall time, CPU time, peak memory | The same at ten times the input |\n|---|---|---|---|")
    for (name, unit), (size, usage) in usual.items():
        larger, grown = large[name, unit] if unit and large else (0, None)
        given = f"{size:,} and {larger:,} {unit}" if grown else f"{size:,} {unit}" if unit else ""
        command, comma, rest = name.partition(",")
        print(f"| `{command}`{comma}{rest} | {given} | {_cell(usage)} | {_cell(grown) if grown else ''} |")


if __name__ == "__main__":
    main()
