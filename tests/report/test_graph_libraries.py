"""A machine that can't load Graphviz is told what to install."""

import sys

import pytest

from faultreel.errors import MachineError
from faultreel.report.drawing.graph import Node, draw_graph


def test_missing_system_libraries_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(MachineError, match="install libglib"):
        draw_graph([Node("cart", "service")], [], "Map")
