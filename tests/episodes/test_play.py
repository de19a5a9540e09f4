import json
import re
import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.episodes import policies
from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.episodes.play import Observation
from faultreel.errors import BadInput
from support.episodes import ANSWER, library_with, pid_in
from support.stored import RECORDINGS, shipped

LOOKS = [name for name, command in COMMANDS.items() if command.view]


def kill_miner(environment: Environment) -> Observation:
    listing = environment.step("check_process_list", "quote").output
    return environment.step("kill_process", "quote", {"pid": pid_in(listing)})


def wait(environment: Environment, steps: int) -> list[Observation]:
    return [environment.step("list_alerts") for _ in range(steps)]


def begun(library: Library, **options: object) -> Environment:
    environment = Environment(library)
    environment.reset(**{"seed": 0, **options})
    return environment


@pytest.mark.parametrize(
    ("command", "target", "expected"),
    [
        ("check_logs", "quote", r"-\d\.\ds INFO  quoted \d+ cents"),
        ("get_metrics", "quote", r"cpu.throttled: 0\.[5-9]\d* \(0"),
        ("get_traces", "quote", r"shipping -> quote: POST quote \d+ ms"),
        ("check_process_list", "quote", r"pid \d+ .* python gc-worker"),
        ("check_network", "quote", r"ESTABLISHED  shipping"),
        ("list_alerts", "", r"high: ShippingLatency: shipping mean_ms is [\d.]+ ms"),
        ("list_events", "quote", r"RolloutFinished"),
        ("list_changes", "", r"quote deployed: Vendor the tariff helpers"),
        ("check_dependencies", "shipping", r"(?s)Calls:.*quote.*Is called by:.*checkout"),
        ("get_dependency_graph", "", r"postgres \(store\) is healthy, PageRank 0\.\d+"),
        ("trace_failure", "frontend", r"shipping \(service\) is (degraded|critical)"),
        ("get_runbook", "", r"(?s)kill_process \(service, pid\).*split-brain"),
    ],
)
def test_commands_answer_from_the_recording(environment: Environment, command: str, target: str, expected: str) -> None:
    assert re.search(expected, environment.step(command, target).output)


def test_notes_are_kept_as_text(environment: Environment) -> None:
    environment.step("add_note", "{quote} <b>")
    assert environment.step("view_notes").output == "{quote} <b>"


def test_left_alone_it_worsens_and_the_noise_resolves(environment: Environment) -> None:
    first, *_, last = wait(environment, 19)
    assert [alert["severity"] for alert in first.alerts] == ["high", "warning"]
    assert [alert["severity"] for alert in last.alerts] == ["critical"]
    assert last.system_health < first.system_health - 10
    assert environment.step("list_alerts").done


def test_the_revert_is_never_shown_to_one_who_waits(environment: Environment) -> None:
    wait(environment, 18)
    assert "rolled back" not in environment.step("list_changes").output


def test_killing_the_miner_heals_in_time(environment: Environment) -> None:
    assert kill_miner(environment).system_health < 80
    healed = wait(environment, 5)[-1]
    assert (healed.system_health, healed.alerts) == (100, [])
    assert "gc-worker" not in environment.step("check_process_list", "quote").output
    assert environment.step(*ANSWER).score == 0.99


def test_the_miner_comes_back_after_a_restart(environment: Environment) -> None:
    before = pid_in(environment.step("check_process_list", "quote").output)
    environment.step("restart_service", "quote")
    health = [seen.system_health for seen in wait(environment, 7)]
    assert max(health) > 80 > health[-1]
    assert pid_in(environment.step("check_process_list", "quote").output) != before
    kill_miner(environment)
    assert environment.step(*ANSWER).score == pytest.approx(1 - 0.02 * 3)


def test_a_diagnosis_heals_nothing(environment: Environment) -> None:
    assert environment.step(*ANSWER).score == 0.01


@pytest.mark.parametrize(("service", "kind"), [("shipping", "cryptominer"), ("quote", "disk-full")])
def test_a_fix_without_its_diagnosis_earns_three_tenths(environment: Environment, service: str, kind: str) -> None:
    kill_miner(environment)
    assert environment.step("submit_root_cause", service, {"kind": kind}).score == 0.3


@pytest.mark.parametrize("command", ["restart_service", "scale_up", "rollback_deploy"])
def test_a_move_on_the_innocent_costs_and_changes_nothing(library: Library, command: str) -> None:
    moved, idle = begun(library), begun(library)
    assert moved.step(command, "cart").system_health == idle.step("list_alerts").system_health
    kill_miner(moved)
    assert moved.step(*ANSWER).score == 0.85


def test_killing_the_wrong_process_is_destructive(environment: Environment) -> None:
    listing = environment.step("check_process_list", "quote").output
    environment.step("kill_process", "quote", {"pid": pid_in(listing, "services.quote")})
    assert environment.step(*ANSWER).score == 0.01
    assert environment.current.postmortem()["destructive"] == 1


def test_a_harmful_move_goes_to_its_branch_and_is_destructive() -> None:
    environment = begun(Library.load([shipped("split-brain").folder]))
    environment.step("restart_service", "postgres")
    environment.step("submit_root_cause", "postgres-replica", {"kind": "split-brain"})
    review = environment.current.postmortem()
    assert (review["destructive"], environment.current.source.touched) == (1, True)


