"""Rewrite the tables in docs/library.md from the bundled scenarios."""

import re

from faultreel.paths import BUNDLED
from faultreel.spec.loading import SCENARIO_FILE, load_spec
from faultreel.spec.needs import runtimes_for

PAGE = BUNDLED / "docs/library.md"


def tables() -> list[str]:
    chains = [["Scenario", "Runtime", "Origin", "Edges", "Pages", "What happens"]]
    proven = [["With causes", "Causes", "What happens"]]
    for path in sorted((BUNDLED / "faults").glob(f"*/{SCENARIO_FILE}")):
        spec = load_spec(str(path), apply_patches=False)
        scenario, expect = spec.scenario, spec.scenario.expect
        name, story = f"`{scenario.name}`", " ".join(scenario.description.split())
        pagers = dict.fromkeys(rule.entity for rule in scenario.alerts or spec.target.alerts)
        if expect and scenario.tests_causes:
            proven.append([name, ", ".join(" or ".join(each) for each in expect.suspects), story])
        else:
            chain = [expect.origin or "", str(len(expect.edges)), ", ".join(pagers)] if expect else ["", "", ""]
            chains.append([name, runtimes_for(spec.needs)[0], *chain, story])
    return [_markdown(rows) for rows in (chains, proven)]


def _markdown(rows: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |\n" for cells in rows)
    return "".join([head, "|---" * len(rows[0]) + "|\n", *body])


if __name__ == "__main__":
    text = PAGE.read_text()
    for table in tables():
        first_cell = re.escape(table[: table.index(" |")])
        before, after = re.split(rf"^{first_cell} \|.*\n(?:\|.*\n)*", text, flags=re.MULTILINE)
        text = before + table + after
    PAGE.write_text(text)
