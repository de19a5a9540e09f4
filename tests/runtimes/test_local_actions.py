"""A standby and a surge, on a small local shop."""

import time

import pytest

from faultreel.capture.spool import Spool
from faultreel.errors import BadInput
from faultreel.history.repository import Repository
from faultreel.injectors.base import injector_for
from faultreel.runtimes.base import Installation
from faultreel.runtimes.local.runtime import LocalRuntime
from faultreel.spec.actions import Promote, Surge
from faultreel.spec.target import load_target
from support.mini_shop import LOCUSTFILE, write_mini_shop
from support.running import eventually, in_effect, rows

pytestmark = pytest.mark.live

PAIR = ("postgres", "standby")


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    path = write_mini_shop(folder)
    (folder / "source/deploy/standby.yaml").write_text(
        "{kind: store, program: postgres, follows: postgres, uses: [postgres], options: {max_connections: 80}}"
    )
    (folder / "source/guests.py").write_text(LOCUSTFILE.replace('name="', 'name="guest '))
    target = load_target(str(path))
    repository = Repository.create(folder, target.source_folder, int(time.time()))
    LocalRuntime.prepare(target)
    started = LocalRuntime(Installation(target, repository, Spool(folder / "spool"), seed=2))
    try:
        started.start()
        yield started
    finally:
        started.stop()


def test_a_surge_sends_the_seeds_crowd_until_it_is_undone(runtime):
    surge = Surge(service="cart", rate=10, crowds={"guests": "guests.py", "regulars": "locustfile.py"})
    with in_effect(runtime, surge):
        assert eventually(lambda: len(rows(runtime, "requests")) >= 8)
    assert {(row["name"], row["ok"]) for row in rows(runtime, "requests")} == {
        ("guest view", True),
        ("guest add", True),
    }


def test_a_surge_without_its_locustfile_is_refused(runtime):
    injector = injector_for(Surge(service="cart", rate=1, crowds={"guests": "nobody.py"}), runtime)
    with pytest.raises(BadInput, match=r"no nobody\.py"):
        injector.inject()


def test_only_a_standby_can_be_promoted(runtime):
    with pytest.raises(BadInput, match="postgres is no standby"):
        injector_for(Promote(service="postgres"), runtime).inject()


def test_two_primaries_diverge_and_the_one_that_restarts_loses_its_writes(runtime):
    def write(server):
        runtime.sql(server, f"INSERT INTO counters VALUES ('{server}', 0)")

    def written():
        query = "SELECT string_agg(name, ' ' ORDER BY name) FROM counters WHERE value = 0"
        return [runtime.sql(server, query) for server in PAIR]

    assert written() == ["", ""]
    with in_effect(runtime, Promote(service="standby")):
        write("postgres")
        write("standby")
        assert written() == ["postgres", "standby"]
    assert eventually(lambda: written() == ["postgres", "postgres"])

    injector_for(Promote(service="standby"), runtime).inject()
    runtime.sql("postgres", "DELETE FROM counters")
    runtime.restart("postgres")
    assert written() == ["postgres", "postgres"]
    assert [runtime.sql(server, "SELECT pg_is_in_recovery()") for server in PAIR] == ["t", "f"]
