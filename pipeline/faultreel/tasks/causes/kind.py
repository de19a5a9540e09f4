"""The `causes` task."""

import json
from collections.abc import Callable
from functools import cached_property
from importlib import resources

import orjson

from faultreel.analysis.label import Label
from faultreel.analysis.proof import Proof, SuspectResult, prove
from faultreel.errors import Refused
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording
from faultreel.redaction.repository import ScrubbedRepository
from faultreel.run.naming import TRAFFIC
from faultreel.spec.expect import Expect
from faultreel.tasks.causes import sql
from faultreel.tasks.causes.evidence import EvidenceSearch, count_rows
from faultreel.tasks.causes.tables import TABLES, Tables
from faultreel.tasks.causes.ticket import ticket_file
from faultreel.tasks.chain.alert import alert_file
from faultreel.tasks.kind import TaskKind
from faultreel.tasks.layout import Files, Record
from faultreel.tasks.window import TaskWindow, stamp, task_window
from faultreel.telemetry.alerts import paging_alert
from faultreel.telemetry.series import traffic_series
from faultreel.templating import render

EVIDENCE = "evidence.json"
"""In a recording's folder: each cause's query, for a copy whose experiments have lost their telemetry."""
_REPORTS = {"alert": "alert.json", "ticket": "ticket.md"}


