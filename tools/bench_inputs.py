"""Makes the inputs of bench_commands.py, at a multiple of the usual size, and prints what it made as JSON.

    python tools/bench_inputs.py RECORDINGS FOLDER SCALE

They are real recordings and scenarios, repeated. They are for timing alone.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import yaml

import faultreel
from faultreel.analysis.label import accept_label, current_label
from faultreel.analysis.measurement import measure
from faultreel.paths import BUNDLED
from faultreel.recording.store import MANIFEST, Recording, Run, run_folder, write_manifest
from faultreel.recording.writing import write_table
from faultreel.spec.loading import scenario_files

SPANS, EXPORTED, TASKS, SERVED, ATTEMPTS, ACTIONS, EDGES = 40_000, 2, 10, 10, 9, 4, 5


def verified_cascades(root: Path) -> list[Recording]:
    """The plainest comes first, since it is the one that is enlarged. Whole ones, of another size, come last."""
    found = (Recording.open(path.parent) for path in sorted(root.rglob(MANIFEST)))
    cascades = [each for each in found if each.verified and each.manifest.culprit and current_label(each).chain]
    if not cascades:
        sys.exit(f"{root} holds no verified cascade. Name a folder that does, or make one with `faultreel record`.")
    return sorted(cascades, key=lambda each: (each.manifest.scenario != "pool-shrink", not each.manifest.thinned))


def busier(recording: Recording, folder: Path, spans: int) -> Recording:
    """The same incident and control, with each trace and log line there several times over."""
    copies = max(1, round(spans / recording.incident.count("spans")))
    more = max(1, round(copies * (recording.manifest.thinned or 1)))  # thinning left the other tables whole
    shutil.copytree(recording.folder, folder, copy_function=shutil.copyfile)
    for name, run in recording.runs.items():
        write_table(run_folder(folder, name), "spans", _repeated(run, "spans", copies))
        write_table(run_folder(folder, name), "logs", _repeated(run, "logs", more))
        totals = run.arrow("aggregates")
        scaled = {column: pc.multiply(totals[column], more) for column in ("count", "errors")}
        write_table(run_folder(folder, name), "aggregates", [_with(totals, scaled)])
    spec = recording.manifest.spec and recording.manifest.spec | {"expect": None}  # it was not about these repeats
    write_manifest(folder, recording.manifest.model_copy(update={"thinned": None, "spec": spec}))
    _allow_chance_edges(Recording.open(folder))
    return Recording.open(folder)


def _allow_chance_edges(recording: Recording) -> None:
    """Repeats make chance differences significant. As optional edges of its label, they leave it verified."""
    path, chain = recording.folder / "label.yaml", measure(recording).chain
    label = yaml.safe_load(path.read_text())
    known = {(edge["cause"], edge["effect"]) for edge in label["chain"]["edges"]}
    extra = [edge for edge in chain.edges if edge.pair not in known] if chain else []
    label["chain"]["edges"] += [
        {"cause": e.cause, "effect": e.effect, "kind": e.kind, "required": False} for e in extra
    ]
    path.write_text(yaml.safe_dump(label))
    accept_label(recording, "benchmark", person=False)


def _repeated(run: Run, table: str, copies: int) -> Iterator[pa.Table]:
    rows = run.arrow(table)
    steps = {}
    if table == "spans":
        steps = {"trace_no": pc.max(rows["trace_no"]).as_py() + 1, "parent_row": len(rows), "link_row": len(rows)}
    yield rows
    for copy in range(1, copies):
        ids = {"trace_id": pc.replace_substring_regex(rows["trace_id"], "^....", f"{copy:04x}")}
        moved = {name: pc.add(rows[name], pa.scalar(copy * step, pa.int32())) for name, step in steps.items()}
        yield _with(rows, ids | {name: pc.if_else(pc.less(rows[name], 0), rows[name], moved[name]) for name in moved})


def _with(table: pa.Table, columns: dict[str, pa.ChunkedArray]) -> pa.Table:
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names})


def shelve(recordings: list[Recording], folder: Path, count: int) -> None:
    """Links to the recordings' files. Where there are too few, some come twice."""
    for number, recording in enumerate(islice(cycle(recordings), count)):
        shutil.copytree(recording.folder.resolve(), folder / str(number), copy_function=os.symlink)


