"""The few columns of every span that whole-run work needs, small enough to hold for tens of millions of spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from faultreel.capture import conventions
from faultreel.capture.otlp.columns import Numbers, numbers
from faultreel.telemetry.spans import work_starts

COLUMNS = ("start_ns", "end_ns", "service", "name", "kind", "error", "peer", "system", "messaging")


@dataclass(frozen=True)
class Coded:
    """A column of text, as labels[codes]."""

    codes: Numbers
    labels: list[str]

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Coded":
        whole = column.combine_chunks()
        return cls(numbers(whole.indices), whole.dictionary.to_pylist())

    def among(self, labels: Sequence[str]) -> Numbers:
        wanted = set(labels)
        return np.asarray(np.array([label in wanted for label in self.labels], bool)[self.codes])


class Outline:
    def __init__(self, spans: pa.Table, parent_row: Numbers, link_row: Numbers) -> None:
        self.error, self.messaging = numbers(spans["error"]), numbers(spans["messaging"])
        self.service, self.name = Coded.of(spans["service"]), Coded.of(spans["name"])
        self.stated_peer, self.system = Coded.of(spans["peer"]), Coded.of(spans["system"])
        self._kind = Coded.of(spans["kind"])
        self.end = numbers(spans["end_ns"])
        self.start = work_starts(numbers(spans["start_ns"]), self.end, link_row, self.kind_is("consumer"))
        self.parent = parent_row
        self.crosses = (parent_row >= 0) & (self.service.codes != self.service.codes[parent_row.clip(0)])
        self.has_system = ~self.system.among([""])
        # Some instrumentation gives its database spans no kind.
        unkinded_query = self.kind_is("internal", "unspecified") & self.has_system & ~self.messaging
        self.calls_out = self.kind_is("client", "producer") | unkinded_query
        long_lived = self.name.among([name for name in self.name.labels if conventions.LONG_LIVED.search(name)])
        self.measurable = ~long_lived & (self.start > 0) & (self.end >= self.start)

    def kind_is(self, *kinds: str) -> Numbers:
        return self._kind.among(kinds)

    def has_child(self, children: Numbers) -> Numbers:
        """Whether each span is the parent of one of these."""
        parents = np.zeros(len(children), bool)
        parents[self.parent[children & (self.parent >= 0)]] = True
        return parents
