"""The audit of a dataset: each task's problems, and each script's score."""

from dataclasses import asdict, dataclass
from pathlib import Path

from faultreel.datasets.audit import causes
from faultreel.datasets.audit.attempts import Attempts, attempt
from faultreel.datasets.audit.baselines import BLAME_THE_PAGER
from faultreel.datasets.audit.chance import ChanceTest, against_chance
from faultreel.datasets.audit.evidence_checks import evidence_problems
from faultreel.datasets.audit.telemetry_checks import telemetry_problems
from faultreel.datasets.audit.tiers import causes_tier, tier
from faultreel.datasets.audit.truth_checks import oracle_problems, truth_problems
from faultreel.errors import BadInput
from faultreel.grading.causes import CausesTruth
from faultreel.grading.grader import Json
from faultreel.grading.truth import TRUTH_FILE, is_built_in, read_truth
from faultreel.tasks.chain.evidence.files import TaskFiles
from faultreel.tasks.render import WORKDIR


@dataclass(frozen=True)
class TaskAudit:
    name: str
    tier: str
    solved_by: list[str]
    problems: dict[str, list[str]]  # by check: oracle, truth, telemetry, evidence, and containers if they ran
    kind: str = "chain"


@dataclass(frozen=True)
class ScriptScore:
    """Counts of tasks. Each is that of the script's best variant, with one variant used on all tasks."""

    family: str
    name: str
    origins: int
    passed: int
    passed_without_precision: int
    best_variant: str


@dataclass(frozen=True)
class Audit:
    tasks: list[TaskAudit]
    scripts: list[ScriptScore]
    chance: ChanceTest | None  # where there are chain tasks

    @property
    def ok(self) -> bool:
        pager_passes = any(script.passed for script in self.scripts if script.name == BLAME_THE_PAGER)
        return not (
            pager_passes
            or (self.chance and self.chance.leak)
            or any(any(task.problems.values()) for task in self.tasks)
        )

    def as_json(self) -> Json:
        return {"ok": self.ok, **asdict(self)}


def audit_dataset(folder: Path, containers: bool = False) -> Audit:
    """Tasks of a user's own kind are passed over: only their author knows what makes them sound."""
    audits, attempts, guessed = {}, [], []
    for task in (each for each in _find_tasks(folder) if is_built_in(each)):
        if isinstance(truth := read_truth(task), CausesTruth):
            files = causes.CausesFiles(task)
            guessed.append(causes.try_scripts(truth, files))
            audits[task] = _causes_audit(task, truth, files, guessed[-1])
            continue
        workdir = TaskFiles(task / WORKDIR)
        tried = attempt(workdir, truth)
        problems = {
            "oracle": list(oracle_problems(task, truth)),
            "truth": list(truth_problems(truth, workdir)),
            "telemetry": list(telemetry_problems(workdir)),
            "evidence": evidence_problems(truth, workdir),
        }
        attempts.append(tried)
        audits[task] = TaskAudit(task.name, tier(tried), [name for _, name in tried.solvers()], problems)
    if containers:
        from faultreel.datasets.audit.containers import container_problems

        for task, found in container_problems(list(audits)).items():
            audits[task].problems["containers"] = found
    scores = [_score(script, attempts) for tried in attempts[:1] for script in tried.outcomes]
    for script in guessed[0] if guessed else ():
        passed = sum(each[script] for each in guessed)
        scores.append(ScriptScore(causes.FAMILY, script, 0, passed, passed, ""))
    return Audit(list(audits.values()), scores, against_chance(attempts) if attempts else None)


def _causes_audit(task: Path, truth: CausesTruth, files: causes.CausesFiles, passes: dict[str, bool]) -> TaskAudit:
    problems = {
        "oracle": list(oracle_problems(task, truth)),
        "truth": causes.truth_problems(truth, files),
        "evidence": list(causes.evidence_problems(truth, files)),
    }
    solvers = [script for script, passed in passes.items() if passed]
    return TaskAudit(task.name, causes_tier(bool(solvers), len(truth.groups)), solvers, problems, causes.FAMILY)


def _find_tasks(folder: Path) -> list[Path]:
    folder = folder.resolve()
    tasks = (
        [folder] if (folder / TRUTH_FILE).is_file() else sorted(p.parents[1] for p in folder.glob(f"*/{TRUTH_FILE}"))
    )
    if not tasks:
        raise BadInput(f"{folder} holds no task (a folder with {TRUTH_FILE}). Give the folder that export wrote.")
    return tasks


def _score(script: tuple[str, str], attempts: list[Attempts]) -> ScriptScore:
    outcomes = [tried.outcomes[script] for tried in attempts]
    totals = {
        variant: [sum(column) for column in zip(*(task[variant] for task in outcomes), strict=True)]
        for variant in outcomes[0]
    }
    origins, passed, without_precision = map(max, zip(*totals.values(), strict=True))
    return ScriptScore(*script, origins, passed, without_precision, max(totals, key=lambda name: totals[name][1:]))
