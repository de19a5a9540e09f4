import json

import pytest
from typer.testing import CliRunner

from faultreel.cli.main import app
from faultreel.errors import BadInput
from support.stored import stored, with_manifest, without_its_fault


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_label_and_verify_print_their_json(tmp_path):
    folder = stored("pool-shrink", tmp_path).folder
    label = json.loads(run("label", folder, "--accept", "--model", "some-model", "--json").stdout)
    assert (label["origin"], label["candidates"][0], label["status"]) == ("payment", "payment", "model-labelled")
    assert (label["edges"][0]["cause"], label["edges"][0]["effect"]) == ("payment", "checkout")
    assert json.loads((folder / "verdict.json").read_text())["labelled_by"] == "some-model"
    result = run("verify", folder, "--json")
    assert (result.exit_code, json.loads(result.stdout)["verified"]) == (0, True)


def test_a_verdict_of_no_exits_1_and_names_the_gates(tmp_path):
    result = run("verify", without_its_fault(stored("pool-shrink", tmp_path)).folder)
    assert result.exit_code == 1 and "Not verified: see fault_took_effect" in result.stdout


@pytest.mark.parametrize("options", [["--accept"], ["--by", "Ana"], ["--accept", "--by", "Ana", "--model", "m"]])
def test_accepting_needs_exactly_one_author(options):
    assert isinstance(run("label", "anything", *options).exception, BadInput)


def test_trying_a_small_budget_leaves_the_recording_verified(tmp_path):
    recording = stored("pool-shrink", tmp_path)
    assert run("verify", recording.folder, "--budget", "6KB").exit_code == 1
    assert recording.verified


def test_a_manifest_whose_hypothesis_was_spoiled_is_named(tmp_path):
    recording = with_manifest(stored("pool-shrink", tmp_path), lambda manifest: manifest.spec["expect"].pop("origin"))
    assert "manifest.json is damaged at expect" in str(run("verify", recording.folder).exception)
