"""What must never reach an agent."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.capture.importing.importer import import_files
from faultreel.errors import Refused
from faultreel.recording.store import Recording
from faultreel.redaction.host import distinct_names, without_host
from faultreel.redaction.private import PLACEHOLDER, Redactor
from faultreel.redaction.renaming import Renaming
from faultreel.redaction.scrubber import Disguise
from faultreel.tasks.layout import Files
from faultreel.tasks.leaks import find_leaks
from faultreel.tasks.render import render_task
from faultreel.tasks.window import stamp
from support import otlp
from support.default_task import build_workdir
from support.simulated_incident import LABEL, ONSET, REVERT, SERVICES, simulate

CAPTURES = Path(__file__).resolve().parents[3] / "shared/data/otlp"


def logged(*bodies: str) -> dict[str, list[dict[str, object]]]:
    return {"logs": [{"time_ns": ONSET, "service": "web", "severity": "ERROR", "body": body} for body in bodies]}


def all_text(files: Files) -> str:
    return b"\n".join(files.values()).decode()


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("connect postgres://app:hun@ter2@db/shop failed", "ter2"),
        ("Authorization: Bearer abcDEFghi.jkl", "abcDEFghi"),
        ("GET /login?api_key=s3cr3tvalue&page=2", "s3cr3tvalue"),
        ('{"password": "two words"}', "words"),
        ('{"creditCardCvv":239}', ":239"),
        ("Cookie: sid=abc; theme=dark", "sid=abc"),
        ("got eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln", "eyJzdWIiOiIx"),
        ("sent to jane.doe@example.com.", "jane"),
        ("/signup?to=jane%40example.com", "jane"),
        ("charged 4111 1111 1111 1111 twice", "1111"),
        ("charged 4111-1111-1111-1111", "1111"),
        ("from 203.0.113.9:5511", "203.0"),
        ("from [2001:db8::7]:443", "db8"),
        ("ip:2001:db8::7", "db8"),
        ("for%3D203.0.113.9 client_203.0.113.9 203.0.113.9.51234", "113"),
        ("card_4111111111111111 4111+1111+1111+1111", "1111"),
        ("o'brien%2Bshop%40example.com", "brien"),
        ("ssn 123-45-6789", "45-67"),
        ("pay DE89 3704 0044 0532 0130 00", "3704"),
        ("call +1 415 555 2671", "2671"),
    ],
)
def test_private_values_are_replaced(text: str, private: str) -> None:
    redacted = Redactor("salt").text(text)
    assert private not in redacted and PLACEHOLDER.search(redacted)


@pytest.mark.parametrize(
    "text",
    [
        "aws_secret_access_key = @@",
        "DB_PASS=@@ SECRET_KEY_BASE=@@ password=ab,@@ AccountKey=@@==;",
        "mysql -uroot -p@@; psql --password @@; curl -u admin:@@",
        "ALTER USER a PASSWORD '@@'; CREATE USER b IDENTIFIED BY '@@'",
        "AUTH default @@",
        "/x;jsessionid=@@?sig=@@&key=@@&next=%2Fa%3Ftoken%3D@@",
        "amqp://u:pa/ss@@@mq postgres://me@corp:@@@db/x root:@@@tcp(db:3306)/shop",
        "https://hooks.slack.com/services/T0/B0/@@",
        r'{"body": "{\"password\":\"@@\"}", "phone": "@@", "tokens": {"token": ["@@"]}}',
        "<password>@@</password> :secret => '@@' {'pwd': b'@@'}",
        '+password := "it\'s @@"\n+- name: DB_PASSWORD\n+  value: @@',
        "Bearer%20@@ npm_@@@@ $2b$12$@@@@",
        "Co-authored-by: Jo @@ <jo@example.com>",
    ],
)
def test_a_secret_is_found_however_it_is_written(text: str) -> None:
    secret = "Zq9hunter2Xk"
    assert secret not in Redactor("salt").text(text.replace("@@", secret))


@pytest.mark.parametrize(
    "text",
    [
        "+@service.every(3600)",
        'connect(password=os.environ["STORE_PASSWORD"], session_id=self.session_id)',
        "failed to refresh token: connection refused",
        "invalid token: expired",
        "http://cart:8080/users/@me by Chrome/120.0.0.0",
        "at 12:30:45.123 on 127.0.0.1:8080",
        "order 4111111111111112 at 1800000000000000000",
        "token = await fetch_token(user)",
        "basic validation failed in Currency::Convert",
        "GET /api/products/OLJCESPC7Z of http://shop/home/page/",
    ],
)
def test_ordinary_text_is_kept(text: str) -> None:
    assert without_host(Redactor("salt").text(text)) == text


@settings(derandomize=True, max_examples=60)
@given(st.from_regex(r"[a-z][a-z0-9._]{2,9}@[a-z]{3,8}\.[a-z]{2,3}", fullmatch=True), st.sampled_from(" ,(\"'=<\n"))
def test_one_value_has_one_placeholder_everywhere(address: str, before: str) -> None:
    redactor = Redactor("salt")
    placeholder = redactor.attribute("user.email", address)
    assert redactor.text(f"to{before}{address} now") == f"to{before}{placeholder} now"
    assert placeholder != Redactor("other").text(address)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('File "/home/ann/x/.venv/lib/python3.11/site-packages/aiohttp/web.py"', 'File "aiohttp/web.py"'),
        ("/tmp/faultreel-x1/checkouts/ab12/services/cart.py:3", "services/cart.py:3"),
        ("open /Users/ann/notes.txt", "open ~/notes.txt"),
        (r"C:\Users\ann\app\main.py", ".../main.py"),
        ("assigned faultreel-7f/cart", "assigned prod-7f/cart"),
    ],
)
def test_host_paths_keep_only_their_end(text: str, left: str) -> None:
    assert without_host(text) == left


def test_a_task_counts_what_it_replaced_unless_told_to_keep_it(tmp_path: Path) -> None:
    attributes = {"buyer": "jane@example.com", "session.token": "opaque"}
    recording = simulate(tmp_path, logged("no mail for jane@example.com", "no mail for joe9@example.com"), attributes)

    task = render_task(recording, LABEL, 60_000)
    assert not re.search("jane|joe9|opaque", all_text(task.files))
    assert task.metadata["replaced"] == {"mail": 2, "secret": 1}
    assert "jane@example.com" in all_text(render_task(recording, LABEL, 60_000, Disguise(redact=False)).files)


def test_a_service_whose_name_is_a_secret_key_keeps_its_port() -> None:
    assert Redactor("salt", {"auth"}).text("http://auth:8080") == "http://auth:8080"


def test_a_deploy_that_names_no_commit_shows_its_whole_version(tmp_path: Path) -> None:
    deploy = {"time_ns": ONSET, "kind": "deploy", "entity": "web", "old": "v2.14.9", "new": "v2.14.10"}
    deploys = build_workdir(simulate(tmp_path, {"changes": [deploy]}), 60_000)["context/deploys.json"]
    assert b'"commit_sha":null,"version":"v2.14.10"' in deploys


@pytest.mark.parametrize("budget", [20_000, 200_000])
def test_a_rotated_secret_is_hidden_with_or_without_the_diffs_context(tmp_path: Path, budget: int) -> None:
    diff = f" - name: DB_PASSWORD\n-  value: hunterOld\n+  value: hunterNew\n+{'hunter2X' * 8}\n" + " unchanged\n" * 900
    commit = {"sha": "ab" * 20, "time_ns": ONSET, "message": "Rotate", "files": ["env.yaml"], "diff": diff}
    commits = build_workdir(simulate(tmp_path, {"commits": [commit]}), budget)["context/commits.json"].decode()
    assert commits.count("value: <secret-") == 2 and "hunter" not in commits
    assert ("unchanged" in commits) == (budget == 200_000)


def test_flag_names_are_learned_from_the_data(tmp_path: Path) -> None:
    rows = logged("slowBilling is on")
    rows["changes"] = [{"time_ns": ONSET, "kind": "flag", "entity": "billing", "key": "slowBilling", "new": "true"}]
    recording = simulate(tmp_path, rows, {"feature_flag.key": "slowBilling", "note": "see SLOWBILLING"})

    text = all_text(build_workdir(recording, None))
    assert not re.search("slowbilling|feature_flag", text, re.IGNORECASE)
    assert '"flag":"banner"' in text


def test_the_targets_rules_apply(tmp_path: Path) -> None:
    scrub = {
        "entities": ["search"],
        "spans": ["GET /search"],
        "logs": ["^served"],
        "rewrites": [{"pattern": "a connection", "to": "a slot"}],
        "giveaways": ["waited"],
    }
    recording = simulate(tmp_path, target={"name": "mine", "front_door": {"entity": "web"}, "scrub": scrub})
    files = build_workdir(recording, 60_000)

    assert not re.search("search|served order|a connection", all_text(files))
    assert "for a slot" in all_text(files)
    assert {leak.split()[0] for leak in find_leaks(recording, files)} == {"logs.ndjson", "patterns.json"}


@pytest.mark.parametrize(
    "capture", ["astronomy-oteltraces.zst", "demo-1.x-mixed-signals.jsonl", "demo-2.1.3-traces.jsonl"]
)
def test_no_flag_survives_from_a_real_capture(tmp_path: Path, capture: str) -> None:
    if not (CAPTURES / capture).exists():
        pytest.skip(f"{CAPTURES} is absent")
    recording = import_files([CAPTURES / capture], tmp_path / "recording")
    files = build_workdir(recording, 1_000_000)

    assert len(json.loads(files["traces.json"])["traces"]) > 3
    assert not re.findall("(?i)feature.?flag|flagd|flagservice|ofrep|(?:Catalog|Cache)Failure|Flood", all_text(files))
    assert find_leaks(recording, files) == []


def test_an_import_of_logs_alone_still_renders(tmp_path: Path) -> None:
    record = {"timeUnixNano": str(ONSET), "body": {"stringValue": "login by jane@example.com"}}
    source = {"attributes": [{"key": "service.name", "value": {"stringValue": "auth"}}]}
    logs = tmp_path / "logs.json"
    logs.write_text(json.dumps({"resourceLogs": [{"resource": source, "scopeLogs": [{"logRecords": [record]}]}]}))

    files = build_workdir(import_files([logs], tmp_path / "recording"))
    assert json.loads(files["patterns.json"])["patterns"][0]["signature"] == "login by <mail>"


@pytest.mark.parametrize("planted", ["running POOL_SHRINK", "fault injection began", "the culprit is here"])
def test_a_planted_leak_refuses_the_task(tmp_path: Path, planted: str) -> None:
    with pytest.raises(Refused, match="would leak"):
        render_task(simulate(tmp_path, logged(planted)), LABEL, 30_000)


def test_an_import_that_speaks_of_fault_injection_is_reworded(tmp_path: Path) -> None:
    bodies = ["Fault injection is disabled", "no injected_errors", "using the default injector"]
    lines = [{"timeUnixNano": str(otlp.START + 9 * 10**9), "body": {"stringValue": body}} for body in bodies]
    tags = {"envoy.fault.injected": "false"}
    spans = [otlp.span(n + 1, "fault-injector", trace=n + 1, at=n / 5, tags=tags) for n in range(100)]
    recording = otlp.imported(tmp_path, otlp.traces(*spans), otlp.logs(*lines))
    files = build_workdir(recording, None)

    assert find_leaks(recording, files) == []
    shown = {json.loads(line)["msg"] for line in files["logs.ndjson"].splitlines()}
    assert shown == {"redacted is disabled", "no redacted", "using the default injector"}
    assert "redacted" in {entity["name"] for entity in json.loads(files["service_map.json"])["services"]}


def test_the_scan_covers_names_escapes_and_times(recording: Recording, files: Files) -> None:
    assert find_leaks(recording, files) == []
    assert "scenario's name" in find_leaks(recording, {"pool-shrink.txt": b""})[0]
    assert "path of the host" in find_leaks(recording, {"a": rb'"x\n/home/ann/y"'})[0]
    late = json.dumps({"timestamp": stamp(REVERT + 10**6)}).encode()
    assert "past the revert" in find_leaks(recording, {"events.json": late})[0]


def test_names_that_differ_only_in_case_stay_apart() -> None:
    assert list(distinct_names(["Cart", "cart", "cart-2", "web\x85"]).values()) == ["Cart", "cart-3", "cart-2", "web"]


def test_renaming_covers_every_spelling_and_only_whole_words() -> None:
    renaming = Renaming(["ad", "price-cache", "cart", "valkey-cart"], "seed")
    ad, price, cart, valkey = (renaming.names[name] for name in ("ad", "price-cache", "cart", "valkey-cart"))

    assert renaming.text("PRICE_CACHE_ADDR price_cache.py") == f"{price.upper()}_ADDR {price}.py"
    assert renaming.text("GetCart cartservice valkey-cart") == f"Get{cart.capitalize()} {cart}service {valkey}"
    assert renaming.text("ads: load 12ad34 address") == f"{ad}s: load 12ad34 address"


def test_a_renamed_task_has_no_old_name_in_any_file(recording: Recording) -> None:
    task = render_task(recording, LABEL, 60_000, Disguise(rename=True))
    data = {path: data for path, data in task.files.items() if not path.endswith(".py")}
    truth = json.loads(task.files["tests/ground_truth.json"])

    assert not re.search("|".join([*SERVICES, "ledger"]).replace("-", ".?"), all_text(data), re.IGNORECASE)
    assert f'"name":"{truth["origin_service"]}"' in task.files["environment/workdir/service_map.json"].decode()
