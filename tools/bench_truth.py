"""How often the measured ground truth is right, on new runs with seeds that nobody chose.

    python tools/bench_truth.py record FOLDER --runs 20 --all-clear 10 SCENARIO...
    python tools/bench_truth.py score FOLDER [--json]

Each attempt is logged in FOLDER/attempts.jsonl before it starts, and counts whether or not it ends in a recording.
A later `record` adds to the same folder. `score` works on copies, with the analysis as it is now.
"""

import argparse
import json
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from faultreel.analysis.label import current_label
from faultreel.analysis.measurement import measure
from faultreel.analysis.observations import Observations
from faultreel.analysis.spread import explain
from faultreel.errors import BadInput, FaultreelError
from faultreel.recording.store import MANIFEST, Recording
from faultreel.tasks.render import write_task
from faultreel.verification.agreement import against_expect, expectation
from faultreel.verification.verify import verify

LOG = "attempts.jsonl"
ALL_CLEAR = "all-clear"


@dataclass
class Attempt:
    name: str
    scenario: str
    seed: int
    exit_code: int | None = None  # None if the benchmark itself was stopped
    wall_seconds: float | None = None


@dataclass
class Score:
    attempt: Attempt
    problems: list[str] = field(default_factory=list)
    agrees: bool = False
    verified: bool = False
    origin_first: bool = False
    edges: int = 0
    optional_edges: int = 0
    pretend_trials: int = 0
    false_chains: list[str] = field(default_factory=list)
    phase_seconds: float | None = None
    analysis_seconds: float | None = None


def read_attempts(folder: Path) -> list[Attempt]:
    """An attempt is logged twice, at its start and at its end. The later line stands."""
    lines = (folder / LOG).read_text(encoding="utf-8").splitlines() if (folder / LOG).exists() else []
    return list({attempt.name: attempt for attempt in (Attempt(**json.loads(line)) for line in lines)}.values())


