"""The on-call procedure. It is the same in every episode, so it gives nothing away."""

from functools import cache

from faultreel.episodes.commands import COMMANDS
from faultreel.spec.episode import FAULT_KINDS
from faultreel.templating import render


@cache
def runbook() -> str:
    return render("runbook.txt.j2", commands=COMMANDS.values(), kinds=FAULT_KINDS).strip()
