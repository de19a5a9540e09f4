"""Histories as teams make them, and the same with some commits left out."""

import time

import pytest

from faultreel.errors import BadInput
from faultreel.history.plan import History
from faultreel.spec.experiments import Experiment, leaving_out, trying
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve
from support.edits import CART, Workbench
from support.mini_shop import write_mini_shop

TRAINS = """\
target: target.yaml
changes:
  - {kind: deploy, service: cart, patch: longer.patch, at: -3d}
  - {kind: deploy, service: cart, patch: [longest.patch, retries.patch], at: -5s}
remedies:
  - {name: back, undo: retries}
expect: {causes: [longer]}
"""
BRANCH = "target: target.yaml\nbranch: {repository: work/shop, commits: main..topic}\nexpect: {causes: [Longer]}\n"


@pytest.fixture
def bench(tmp_path):
    write_mini_shop(tmp_path)
    bench = Workbench(tmp_path)
    bench.commit("Keep carts longer\n\nName: longer\nDeploy: 3 days ago", "= 3600", "= 7200", patch="longer")
    bench.commit("Keep them for a day", "= 7200", "= 86400", patch="longest")
    bench.commit("Try once more\n\ndeployed: -5s", "retries=2", "retries=3", patch="retries")
    return bench


def load(bench, text):
    (bench.folder / "mine.yaml").write_text(text)
    return load_spec(str(bench.folder / "mine.yaml"))


def history_of(bench, text):
    spec = load(bench, text)
    (bench.folder / "history").mkdir()
    scenario = resolve(spec, 1, "local")
    return scenario, History(bench.folder / "history", spec.target, scenario, 1)


def cart_at_the_end(history, experiment):
    return (history.repository.checkout(history.commit_rows(history.branch(experiment))[-1]["sha"]) / CART).read_text()


@pytest.mark.parametrize("text", [TRAINS, BRANCH], ids=["patches", "branch"])
def test_commits_build_on_each_other_and_go_out_in_trains_or_days_before(bench, text):
    scenario, history = history_of(bench, text)
    first, _, last = commits = history.commit_rows(history.incident)
    assert [row["service"] for row in commits] == ["cart"] * 3
    assert list(history.incident.deploys.values()) == [first["sha"], last["sha"]]
    deployed_s = time.time() + scenario.timeline[0][1].at
    assert first["time_ns"] / 1e9 < deployed_s < time.time() - 3 * 86_400 < commits[1]["time_ns"] / 1e9
    assert cart_at_the_end(history, Experiment()) == (bench.repository / "shop" / CART).read_text()


def test_a_branchs_trailers_are_not_in_the_recorded_history(bench):
    scenario, history = history_of(bench, BRANCH)
    assert scenario.change_names >= {"longer", "keep-them-for-a-day", "try-once-more"}
    messages = [row["message"] for row in history.commit_rows(history.incident)]
    assert messages == ["Keep carts longer", "Keep them for a day", "Try once more"]


def test_a_later_commit_stays_in_unless_it_changes_the_lines_of_one_that_is_left_out(bench):
    _, history = history_of(bench, TRAINS)
    without = Experiment("without", frozenset({"longer"}))
    cart = cart_at_the_end(history, without)
    assert "= 3600" in cart and "retries=3" in cart
    assert [patch.name for patch in history.branch(without).dependents] == ["longest"]
    assert len(history.branch(without).deploys) == 2
    assert history.separable(frozenset({"longer", "retries"})) == {"retries"}


def test_a_commit_whose_context_is_gone_is_merged(bench):
    bench.commit("Explain the flags", "flags = service", "# Read often.\nflags = service", patch="comment")
    bench.commit("Name the service", "\nservice = Service()", '\nNAME = "cart"\n\nservice = Service()', patch="named")
    _, history = history_of(bench, TRAINS.replace("retries.patch]", "retries.patch, comment.patch, named.patch]"))
    without = Experiment("without", frozenset({"comment"}))
    cart = cart_at_the_end(history, without)
    assert "NAME" in cart and "Read often" not in cart and not history.branch(without).dependents


def test_a_remedy_reverts_a_commit_on_a_branch_of_its_own(bench):
    scenario, history = history_of(bench, TRAINS)
    remedy = trying(scenario.remedies[0], 10, 10)
    assert "retries=2" in cart_at_the_end(history, remedy) and "= 86400" in cart_at_the_end(history, remedy)
    role, revert = [*remedy.steps(scenario).values()][-1]
    assert (role, revert.service, revert.at) == ("remedy", "cart", 10)
    assert len(history.commit_rows(history.incident)) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRAINS.replace("[longer]", "[longr]"), "no change is called 'longr'; did you mean 'longer'"),
        (TRAINS.replace("undo: retries", "undo: nothing"), "no change is called 'nothing'"),
        (TRAINS.replace("[longer]", "[longer, {any_of: [longer, retries]}]"), "'longer' is listed twice"),
        (TRAINS.replace("[longer]", "[{one_of: [longer]}]"), "unknown key"),
        (TRAINS.replace("-3d", "-3d, for: 1s"), "with no 'for', can date from before the run"),
        (TRAINS.replace("at: -5s", "at: -5s, name: longer"), "several changes are called 'longer'"),
        (TRAINS.replace("-3d", "-10m"), "is outside the run"),
        (TRAINS.replace("at: -3d", "at: -2s"), "'Keep them for a day' does not apply after the commits before it"),
        (TRAINS.replace("expect: {causes: [longer]}", ""), "add 'expect.causes'"),
        (BRANCH.replace("main..topic", "topic..main"), "must be a range of 1 to 500 commits"),
        (BRANCH.replace("main..topic", "topic"), "such as main..topic"),
        (BRANCH + "phases: {warmup: 1s, baseline: 3s}", "in the trailers of 'Try once more', -5s is outside"),
        (TRAINS.replace(", retries.patch]", "]") + "unreleased: [retries.patch]", "'retries' is never deployed"),
        (BRANCH.replace("work/shop", "nowhere"), "give a repository and a range"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(bench, text, message):
    with pytest.raises(BadInput, match=message):
        load(bench, text)


def test_noise_stays_in_the_control_though_it_has_the_faults_name(bench):
    text = "target: target.yaml\nfaults: [{kind: pause, service: cart}]\n"
    text += "noise: [{kind: pause, service: cart, at: -9s, for: 1s}]"
    scenario = load(bench, text).scenario
    assert [role for role, _ in Experiment("control", frozenset({"pause-cart"})).steps(scenario).values()] == ["noise"]


@pytest.mark.parametrize("name", ["cart.lock", "a..b", "é" * 300])
def test_any_name_makes_a_run_that_git_and_the_disk_accept(bench, name):
    _, history = history_of(bench, TRAINS)
    history.branch(experiment := leaving_out(frozenset({name}), 1))
    history.bundle(bench.folder / experiment.name)
    assert experiment.name in bench.git("bundle", "list-heads", bench.folder / experiment.name)


def test_drawn_changes_are_as_old_as_the_scenarios_own():
    scenario = resolve(spec := load_spec("slow-cards"), 3, "local")
    earlier = [name for _, action in scenario.timeline if action.is_before_the_window for name in action.names]
    assert len(set(earlier) - spec.scenario.change_names) >= 5
