"""The commands that show and check scenarios."""

from typing import Annotated

import typer

from faultreel.cli.common import AsJson, print_json
from faultreel.errors import BadInput


def list_(as_json: AsJson = False) -> None:
    """List the bundled scenarios and those under ./faults."""
    from faultreel.spec.catalog import summaries

    found = summaries()
    if as_json:
        print_json([summary._asdict() for summary in found])
        return
    width = max((len(summary.name) for summary in found), default=0)
    for summary in found:
        print(f"{summary.name:{width}}  {summary.runtime:5}  {summary.description}")


def check(
    spec: Annotated[str | None, typer.Argument(metavar="SPEC", help="A scenario's name or path.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of scenario.yaml.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a scenario and its patches, without running anything."""
    from faultreel.spec.loading import load_spec
    from faultreel.spec.needs import runtimes_for
    from faultreel.spec.scenario import json_schema

    if schema:
        print_json(json_schema())
        return
    if spec is None:
        raise BadInput("name a scenario to check; `faultreel list` shows them")
    loaded = load_spec(spec)
    runtimes = runtimes_for(loaded.needs)
    if as_json:
        print_json({"valid": True, "runtimes": runtimes, "scenario": loaded.scenario.model_dump(mode="json")})
    else:
        print(f"{loaded.scenario.name} is valid, and runs on {' and '.join(runtimes)}")
