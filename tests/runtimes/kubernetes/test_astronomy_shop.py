"""All of the Astronomy Shop target that can be checked without its images."""

import json
import re
import shutil
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jsonschema
import pytest
import urllib3
import yaml

from faultreel.capture.spool import Spool
from faultreel.errors import BadInput
from faultreel.git import git
from faultreel.injectors.base import injector_for
from faultreel.load.generator import LoadGenerator
from faultreel.paths import BUNDLED
from faultreel.spec.actions import Flag
from faultreel.spec.loading import load_spec, scenario_files
from faultreel.spec.patches import Patch, read_patch
from faultreel.spec.resolving import resolve
from faultreel.spec.target import load_target

UPSTREAM = BUNDLED.parent / "shared" / "data" / "astronomy-shop"
TARGET = load_target("astronomy-shop")
SCENARIOS = [load_spec(name).scenario for name in scenario_files() if name.startswith("astronomy-")]
FLAG_FAULTS = [fault for scenario in SCENARIOS for fault in scenario.faults if isinstance(fault, Flag)]
INNOCENTS = [read_patch(path) for path in sorted((TARGET.folder / str(TARGET.innocents)).glob("*.patch"))]


def upstream(name: str) -> Any:
    if not (UPSTREAM / name).exists():
        pytest.skip(f"{UPSTREAM} is absent")
    return json.loads((UPSTREAM / name).read_text())


def test_there_are_scenarios_of_each_sort() -> None:
    assert len(SCENARIOS) >= 8
    assert {fault.kind for scenario in SCENARIOS for fault in scenario.faults} >= {
        "flag",
        "deploy",
        "link",
        "probe",
        "scale",
    }


@pytest.mark.parametrize("patches", [[], INNOCENTS, *(each.patches for each in SCENARIOS if each.patches)])
def test_the_values_fit_the_charts_schema_at_every_commit(tmp_path: Path, patches: list[Patch]) -> None:
    shutil.copy(TARGET.source_folder / "values.yaml", tmp_path)
    git(tmp_path, "init", "--quiet")
    for patch in patches:
        git(tmp_path, "apply", stdin=patch.diff)
    values = yaml.safe_load((tmp_path / "values.yaml").read_text())
    # What the schema requires comes from the chart's own values, which ours are merged into.
    errors = jsonschema.Draft7Validator(upstream("values.schema.json")).iter_errors(values)
    assert [error.message for error in errors if error.validator != "required"] == []


def test_the_locustfile_loads() -> None:
    load = LoadGenerator(TARGET.source_folder / TARGET.locustfile, list)
    load.wait_until_ready()
    load.stop()
    assert load.pace is None


class Flagd(ThreadingHTTPServer):
    """The editor's API and OFREP, over one flag file. Like the real editor, it answers a write before it makes it."""

    def __init__(self, flags: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", 0), FlagdHandler)
        self.flags = flags

    def variant(self, name: str, **context: str) -> str:
        if rule := self.flags[name].get("targeting", {}).get("if"):
            variable, value = rule[0]["=="]
            return str(rule[1] if context.get(variable["var"]) == value else rule[2])
        return str(self.flags[name]["defaultVariant"])


class FlagdHandler(BaseHTTPRequestHandler):
    server: Flagd

    def do_GET(self) -> None:
        assert self.path == "/4000/api/read"
        self.answer({"flags": self.server.flags})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/4000/api/write":
            threading.Timer(0.1, setattr, (self.server, "flags", body["data"]["flags"])).start()
            return self.answer({})
        name = self.path.removeprefix("/8016/ofrep/v1/evaluate/flags/")
        return self.answer({"key": name, "variant": self.server.variant(name, **body["context"])})

    def answer(self, value: Any) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_: Any) -> None:
        pass


@pytest.fixture
def flagd(tmp_path: Path) -> Iterator[tuple[Flagd, Any]]:
    with Flagd(upstream("demo.flagd.json")["flags"]) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def request(_entity: str, method: str, path: str, body: Any, port: int) -> Any:
            return urllib3.request(method, f"http://127.0.0.1:{server.server_port}/{port}{path}", json=body).json()

        yield (
            server,
            SimpleNamespace(request=request, installation=SimpleNamespace(target=TARGET, spool=Spool(tmp_path))),
        )
        server.shutdown()


@pytest.mark.parametrize("fault", FLAG_FAULTS, ids=lambda fault: fault.name)
def test_a_flag_fault_changes_one_flag_and_is_put_back(flagd: tuple[Flagd, Any], fault: Flag) -> None:
    server, runtime = flagd
    before, injector = server.flags, injector_for(fault, runtime)
    injector.inject()
    assert injector.in_effect()
    assert server.variant(fault.name, product_id="OLJCESPC7Z") == fault.value
    assert [name for name in before if before[name] != server.flags[name]] == [fault.name]
    injector.revert()
    assert not injector.in_effect()
    assert server.flags == before


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("paymentFailure", "55%", "has no variant '55%'"), ("paymentFailur", "50%", "did you mean 'paymentFailure'")],
)
def test_a_wrong_flag_or_variant_writes_nothing(flagd: tuple[Flagd, Any], name: str, value: str, message: str) -> None:
    server, runtime = flagd
    before = server.flags
    with pytest.raises(BadInput, match=message):
        injector_for(Flag(service="payment", name=name, value=value), runtime).inject()
    assert server.flags is before


def test_every_flag_name_is_a_giveaway() -> None:
    giveaways = re.compile("|".join(TARGET.scrub.giveaways), re.IGNORECASE)
    assert [name for name in upstream("demo.flagd.json")["flags"] if not giveaways.search(name)] == []


@pytest.mark.parametrize("name", ["astronomy-declined-charges", "astronomy-wrong-image"])
def test_neither_the_first_deploy_nor_a_second_one_points_at_the_origin(name: str) -> None:
    for scenario in (resolve(load_spec(name), seed, "kind") for seed in range(10)):
        deployed = [action.service for _, action in scenario.timeline if action.kind == "deploy"]
        first = min(scenario.changes, key=lambda change: change.at)
        assert first.at < -5 and first.service != scenario.expect.origin
        assert len(deployed) == len(set(deployed))
