"""An audit as text for a terminal."""

from faultreel.datasets.audit.attempts import BASELINE
from faultreel.datasets.audit.audit import Audit
from faultreel.datasets.audit.causes import FAMILY
from faultreel.templating import render


def describe(audit: Audit) -> str:
    if not audit.tasks:
        return "The audit knows only the built-in kinds of task, and there are none here."
    scripts = sorted(
        (script for script in audit.scripts if script.family not in (BASELINE, FAMILY)),
        key=lambda script: (-script.passed, -script.passed_without_precision, -script.origins),
    )
    best_of_family = {script.family: script for script in reversed(scripts)}
    return render(
        "audit.txt.j2",
        audit=audit,
        baselines=[script for script in audit.scripts if script.family == BASELINE],
        scripts=scripts,
        guesses=[script for script in audit.scripts if script.family == FAMILY],
        shown=[script for script in scripts if script is best_of_family[script.family]],
    ).rstrip()
