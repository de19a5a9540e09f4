"""What every runtime must do, seen through the injectors and the front door."""

import contextlib
import time

import pytest
import requests

from faultreel.capture.spool import Spool
from faultreel.history.repository import Repository
from faultreel.load.generator import LoadGenerator
from faultreel.runtimes.base import Installation
from faultreel.runtimes.registry import runtime_class
from faultreel.spec.actions import Config, Deploy, Flag, Kill, Limit, Link, Pause, Scale
from faultreel.spec.patches import read_patch
from faultreel.spec.scenario import Load
from faultreel.spec.target import load_target
from support.mini_shop import ENTITIES, write_mini_shop
from support.running import eventually, in_effect, rows

RUNTIMES = [pytest.param("local", marks=pytest.mark.live), pytest.param("kind", marks=pytest.mark.cluster)]


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    target = load_target(str(write_mini_shop(folder)))
    repository = Repository.create(folder, target.source_folder, int(time.time()))
    installation = Installation(target, repository, Spool(folder / "spool"), links=frozenset({("cart", "valkey-cart")}))
    runtime_class(request.param).prepare(target)
    started = runtime_class(request.param)(installation)
    try:
        started.start()
        yield started
    finally:
        started.stop()


def view_cart(runtime, timeout=5):
    """The status of one request, or None if it got no answer."""
    with contextlib.suppress(requests.RequestException), requests.Session() as session:
        session.trust_env = False
        return session.get(f"{runtime.front_door}/cart?userId=u", timeout=timeout).status_code
    return None


@contextlib.contextmanager
def injected(runtime, action, commit=""):
    with in_effect(runtime, action, commit):
        yield
    assert eventually(lambda: view_cart(runtime) == 200)


def test_every_entity_starts_on_the_base_commit(runtime):
    for entity in ENTITIES:
        assert [(each.ready, each.version) for each in runtime.instances(entity)] == [
            (True, runtime.installation.repository.base)
        ]
    assert view_cart(runtime) == 200


def test_a_deploy_and_its_rollback_drop_no_request(runtime):
    repository, source = runtime.installation.repository, runtime.installation.target.source_folder
    patch = read_patch(source.parent / "change.patch")
    commit = repository.commit(repository.base, patch, int(time.time()))
    seen = []
    load = LoadGenerator(source / "locustfile.py", seen.extend)
    try:
        load.wait_until_ready()
        load.begin(runtime.front_door, Load(rate=60), seconds=120, seed=1)
        assert eventually(lambda: seen)
        with injected(runtime, Deploy(service="cart", patch=patch), commit):
            assert [each.version for each in runtime.instances("cart")] == [commit]
    finally:
        load.stop()
    assert len(seen) > 100
    assert [request for request in seen if not request["ok"]] == []
    assert [row["kind"] for row in rows(runtime, "changes") if row.get("commit")] == ["deploy", "rollback"]
    # The service itself reports the commit, as service.version.
    spool = runtime.installation.spool
    assert eventually(
        lambda: any(commit.encode() in batch for signal, batch, _ in spool.batches() if signal == "traces")
    )


def test_a_config_change_reaches_the_process(runtime):
    with injected(runtime, Config(service="cart", env={"MAX_IN_FLIGHT": "0"})):
        assert view_cart(runtime) == 503


def test_a_flag_is_set_and_put_back(runtime):
    with injected(runtime, Flag(service="cart", name="bulk-quantity", value=3)):
        assert runtime.request("config", "GET", "/flags/bulk-quantity") == {"value": 3}
    assert runtime.request("config", "GET", "/flags/bulk-quantity") == {"value": 10}
    assert runtime.request("config", "GET", "/flags/no-such-flag") is None


def test_a_killed_service_is_down_and_then_restarted(runtime):
    with injected(runtime, Kill(service="cart")):
        pass
    assert runtime.instances("cart")[0].restarts >= 1


def test_a_paused_service_answers_nothing(runtime):
    with injected(runtime, Pause(service="cart")):
        assert view_cart(runtime, timeout=1) is None


def test_a_link_is_delayed_and_cut(runtime):
    with injected(runtime, Link(caller="cart", service="valkey-cart", delay=0.2)):
        began = time.monotonic()
        view_cart(runtime)
        assert time.monotonic() - began >= 0.2
    with injected(runtime, Link(caller="cart", service="valkey-cart", cut=True)):
        assert view_cart(runtime) >= 500


def test_scaling_changes_the_number_of_instances(runtime):
    with injected(runtime, Scale(service="cart", replicas=2)):
        assert [each.ready for each in runtime.instances("cart")] == [True, True]


def test_usage_is_measured_by_instance_and_restarts_by_entity(runtime):
    def measured(name):
        figures = rows(runtime, "metrics")
        return {row["instance"] for row in figures if (row["entity"], row["name"]) == ("cart", name)}

    with injected(runtime, Scale(service="cart", replicas=2)):
        assert eventually(lambda: measured("memory.usage") >= {each.name for each in runtime.instances("cart")})
    assert measured("restarts") == {""}


def test_a_cpu_limit_throttles(runtime):
    def is_throttled():
        for _ in range(20):
            view_cart(runtime)
        figures = rows(runtime, "metrics")
        return any(row["value"] > 0 for row in figures if (row["entity"], row["name"]) == ("cart", "cpu.throttled"))

    with injected(runtime, Limit(service="cart", cpu=0.02 if runtime.name == "local" else 0.2)):
        assert eventually(is_throttled)


def test_a_memory_limit_kills(runtime):
    with injected(runtime, Limit(service="cart", memory="16Mi")):
        assert eventually(lambda: {"MemoryLimitExceeded", "OOMKilled"} & {e["reason"] for e in rows(runtime, "events")})


def test_every_entity_is_measured(runtime):
    def measured():
        return {row["entity"] for row in rows(runtime, "metrics") if row["name"] == "memory.usage"}

    assert eventually(lambda: measured() >= set(ENTITIES))
    assert {row["name"] for row in rows(runtime, "entities")} >= set(ENTITIES)
