"""Fault injections on other applications, labelled by the authors of Nezha."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from faultreel.cli.main import app

LABELLED = Path(__file__).parents[3] / "shared/data/labelled"


@pytest.mark.skipif(not LABELLED.is_dir(), reason="../shared/data is not here")
@pytest.mark.parametrize("number", [0, 1])
def test_the_labelled_origin_is_the_first_candidate(tmp_path, number):
    case, out = json.loads((LABELLED / "cases.json").read_text())[number], str(tmp_path / "case")
    CliRunner().invoke(app, ["import", str(LABELLED / case["file"]), "--out", out, "--onset", case["onset"]])
    label = json.loads(CliRunner().invoke(app, ["label", out, "--json"]).stdout)
    assert label["candidates"][0] == label["origin"] == case["origin"]
    assert label["edges"]
