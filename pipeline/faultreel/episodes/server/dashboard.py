"""The page to play in, and what it shows beside the observations."""

from typing import Any

from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.library import Library
from faultreel.episodes.play import Play
from faultreel.report.drawing.graph import Link, Node, draw_graph
from faultreel.spec.episode import FAULT_KINDS
from faultreel.templating import render


def page(library: Library, live: bool) -> str:
    commands = {
        name: {"summary": each.summary, "target": each.target, "number": each.number and each.number._asdict()}
        for name, each in COMMANDS.items()
    }
    return render("dashboard/page.html.j2", tasks=library.tasks, live=live, commands=commands, kinds=FAULT_KINDS)


def service_map(play: Play) -> str:
    layout, name = play.source.frame.layout, play.aliases.name
    nodes = [Node(name(entity), kind) for entity, kind in layout.kinds.items()]
    links = [Link(name(caller), name(callee)) for caller, callee in layout.calls.edges]
    return str(draw_graph(nodes, links, "Service map"))


def board(play: Play) -> dict[str, Any]:
    """No more than get_dependency_graph and view_notes tell."""
    frame = play.source.frame
    return {"services": {play.aliases.name(e): frame.condition(e) for e in frame.layout.kinds}, "notes": play.notes}