def log(folder: Path, attempt: Attempt) -> None:
    with (folder / LOG).open("a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(attempt)) + "\n")


def record_next(folder: Path, scenarios: list[str], options: list[str]) -> None:
    """Record whichever of the scenarios has had the fewest attempts."""
    earlier = read_attempts(folder)
    scenario = min(scenarios, key=Counter(attempt.scenario for attempt in earlier).__getitem__)
    attempt = Attempt(f"{len(earlier) + 1:03}-{Path(scenario).stem}", scenario, secrets.randbelow(2**31))
    log(folder, attempt)
    command = ["record", scenario, "--seed", str(attempt.seed), "--out", str(folder / attempt.name), *options]
    started = time.monotonic()
    with (folder / f"{attempt.name}.log").open("w", encoding="utf-8") as output:
        program = [sys.executable, "-m", "faultreel"]
        attempt.exit_code = subprocess.run([*program, *command], stdout=output, stderr=output, check=False).returncode
    attempt.wall_seconds = round(time.monotonic() - started, 1)
    log(folder, attempt)
    print(f"{attempt.name}: seed {attempt.seed}, exit {attempt.exit_code}, {attempt.wall_seconds} s", flush=True)


def score_attempt(folder: Path, attempt: Attempt) -> Score:
    score = Score(attempt)
    manifest = next((folder / attempt.name).rglob(MANIFEST), None)
    if manifest is None:
        score.problems.append(f"no recording; see {attempt.name}.log")
        return score
    with tempfile.TemporaryDirectory() as scratch:
        derived = shutil.ignore_patterns("label.yaml", "measurement.json", "verdict.json", "task")
        try:
            score_recording(Recording.open(shutil.copytree(manifest.parent, f"{scratch}/copy", ignore=derived)), score)
        except FaultreelError as error:
            score.verified = False
            score.problems.append(str(error))
    return score


def score_recording(recording: Recording, score: Score) -> None:
    started = time.perf_counter()
    verdict = verify(recording)
    score.verified = verdict.verified
    score.problems += [f"{gate.name}: {gate.detail}" for gate in verdict.open_gates]
    measurement, expect = measure(recording), expectation(recording)
    score.agrees = not against_expect(measurement.chain, expect)
    score.origin_first = expect is not None and any(each.entity == expect.origin for each in measurement.candidates[:1])
    edges = measurement.chain.edges if measurement.chain else []
    score.edges, score.optional_edges = len(edges), sum(not edge.required for edge in edges)
    if verdict.verified and measurement.chain:
        write_task(recording, current_label(recording), recording.folder / "task")
    score.analysis_seconds = round(time.perf_counter() - started, 2)
    score.phase_seconds = round(sum(window.seconds for window in recording.incident.info.phases.values()), 1)
    if score.attempt.scenario == ALL_CLEAR:
        observed = Observations(recording.incident, recording.control)
        score.pretend_trials = len(observed.entities)
        score.false_chains = [entity for entity in observed.entities if explain(observed, [entity])]


def summarise(scores: list[Score]) -> dict[str, Any]:
    faulty = [score for score in scores if score.attempt.scenario != ALL_CLEAR]
    clear = [score for score in scores if score.attempt.scenario == ALL_CLEAR]
    timed = [
        (score.attempt.wall_seconds, score.phase_seconds, score.analysis_seconds)
        for score in faulty
        if score.attempt.wall_seconds and score.phase_seconds and score.analysis_seconds
    ]
    return {
        "scenarios with a fault": len({score.attempt.scenario for score in faulty}),
        "agree with expect": share(sum(score.agrees for score in faulty), len(faulty)),
        "verified": share(sum(score.verified for score in faulty), len(faulty)),
        "origin first, with no place of injection": share(sum(score.origin_first for score in faulty), len(faulty)),
        "edges that are only optional": share(sum(s.optional_edges for s in faulty), sum(s.edges for s in faulty)),
        "fault-free runs verified": share(sum(score.verified for score in clear), len(clear)),
        "pretend injections that yield a chain": share(
            sum(len(score.false_chains) for score in clear), sum(score.pretend_trials for score in clear)
        ),
        "wall time, s": spread([wall for wall, _, _ in timed]),
        "wall time over the sum of phases": spread([wall / phases for wall, phases, _ in timed]),
        "analysis and rendering, s": spread([analysis for _, _, analysis in timed]),
        "analysis and rendering, % of wall time": spread([100 * analysis / wall for wall, _, analysis in timed]),
    }


def share(count: int, total: int) -> str:
    return f"{count} of {total}" + (f" ({count / total:.1%})" if total else "")


def spread(values: list[float]) -> str:
    return f"median {median(values):.3g}, most {max(values):.3g}" if values else "not measured"


def report(folder: Path, as_json: bool) -> None:
    scores = [score_attempt(folder, attempt) for attempt in read_attempts(folder)]
    if not scores:
        raise BadInput(f"{folder} has no {LOG}. Fill it with the record command first.")
    if as_json:
        print(json.dumps({"summary": summarise(scores), "attempts": [asdict(score) for score in scores]}, indent=2))
        return
    for score in scores:
        marks = {"agrees": score.agrees, "verified": score.verified, "origin first": score.origin_first}
        print(f"{score.attempt.name:<44} {', '.join(mark for mark, holds in marks.items() if holds)}")
        for problem in [*score.problems, *(f"a false chain from {entity}" for entity in score.false_chains)]:
            print(f"    {problem}")
    print(*(f"{name:<44} {value}" for name, value in summarise(scores).items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["record", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO")
    parser.add_argument("--runs", type=int, help="attempts across the scenarios; by default one of each")
    parser.add_argument("--all-clear", type=int, default=0, metavar="N", help="attempts with no fault")
    parser.add_argument("--runtime", default="local")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_intermixed_args()
    if given.command == "score":
        report(given.folder, given.json)
        return
    runs = len(given.scenarios) if given.runs is None else given.runs
    if (runs and not given.scenarios) or runs + given.all_clear <= 0:
        parser.error("name the scenarios to record, or give --all-clear N")
    given.folder.mkdir(parents=True, exist_ok=True)
    for scenarios in [given.scenarios] * runs + [[ALL_CLEAR]] * given.all_clear:
        record_next(given.folder, scenarios, ["--runtime", given.runtime])


if __name__ == "__main__":
    try:
        main()
    except FaultreelError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