def test_an_episode_is_refused_if_its_runs_do_not_bear_out_its_rules() -> None:
    with pytest.raises(BadInput, match="restart-quote left no rule worse"):
        begun(library_with(harmful=[{"command": "restart_service", "service": "quote"}], short_lived=[]))


def test_an_episode_with_no_remedy_is_scored_on_diagnosis_and_steps() -> None:
    library = library_with(remedies=[], short_lived=[])
    slow = begun(library)
    wait(slow, 11)
    assert slow.step(*ANSWER).score == 0.96
    assert begun(library).step("submit_root_cause", "cart", {"kind": "cryptominer"}).score == 0.01


def test_a_lockdown_revokes_commands() -> None:
    environment = begun(library_with(lockdown={"step": 3, "revokes": ["restart_service"]}))
    first, second = wait(environment, 2)
    assert set(first.available_commands) - set(second.available_commands) == {"restart_service"}
    assert "lockdown" in (environment.step("restart_service", "quote").error or "")


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("policy", [policies.walkthrough, *policies.SHORTCUTS])
def test_rewards_add_up_to_the_score(library: Library, policy: policies.Policy, dense: bool) -> None:
    seen = [each for _, each in policies.run(Environment(library), policy, seed=4, dense=dense)]
    assert sum(each.reward for each in seen) == pytest.approx(seen[-1].score)
    assert dense or not any(each.reward or each.score for each in seen[:-1])


def test_a_dense_reward_is_paid_once(library: Library) -> None:
    environment = begun(library, dense=True)
    assert [environment.step("check_logs", name).reward for name in ("quote", "quote", "cart")] == [0.08, 0, 0.01]


def test_shortcuts_do_not_pay(library: Library) -> None:
    scores = {name: each["disguised-miner"] for name, each in policies.baselines(library, seeds=3).items()}
    assert scores["walkthrough"] >= 0.8
    assert max(scores[name] for name in ("lookup_by_name", *(each.__name__ for each in policies.SHORTCUTS))) <= 0.15


def test_a_seed_gives_the_same_episode_and_another_gives_other_names(library: Library) -> None:
    once, again, other = (policies.run(Environment(library), policies.walkthrough, seed=seed) for seed in (7, 7, 8))
    assert once == again
    kills = [next(action for action, _ in game if action and action[0] == "kill_process") for game in (once, other)]
    assert kills[0][1] != kills[1][1]
    assert kills[0][2] != kills[1][2]


def test_a_renamed_episode_shows_no_real_name_and_no_answer(library: Library) -> None:
    environment = Environment(library)
    seen = [environment.reset(seed=5)]
    seen += [environment.step(command, environment.current.aliases.name("quote")) for command in LOOKS]
    assert not any(each.error for each in seen)
    shown = json.dumps([[asdict(each) for each in seen], environment.state])
    assert not re.findall(r"(?i)\b(?:quote|shipping|checkout|frontend|miner|cryptominer|disguised|seed)\b", shown)
    with pytest.raises(BadInput, match="not over"):
        environment.current.postmortem()


def test_a_held_out_scenario_is_only_in_the_test_split() -> None:
    environment = Environment(library_with(held_out=True))
    assert environment.reset(split="test").max_steps == 20
    with pytest.raises(BadInput, match="no episode in the train split"):
        environment.reset(split="train")


def test_a_cascade_without_an_episode_section_is_healed_by_its_rollback() -> None:
    environment = Environment(Library.load([RECORDINGS / "pool-shrink"]))
    assert policies.run(environment, policies.walkthrough, task_id="cascade", seed=1)[-1][1].score >= 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task_id": "hrad"}, "did you mean 'hard'"),
        ({"sede": 1}, "did you mean 'seed'"),
        ({"seed": -1}, "seed: "),
        ({"scenario_index": 1}, "from -1 to 0"),
        ({"mode": "auto"}, "'recorded' or 'live'"),
    ],
)
def test_a_bad_reset_keeps_the_episode(environment: Environment, options: dict[str, object], message: str) -> None:
    with pytest.raises(BadInput, match=message):
        environment.reset(**options)
    assert environment.step("CHECK_LOGS", " Quote", {"lines": "5"}).output.count("\n") == 4


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8), st.lists, max_leaves=3
)
_PARAMETERS = st.dictionaries(st.sampled_from(["lines", "pid", "kind", "replicas", "traces", "x"]), _JSON, max_size=2)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(list(COMMANDS)) | _JSON, st.just("quote") | _JSON, _PARAMETERS | _JSON)))
def test_any_action_gets_an_observation(library: Library, actions: list[tuple[object, object, object]]) -> None:
    environment = begun(library)
    for number, action in enumerate(actions[:19], 1):
        seen = environment.step(*action)
        assert seen.done or seen.step_count == number
        assert seen.output.startswith("Error: ") == bool(seen.error)


def test_the_core_needs_no_extra() -> None:
    check = "import sys, faultreel.episodes.policies; sys.exit('openenv' in sys.modules or 'fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