def write_scenarios(folder: Path, scale: int) -> int:
    """More of the bundled ones, and one with more actions."""
    bundled = scenario_files()
    for copy, (name, path) in product(range(1, scale), bundled.items()):
        shutil.copytree(path.parent, folder / "faults" / f"{name}-{copy}")
    for shared in (BUNDLED / "faults").glob("_*") if scale > 1 else ():
        (folder / "faults" / shared.name).symlink_to(shared)
    shutil.copytree(bundled["pool-shrink"].parent, folder / "scenario")
    scenario = yaml.safe_load(bundled["pool-shrink"].read_text())
    pause = {"kind": "pause", "service": "ad", "for": "100ms"}
    scenario["noise"] = [pause | {"at": f"{number / 4}s"} for number in range(ACTIONS * scale)]
    (folder / "scenario/scenario.yaml").write_text(yaml.safe_dump(scenario))
    return len(bundled) * scale


def write_answer(path: Path, edges: int) -> None:
    names = [f"service-{number}" for number in range(edges + 1)]
    chain = [f"{names[number]} -> {names[number + 1]}" for number in range(edges)]
    answer = {"origin_service": names[0], "propagation_path": chain, "root_cause": "a pool", "blast_radius": names[1:]}
    path.write_text(json.dumps(answer))


def write_job(folder: Path, tasks: list[Path]) -> None:
    """Three models' trials, in Harbor's layout, with made-up scores."""
    for number, (task, attempt) in enumerate(product(tasks, range(ATTEMPTS))):
        trial = folder / f"{task.name}__{attempt}"
        (trial / "verifier").mkdir(parents=True)
        config = {"trial_name": trial.name, "task": {"path": str(task)}, "agent": {"model_name": f"m{attempt % 3}"}}
        rewards = {"rewards": {"reward": number % 2}}
        (trial / "result.json").write_text(json.dumps({"config": config, "verifier_result": rewards}))
        (trial / "verifier/metrics.json").write_text(json.dumps({"graded_reward": number % 2}))


def write_tasks(recordings: list[Recording], folder: Path, count: int) -> list[Path]:
    made = faultreel.export(recordings, folder / "exported")
    tasks = [folder / "tasks" / f"task-{number}" for number in range(count)]
    for task, name in zip(tasks, cycle(made.tasks)):
        shutil.copytree(made.folder / name, task)
    key = {task.name: made.tasks[name] for task, name in zip(tasks, cycle(made.tasks))}
    (folder / "tasks/key.json").write_text(json.dumps(key, indent=2))
    return tasks


def main(root: Path, folder: Path, scale: int) -> None:
    cascades = verified_cascades(root)
    recording = busier(cascades[0], folder / "recording", SPANS * scale)
    shelve(cascades, folder / "to-export", EXPORTED * scale)
    shelve(cascades, folder / "to-serve", SERVED * scale)
    write_job(folder / "job", write_tasks(cascades[:EXPORTED], folder, TASKS * scale))
    write_answer(folder / "answer.json", EDGES * scale)
    sizes = {
        "spans": recording.incident.count("spans"),
        "scenarios": write_scenarios(folder, scale),
        "actions": ACTIONS * scale,
        "edges": EDGES * scale,
        "recordings to export": EXPORTED * scale,
        "tasks": TASKS * scale,
        "trials": TASKS * scale * ATTEMPTS,
        "recordings": SERVED * scale,
    }
    print(json.dumps({"sizes": sizes, "onset": recording.incident.info.phases["incident"].start_ns}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
