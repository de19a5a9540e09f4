"""The stage of redaction: from a recording to a scrubbed recording, which tasks, episodes and reports start from.

It reads like any other. Text is scrubbed as it is read, since a task shows only hundreds of a run's million rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from faultreel.recording.manifest import Manifest, RunInfo
from faultreel.recording.schemas import ROOT, SCHEMAS, renumbered, with_columns
from faultreel.recording.store import Recording, Run
from faultreel.redaction.hiding import shown_rows
from faultreel.redaction.masking import mask
from faultreel.redaction.scrubber import DEFAULT_DISGUISE, Disguise, Scrubber
from faultreel.telemetry.arrays import Ints, Mask, as_dictionary, first_rows, group_codes

_BLANKED = {"resource", "envelope", "links", "point", "metadata", "attribute_types", "trace_state"}  # never looked into
_BY_ROW = ("events", "files", "old", "new")  # the other texts are scrubbed once for each distinct value
_MOST_SIGNATURES = 20_000  # rarer ones share one

Columns = Sequence[str] | None


class ScrubbedRow(dict[str, Any]):
    """Scrubs each value when it is first asked for."""

    __slots__ = ("_place", "_recorded", "_scrubber", "_table")  # a served run has one for each log line

    def __init__(self, scrubber: Scrubber, table: str, recorded: dict[str, Any], place: int) -> None:
        self._scrubber, self._table, self._recorded, self._place = scrubber, table, recorded, place

    def __missing__(self, column: str) -> Any:
        if isinstance(value := self._recorded[column][self._place], int):
            return value
        key = self._recorded["key"][self._place].as_py() if column in ("old", "new") else ""
        return self.setdefault(column, self._scrubber.value(self._table, column, value.as_py(), key))


@dataclass(frozen=True, eq=False, kw_only=True)
class ScrubbedRun(Run):
    source: Run
    scrubber: Scrubber

    @classmethod
    def of(cls, source: Run, scrubber: Scrubber) -> Self:
        return cls(source.folder, RunInfo(phases=source.info.phases), source=source, scrubber=scrubber)

    def arrow(self, table: str, columns: Columns = None, *, categorical: bool = False) -> pa.Table:
        recorded = self.source.arrow(table, _needed(table, columns), categorical=categorical)
        return self._scrubbed(table, recorded.filter(self._shown(table)), columns)

    def batches(self, table: str, columns: Columns = None, *, categorical: bool = False) -> Iterator[pa.RecordBatch]:
        shown = self._shown(table)
        for batch in self.source.batches(table, _needed(table, columns), categorical=categorical):
            here, shown = np.split(shown, [batch.num_rows])
            yield from self._scrubbed(table, pa.table(batch).filter(here), columns).to_batches()

    def take(self, table: str, rows: Sequence[int] | pa.Array, columns: Columns = None) -> pa.Table:
        return self._scrubbed(table, self._take(table, rows, columns), columns)

    def count(self, table: str) -> int:
        return int(self._shown(table).sum())

    def rows(self, table: str, rows: Sequence[int] | None = None, columns: Columns = None) -> list[ScrubbedRow]:
        """These rows or all, in row order, for a reader who will use few of their values."""
        return self._as_rows(table, self._blanked_and_renumbered(table, self._take(table, rows, columns)))

    def signatures(self, table: str, column: str) -> "pd.Categorical[str]":
        """Each row's text with its varying parts masked. One example of each masked text is scrubbed for all."""
        coded = as_dictionary(self.source.arrow(table, [column], categorical=True)[column].filter(self._shown(table)))
        text_of_row, used = pd.factorize(np.asarray(coded.indices))
        shape_of_text = np.asarray(mask(coded.dictionary.take(used)).dictionary_encode().indices)
        shape = shape_of_text[text_of_row]
        common = np.argsort(-np.bincount(shape), kind="stable")[:_MOST_SIGNATURES]
        examples = coded.dictionary.take(used[np.unique(shape_of_text, return_index=True)[1][common]]).to_pylist()
        masked = pd.Categorical(mask(pa.array([*map(self.scrubber.text, examples), "<*>"])).to_pandas())
        codes = np.full(shape.max(initial=0) + 1, masked.codes[-1])
        codes[common] = masked.codes[:-1]
        return pd.Categorical.from_codes(codes[shape], masked.categories)

    def subject(self, sha: str, unknown: str = "") -> str:
        """The first line of a commit's message."""
        return str(self._commits[sha]["message"].partition("\n")[0]) if sha in self._commits else unknown

    @cached_property
    def _commits(self) -> dict[str, ScrubbedRow]:
        return {row["sha"]: row for row in self.rows("commits", columns=["sha", "message"])}

    def _open(self, *_: object) -> NoReturn:
        raise NotImplementedError("only the methods that scrub may read a scrubbed run")

    def _shown(self, table: str) -> Mask:
        if table == "changes" and not self.scrubber.disguise.hide_answer:
            return np.ones(self.source.count(table), bool)
        return shown_rows(self.source, table, self.scrubber.rules)

    @cached_property
    def _new_span_rows(self) -> Ints:
        shown = self._shown("spans")
        return np.where(shown, np.cumsum(shown, dtype=np.int32) - 1, ROOT)

    def _take(self, table: str, rows: Sequence[int] | pa.Array | None, columns: Columns) -> pa.Table:
        shown = np.flatnonzero(self._shown(table))
        chosen = shown if rows is None else shown[np.asarray(rows, int)]
        return self.source.take(table, pa.array(chosen), _needed(table, columns))

    def _blanked_and_renumbered(self, table: str, recorded: pa.Table) -> pa.Table:
        names = recorded.column_names
        recorded = with_columns(table, recorded.drop_columns(list(_BLANKED.intersection(names))), names)
        return renumbered(recorded, **{name: self._new_span_rows for name in names if name.endswith("_row")})

    def _as_rows(self, table: str, recorded: pa.Table) -> list[ScrubbedRow]:
        arrays = {name: recorded[name].combine_chunks() for name in recorded.column_names}
        arrays |= {name: np.asarray(each).tolist() for name, each in arrays.items() if pa.types.is_integer(each.type)}
        return [ScrubbedRow(self.scrubber, table, arrays, place) for place in range(recorded.num_rows)]

    def _scrubbed(self, table: str, recorded: pa.Table, columns: Columns) -> pa.Table:
        recorded = self._blanked_and_renumbered(table, recorded)
        scrubbed = {name: recorded[name] for name in columns or recorded.column_names}
        for name in scrubbed:
            if name == "attributes":
                scrubbed[name] = self._attributes(recorded[name].combine_chunks())
            elif name == "events" and not len(pc.list_flatten(recorded[name])):
                continue
            elif name in _BY_ROW:
                scrubbed[name] = pa.array([row[name] for row in self._as_rows(table, recorded)], recorded[name].type)
            elif SCHEMAS[table].field(name).type == pa.string() and not name.endswith("_id"):
                scrubbed[name] = self._texts(table, name, recorded[name])
        return pa.table(scrubbed)

    def _attributes(self, column: pa.MapArray) -> pa.MapArray:
        """Each distinct key and value is scrubbed once."""
        offsets = np.asarray(column.offsets)
        keys, items = (
            as_dictionary(each[offsets[0] : offsets[-1]].fill_null("")) for each in (column.keys, column.items)
        )
        pair = group_codes(np.asarray(keys.indices), np.asarray(items.indices))
        distinct = zip(*(each.take(first_rows(pair)).to_pylist() for each in (keys, items)), strict=True)
        scrubbed = list(map(self.scrubber.attribute, distinct))
        kept = np.array([each is not None for each in scrubbed], bool)[pair]
        parts = (pa.array([each and each[side] for each in scrubbed], pa.string()).take(pair[kept]) for side in (0, 1))
        return pa.MapArray.from_arrays(np.append(0, np.cumsum(kept))[offsets - offsets[0]].astype(np.int32), *parts)

    def _texts(self, table: str, name: str, column: pa.ChunkedArray) -> pa.Array:
        coded = as_dictionary(column)
        used = np.bincount(np.asarray(coded.indices), minlength=len(coded.dictionary))  # hidden rows' texts must go
        texts = zip(coded.dictionary.to_pylist(), used, strict=True)
        scrubbed = pa.array(
            [self.scrubber.value(table, name, text) if rows else "" for text, rows in texts], pa.string()
        )
        return (scrubbed if column.type == pa.string() else scrubbed.dictionary_encode()).take(coded.indices)


@dataclass(frozen=True, eq=False)
class ScrubbedRecording(Recording):
    """It knows nothing of the scenario, or of what was done to the system."""

    incident: ScrubbedRun
    control: ScrubbedRun | None
    scrubber: Scrubber


@lru_cache(maxsize=4)
def scrub(recording: Recording, disguise: Disguise = DEFAULT_DISGUISE) -> ScrubbedRecording:
    scrubber = Scrubber(recording, disguise)
    runs = {name: ScrubbedRun.of(run, scrubber) for name, run in recording.runs.items()}
    infos = {name: run.info for name, run in runs.items()}
    manifest = Manifest(scenario="", source=recording.manifest.source, thinned=recording.manifest.thinned, runs=infos)
    incident, control = runs.pop("incident"), runs.pop("control", None)
    return ScrubbedRecording(recording.folder, manifest, incident, control, dict(runs), scrubber)


def _needed(table: str, columns: Columns) -> Columns:
    """A setting's value may be private because of its key."""
    return None if table == "changes" else columns
