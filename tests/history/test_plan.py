from collections import Counter

import pytest

from faultreel.history.plan import History
from faultreel.history.repository import Repository
from faultreel.spec.experiments import Experiment
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve
from faultreel.spec.scenario import Scenario


@pytest.fixture(scope="module")
def spec():
    return load_spec("pool-shrink")


@pytest.fixture(scope="module")
def scenario(spec):
    return resolve(spec, 7, "local")


@pytest.fixture(scope="module")
def history(spec, scenario, tmp_path_factory):
    return History(tmp_path_factory.mktemp("history"), spec.target, scenario, 7)


def control_of(history):
    return history.branch(Experiment("control", frozenset({"culprit"})))


def culprit_of(history):
    return next(sha for patch, sha in history.incident.commits if patch.name == "culprit")


def test_the_seed_settles_everything(spec, scenario):
    assert resolve(spec, 7, "local") == scenario
    other = resolve(spec, 8, "local")
    assert other.changes != scenario.changes and other.phases != scenario.phases
    assert Scenario.model_validate(scenario.model_dump(mode="json")) == scenario


@pytest.mark.parametrize("seed", range(5))
def test_deploys_do_not_single_out_the_culprit(spec, seed):
    deploys = [action for _, action in resolve(spec, seed, "local").timeline if action.kind == "deploy"]
    assert sum(abs(action.at) <= 1 for action in deploys) >= 2
    counts = Counter(action.service for action in deploys)
    assert counts.pop("payment") == 2
    assert 2 in counts.values()


def test_the_control_has_every_commit_but_the_culprit(history, scenario):
    incident, control = history.commit_rows(history.incident), history.commit_rows(control_of(history))
    assert len(incident) == len(scenario.patches)
    ((culprit, harmless),) = [
        pair for pair in zip(incident, control, strict=True) if pair[0]["diff"] != pair[1]["diff"]
    ]
    assert (culprit["sha"], culprit["service"], culprit["author"]) == (culprit_of(history), "payment", "team-payments")
    assert (harmless["files"], harmless["service"]) == ([], "payment")


def test_commits_come_in_the_order_of_their_deploys(history):
    deployed = list(history.incident.deploys.values())
    assert [row["sha"] for row in history.commit_rows(history.incident) if row["sha"] in deployed] == deployed


def test_the_bundle_gives_back_the_source(history, spec, tmp_path):
    history.bundle(tmp_path / "history.bundle")
    source = Repository.source_from_bundle(tmp_path / "history.bundle", tmp_path)
    path = "services/payment.py"
    assert (source / path).read_text() == (spec.target.source_folder / path).read_text()
    assert (source / path).read_text() != (history.repository.checkout(culprit_of(history)) / path).read_text()
