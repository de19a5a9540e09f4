"""Rewrite the table in docs/library.md from the bundled scenarios."""

import re

from faultreel.paths import BUNDLED
from faultreel.spec.loading import SCENARIO_FILE, load_spec
from faultreel.spec.needs import runtimes_for

PAGE = BUNDLED / "docs/library.md"


def table() -> str:
    rows = ["| Scenario | Runtime | Origin | Edges | Pages | What happens |", "|---|---|---|---|---|---|"]
    for path in sorted((BUNDLED / "faults").glob(f"*/{SCENARIO_FILE}")):
        spec = load_spec(str(path), apply_patches=False)
        scenario, expect = spec.scenario, spec.scenario.expect
        pagers = dict.fromkeys(rule.entity for rule in scenario.alerts or spec.target.alerts)
        if scenario.tests_causes:
            continue
        chain = [expect.origin or "", str(len(expect.edges)), ", ".join(pagers)] if expect else ["", "", ""]
        cells = [f"`{scenario.name}`", runtimes_for(spec.needs)[0], *chain, " ".join(scenario.description.split())]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    PAGE.write_text(re.sub(r"^\| Scenario \|.*\n(?:\|.*\n)*", lambda _: table(), PAGE.read_text(), flags=re.MULTILINE))
