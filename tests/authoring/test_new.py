import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from faultreel.cli.main import app
from faultreel.errors import BadInput
from faultreel.paths import BUNDLED
from faultreel.spec.loading import load_spec
from faultreel.spec.variants import vary


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def faultreel(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize("fault", ["pause", "kill", "delay", "cut"])
def test_on_the_shop_it_writes_a_valid_scenario(fault):
    faultreel("new", "mine", "--services", "frontend,checkout,payment", "--origin", "Payment", "--fault", fault)
    scenario = load_spec("mine").scenario
    assert scenario.injected_at[0] == scenario.expect.origin == "payment"
    assert [(edge.cause, edge.effect) for edge in scenario.expect.edges] == [("payment", "checkout")]
    assert "payment" not in {rule.entity for rule in scenario.alerts}


def test_the_tool_is_the_same_command():
    options = ["--origin", "quote", "--difficulty", "hard", "--distractors", "4"]
    subprocess.run([sys.executable, BUNDLED / "tools/generate_scenario.py", "mine", *options], check=True)
    scenario = load_spec("mine").scenario
    assert (scenario.distractors.commits, scenario.distractors.incidents, len(scenario.noise)) == (4, 5, 2)
    assert {rule.entity for rule in scenario.alerts} == {"frontend-proxy"}


def test_other_services_get_a_placeholder_that_passes_its_oracle_and_is_not_exported(tmp_path):
    faultreel("new", "mine", "--services", "web,api,db", "--origin", "db")
    task = tmp_path / "faults/mine/task"
    assert "placeholder = true" in (task / "task.toml").read_text()
    solve = (task / "solution/solve.sh").read_text().replace("/workdir", str(tmp_path))
    subprocess.run(["bash", "-c", solve], check=True)
    assert json.loads(faultreel("grade", str(task), "failure_chain.json", "--json"))["passed"]
    with pytest.raises(BadInput, match="not a recording"):
        faultreel("export", str(task), "--out", "dataset")

    with pytest.raises(BadInput, match=r"locustfile\.py"):
        load_spec("mine")
    (task.parent / "chart").mkdir()
    for name in ("locustfile.py", "values.yaml", "chart/Chart.yaml"):
        (task.parent / name).touch()
    assert load_spec("mine").needs == {"kubernetes"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["../x"], "not a valid name"),
        (["x", "--services", "a,b,a", "--origin", "b"], "twice"),
        (["x", "--services", "a,b", "--origin", "c"], "not in --services"),
        (["x", "--origin", "paymnt"], "did you mean 'payment'"),
        (["x", "--origin", "reporting"], "no request depends"),
        (["x", "--origin", "ad", "--fault", "kill"], "nothing would page; use --fault pause"),
        (["x", "--fault", "kil"], "did you mean 'kill'"),
    ],
)
def test_a_bad_wish_is_refused_and_writes_nothing(tmp_path, arguments, words):
    with pytest.raises(BadInput, match=words):
        faultreel("new", *arguments)
    assert list(tmp_path.iterdir()) == []


def test_it_never_overwrites():
    faultreel("new", "mine")
    with pytest.raises(BadInput, match="exists already"):
        faultreel("new", "mine", "--origin", "cart")
    assert load_spec("mine").scenario.expect.origin == "payment"


def test_an_edited_checkout_becomes_the_culprit_and_variants_vary_it(tmp_path):
    faultreel("new", "mine", "--origin", "cart", "--fault", "commit")
    with pytest.raises(BadInput, match="edit it first"):
        faultreel("patch", "mine", "-m", "Expire carts sooner")
    code = tmp_path / "faults/mine/checkout/services/cart.py"
    code.write_text(code.read_text().replace("= 3600", "= 1"))
    faultreel("patch", "mine", "-m", "Expire carts sooner", "--author", "team-cart")
    with (tmp_path / "faults/mine/scenario.yaml").open("a") as file:
        file.write('severity: {"SECONDS = 1": ["SECONDS = 2"]}\n')
    spec = load_spec("mine")
    patch = spec.scenario.faults[0].patches[0]
    assert (patch.author, patch.message, patch.files) == ("team-cart", "Expire carts sooner", {"services/cart.py"})

    variants = [vary(spec, seed).scenario for seed in range(8)]
    assert variants[3] == vary(spec, 3).scenario
    assert {each.faults[0].patches[0].diff for each in variants} == {
        patch.diff,
        patch.diff.replace("S = 1\n", "S = 2\n"),
    }
    assert len({each.load.rate for each in variants}) > 4
    assert len({each.noise[0].loss for each in variants}) > 4
