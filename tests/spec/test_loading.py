import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.errors import BadInput
from faultreel.history.plan import History
from faultreel.paths import BUNDLED
from faultreel.spec.fields import parse_duration, parse_size
from faultreel.spec.loading import load_spec, scenario_files
from faultreel.spec.needs import require_runtime
from faultreel.spec.scenario import json_schema
from support.mini_shop import PATCH, write_mini_shop

GOOD = """\
target: target.yaml
phases: {incident: 2m}
faults:
  - {kind: deploy, service: cart, patch: change.patch, at: 5s}
expect:
  origin: config
  edges: [config -> cart]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_mini_shop(tmp_path_factory.mktemp("spec")).parent


def load(folder, text, **options):
    (folder / "mine.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_spec(str(folder / "mine.yaml"), **options)


def refusal(folder, text, **options):
    with pytest.raises(BadInput) as caught:
        load(folder, text, **options)
    return str(caught.value)


def test_every_problem_is_reported_with_its_line_and_a_suggestion(folder):
    (folder / "stale.patch").write_text(PATCH.replace("-CART_TTL_SECONDS = 3600", "-CART_TTL_SECONDS = 1"))
    lines = refusal(
        folder,
        """\
target: target.yaml
descripton: typo
faults:
  - kind: deploy
    service: carts
    patch: stale.patch
  - {kind: paws, service: cart}
  - {kind: pause, service: cart, at: 9m, fore: 3s}
load: {rate: 5, weights: {veiw: 1}}
load: {rate: 6, weights: {veiw: 1}}
""",
    ).splitlines()[1:]
    expected = [
        ("line 2:", "did you mean 'description'?"),
        ("line 5:", "did you mean 'cart'?"),
        ("line 6:", "does not apply"),
        ("line 7:", "did you mean 'pause'?"),
        ("line 8:", "outside the run"),
        ("line 8:", "did you mean 'for'?"),
        ("line 10:", "did you mean 'view'?"),
        ("line 10:", "given twice"),
    ]
    assert len(lines) == len(expected)
    for line, (place, words) in zip(lines, expected, strict=True):
        assert place in line and words in line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD.replace("at: 5s", "at: -5s"), "before the onset"),
        (GOOD.replace("2m", "soon"), "not a duration"),
        (GOOD.replace("change.patch", "lost.patch"), "cannot read"),
        (GOOD.replace("config -> cart", "config"), "'cause -> effect'"),
        (GOOD.replace("target.yaml", "shopp"), "did you mean 'shop'?"),
        (GOOD + "commits: [change.patch]\n", "two patches conflict"),
        ("target: target.yaml\nchanges: [{kind: flag, name: bulk-quantty, value: 1}]", "'bulk-quantity'"),
        (GOOD + "noise: [{kind: pause, service: cart, for: 5}, {kind: pause, service: cart, at: 2}]", "overlaps"),
        ("a: [1", "not valid YAML"),
        ("", "keys with values"),
        ("a: " + "[" * 200 + "]" * 200, "nests deeper"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "expands past"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "expands past"),
        ("#" * 2_000_000, "larger than"),
        (GOOD.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "bytes",
)
def test_a_bad_spec_is_refused_with_its_cause(folder, text, words):
    assert words in refusal(folder, text)


def test_a_file_as_people_save_it_reads_as_a_clean_one(folder):
    (folder / "windows").mkdir()
    (folder / "windows/Change.patch").write_bytes(PATCH.replace("\n", "\r\n").encode("utf-8-sig"))
    typed = GOOD.replace("kind: deploy", "Kind: Deploy").replace("cart", "Cart").replace("2m", "120")
    typed = typed.replace("change.patch", "windows/Change.patch").replace("\n", "\r\n") + "noise:\r\n"
    assert load(folder, typed.encode("utf-8-sig")).scenario == load(folder, GOOD).scenario


def test_times_are_checked_against_the_runtime_that_will_run_it(folder):
    late = "target: target.yaml\nfaults: [{kind: pause, service: cart, at: 60s}]"
    assert load(folder, late, runtime="kind").scenario.faults[0].at == 60
    assert "outside the run" in refusal(folder, late)


def test_a_need_that_the_runtime_lacks_names_the_one_that_has_it(folder):
    spec = load(folder, "target: target.yaml\nfaults: [{kind: delete-pod, service: cart}]")
    with pytest.raises(BadInput, match="use --runtime kind"):
        require_runtime("mine", spec.needs, "local")


@pytest.mark.parametrize("name", scenario_files())
def test_bundled_scenarios_are_valid_and_follow_the_schema(name):
    assert load_spec(name).scenario.name == name
    jsonschema.validate(yaml.safe_load(scenario_files()[name].read_text()), json_schema())


def test_the_published_schema_is_current():
    published = json.loads((BUNDLED / "docs/scenario.schema.json").read_text())
    assert published == json_schema(), "run: faultreel check --schema > docs/scenario.schema.json"


@settings(derandomize=True, max_examples=50)
@given(st.integers(0, 999), st.integers(0, 59))
def test_durations_and_sizes_add_up(minutes, seconds):
    total = minutes * 60 + seconds
    assert parse_duration(f"{minutes}m{seconds}s") == parse_duration(f"{total}") == total
    assert parse_duration(f"-{minutes} Minutes {seconds} sec") == -total
    assert parse_duration(f"{seconds}ms") == pytest.approx(seconds / 1000)
    assert (parse_size(f"{minutes}Mi"), parse_size(f"{minutes} kb")) == (minutes * 2**20, minutes * 1000)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(GOOD)), st.integers(0, 12), st.text(":-[]{},&*!|>'\"#\n\t \0aé0", max_size=4))
def test_any_damage_gives_a_spec_or_a_message(folder, start, length, noise):
    try:
        spec = load(folder, GOOD[:start] + noise + GOOD[start + length :], apply_patches=False)
    except BadInput as error:
        assert "mine.yaml" in str(error)
    else:
        assert spec.scenario.name == "mine"


def test_a_number_that_is_wanted_as_text_keeps_its_digits(folder):
    actions = "[{kind: config, service: cart, env: {V: 1.10}}, {kind: flag, name: bulk-quantity, value: 0.50}]"
    scenario = load(folder, f"target: target.yaml\nfaults: {actions}").scenario
    config, flag = scenario.model_copy(deep=True).model_dump(mode="json")["faults"]
    assert (config["env"], flag["value"]) == ({"V": "1.10"}, 0.5)


def test_what_could_never_take_effect_is_refused(folder):
    problems = refusal(
        folder,
        """\