class CausesTask(TaskKind):
    name = "causes"
    description = "Find every change that harmed customers, and no other."
    artifacts = ("/workdir/answer.json", "/workdir/reasoning.md")

    @staticmethod
    def why_unsuited(recording: Recording, label: Label) -> str | None:
        manifest = recording.manifest
        if not manifest.complete:
            return "it was cut short. Record it again"
        if not (manifest.suspects or recording.is_fault_free) or prove(recording) is None:
            return "its causes were not tested. List them under expect.causes in the scenario, and record it again"
        if (manifest.thinned or 1) < 1:
            return "it was thinned, and a causes task has whole tables. Export the recording that it was made from"
        return None

    def render(self) -> Files:
        return self._files

    @cached_property
    def _files(self) -> Files:
        window, repository = self._window, self._repository
        lines = {table: self._tables.lines(table, window.start, window.end) for table in TABLES}
        files = {
            f"telemetry/{table}.ndjson": _joined(each) for table, each in (lines | {"commits": self._commits}).items()
        }
        files |= {f"repo/{path}": text for path, text in repository.files.items()}
        for number, commit in enumerate(repository.commits, 1):
            patch = render("task/causes/commit.patch.j2", date=stamp(commit["time_ns"], "seconds"), **commit)
            files[f"history/{number:03}-{commit['sha'][:12]}.patch"] = patch.encode()
        files["sql.py"] = resources.files("faultreel.tasks.causes").joinpath("sql.py").read_bytes()
        return dict(sorted((files | self._report()).items()))

    def check(self, label: Label, files: Files) -> str | None:
        if self.recording.is_fault_free and (left := self._proof.harms_left):
            return f"it has no cause, and yet customers met harm ({left[0]}). Lower the noise"
        listed = b"".join(files[f"telemetry/{table}.ndjson"] for table in ("commits", "changes", "entities"))
        try:
            for cause in self._proof.causes:
                for each in self._spelled(cause.names):
                    if each != TRAFFIC and orjson.dumps(each.rpartition(":")[2]) not in listed:
                        return f"it doesn't show {each}, which is a cause. Change what the target's `scrub` hides"
            for query in set(self.queries.values()):
                if not count_rows(query, lambda table: files[f"telemetry/{table}.ndjson"].splitlines()):
                    return f"this query for a cause's harm finds nothing in it: {query}"
        except Refused as error:
            return f"{error}."
        return None

    def truth(self, name: str, label: Label, files: Files) -> Record:
        proof = self._proof
        groups = [self._spelled(cause.names) for cause in proof.causes]
        causes = list(dict.fromkeys(each for group in groups for each in group))
        unsure = [
            name for each in proof.suspects if each.verdict in ("borderline", "inseparable") for name in each.names
        ]
        borderline = self._spelled([*unsure, *self.recording.manifest.background])
        return {
            "scenario": name,
            "causes": causes,
            "any_of": [group for group in groups if len(group) > 1],
            "borderline": [each for each in borderline if each not in causes],
            "harms": [self.scrubbed.scrubber.text(str(harm)) for harm in proof.harms],
            "evidence": {
                each: self.queries[cause.names[0]]
                for cause, group in zip(proof.causes, groups, strict=True)
                for each in group
            },
            "reported_by": next((way for way, file in _REPORTS.items() if file in files), "nothing"),
            "window": [stamp(time_ns, "seconds") for time_ns in (self._window.start, self._window.end)],
        }

    @staticmethod
    def grade(truth: Record) -> Files:
        values = {"truth": truth, "columns": sql.COLUMNS, "answer": json.dumps({"causes": truth["causes"]}, indent=2)}
        grading = resources.files("faultreel.grading")
        written = ("instruction.md", "solution/solve.sh", "tests/test.sh")
        return {path: render(f"task/causes/{path}.j2", **values).encode() for path in written} | {
            f"tests/grading/{source}": grading.joinpath(source).read_bytes() for source in ("grader.py", "causes.py")
        }

    @cached_property
    def queries(self) -> dict[str, str]:
        """By the name of each cause. Raises Refused where one has none."""
        if self.recording.manifest.thinned:
            return _stored_queries(self.recording, self._proof.causes, self.scrubbed.scrubber.renamed)
        search = EvidenceSearch(self._proof, self.scrubbed, self._tables, self._commits)
        return {
            cause.names[0]: search.query_for(cause, self._places(cause), self._given_query(cause))
            for cause in self._proof.causes
        }

    def _given_query(self, cause: SuspectResult) -> str | None:
        expect = self.recording.as_model(Expect, (self.recording.manifest.spec or {}).get("expect"))
        given = (expect.evidence[name] for name in cause.names if name in expect.evidence)
        return next(map(self.scrubbed.scrubber.renamed, given), None)

    @cached_property
    def _proof(self) -> Proof:
        proof = prove(self.recording)
        assert proof, "a recording without one is unsuited"
        return proof

    @cached_property
    def _window(self) -> TaskWindow:
        alert = paging_alert(self.recording)
        return task_window(self.recording, alert.fired_ns if alert else 0)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.scrubbed.incident)

    @cached_property
    def _repository(self) -> ScrubbedRepository:
        return ScrubbedRepository(self.recording, self.scrubbed.scrubber)

    @cached_property
    def _commits(self) -> list[bytes]:
        rows = (
            row | {"number": number, "time": row["time_ns"] // SECOND, "subject": row["message"].partition("\n")[0]}
            for number, row in enumerate(self._repository.commits, 1)
        )
        return [orjson.dumps({column: row[column] for column in sql.COLUMNS["commits"].split()}) for row in rows]

    def _report(self) -> Files:
        way, alert = (self.recording.manifest.spec or {}).get("reported_by"), paging_alert(self.recording)
        scrubber = self.scrubbed.scrubber
        if alert and way in (None, "alert"):
            traffic, seed = traffic_series(self.scrubbed.incident).rows, int(self.recording.fingerprint[:16], 16)
            return {_REPORTS["alert"]: alert_file(alert, traffic, self._window, scrubber, seed)}
        ticket = way != "nothing" and ticket_file(self._proof, self._window, scrubber)
        return {_REPORTS["ticket"]: ticket} if ticket else {}

    def _spelled(self, names: list[str]) -> list[str]:
        """In the task's own names."""
        scrubber = self.scrubbed.scrubber

        def spell(change: str) -> str:
            kind, _, name = change.partition(":")
            if not name or change == TRAFFIC:
                return change
            return f"{kind}:{scrubber.text(name) if kind == 'flag' else scrubber.name(name)}"

        return list(map(spell, self._proof.spelled(names)))

    def _places(self, cause: SuspectResult) -> set[str]:
        spelled = self._spelled(cause.names)
        services = {commit["service"] for commit in self._repository.commits if commit["sha"] in spelled}
        return services | {each.removeprefix("condition:") for each in spelled}


def _joined(lines: list[bytes]) -> bytes:
    return b"\n".join([*lines, b""])


def _stored_queries(recording: Recording, causes: list[SuspectResult], rename: Callable[[str], str]) -> dict[str, str]:
    try:
        stored = json.loads((recording.folder / EVIDENCE).read_bytes()) if causes else {}
        return {cause.names[0]: rename(stored[cause.names[0]]) for cause in causes}
    except (OSError, ValueError, LookupError, TypeError):
        raise Refused(
            f"it is a thinned copy with no readable {EVIDENCE}. Verify the whole one, and thin it again"
        ) from None