target: target.yaml
faults: [{kind: link, caller: config, service: cart, cut: true}]
alerts: [{name: Errors, entity: cart, signal: error_rate, above: 5}]
""",
    )
    assert "line 2: faults.0.service: config does not connect to cart" in problems
    assert "line 3: alerts.0.above: an error rate never passes 1" in problems


def test_a_misspelt_front_door_is_refused(folder):
    (folder / "typo.yaml").write_text((folder / "target.yaml").read_text().replace("{entity: cart}", "{entity: crat}"))
    assert "did you mean 'cart'?" in refusal(folder, "target: typo.yaml")


SETUP = """From: team-platform
Subject: Add a mirror

diff --git a/deploy/mirror.yaml b/deploy/mirror.yaml
new file mode 100644
--- /dev/null
+++ b/deploy/mirror.yaml
@@ -0,0 +1 @@
+module: services.currency
"""


def test_setup_adds_an_entity_to_the_first_commit(tmp_path):
    (tmp_path / "mirror.patch").write_text(SETUP)
    (tmp_path / "mirrored.yaml").write_text("setup: [mirror.patch]\nfaults: [{kind: kill, service: mirror}]\n")
    spec = load_spec(str(tmp_path / "mirrored.yaml"))
    history = History(tmp_path, spec.target, spec.scenario, 0)
    assert (history.repository.checkout(history.repository.base) / "deploy/mirror.yaml").is_file()
    assert history.commit_rows(history.incident) == []


def test_setup_that_does_not_apply_is_refused(tmp_path):
    (tmp_path / "cart.patch").write_text(SETUP.replace("mirror.yaml", "cart.yaml"))
    (tmp_path / "twice.yaml").write_text("setup: [cart.patch]\n")
    with pytest.raises(BadInput, match=r"setup.*do not apply"):
        load_spec(str(tmp_path / "twice.yaml"))
