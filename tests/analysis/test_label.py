import pytest

from faultreel.analysis.label import accept_label, current_label, differences, refresh_label
from faultreel.analysis.measurement import measure, save_measurement
from faultreel.datasets.thinning import thin
from faultreel.errors import BadInput, Refused
from faultreel.recording.manifest import Manifest
from faultreel.recording.packing import pack
from faultreel.recording.store import Recording, write_manifest
from support.model_system import Work, model_run
from support.stored import stored

CULPRIT = "c0ffee" + "1" * 34


def record(folder, leaf="leaf", operation="handle"):
    def trace(sick, rng):
        return Work("web", calls=[Work("ads"), Work("api", name=operation, calls=[Work(leaf, 300 if sick else 3)])])

    runs = {"incident": model_run(folder / "incident", trace).info}
    write_manifest(folder, Manifest(scenario="x", injected_at=[leaf], culprit=CULPRIT, runs=runs))
    recording = Recording.open(folder)
    refresh_label(recording, ["slow query"])
    return recording


@pytest.fixture
def recording(tmp_path):
    return record(tmp_path / "run")


def edit(recording, old, new):
    path = recording.folder / "label.yaml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path


def test_the_draft_reads_back_as_measured_with_evidence_beside_each_claim(recording):
    label, chain = current_label(recording), measure(recording).chain
    assert (label.status, label.chain, label.culprit, label.keywords) == ("derived", chain, CULPRIT, ["slow query"])
    text = (recording.folder / "label.yaml").read_text()
    assert all(edge.evidence.traces[0] in text for edge in chain.edges)


@pytest.mark.parametrize("name", ["null", "123", 'a: "b" #c', "two\nlines", "ünï\u2028code", "{{ x }}"])
def test_names_from_telemetry_stay_text(tmp_path, name):
    recording = record(tmp_path, leaf=name, operation=f"{name}\nstatus: hand-labelled")
    label = current_label(recording)
    assert (label.chain.origin, label.status) == (name, "derived")


def test_an_untouched_draft_is_renewed_and_an_edited_one_never(recording):
    assert refresh_label(recording, ["new"]).keywords == ["new"]
    path = edit(recording, "required: true", "required: false  # too faint")
    edited = path.read_bytes()
    assert not any(edge.required for edge in refresh_label(recording, ["newer"]).chain.edges)
    assert path.read_bytes() == edited


def test_a_label_as_people_save_it_means_the_same(recording):
    before = current_label(recording)
    edit(recording, CULPRIT, CULPRIT[:7].upper())
    path = edit(recording, "origin: leaf", "Origin: LEAF")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert current_label(recording) == before
    assert accept_label(recording, "Ana", person=True).chain == before.chain


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("effect: web", "effect: wbe", r"line \d+: .*did you mean 'web'"),
        ("cause: leaf\n      effect: api", "cause: api\n      effect: leaf", "edges go from cause to effect"),
        ("cause: api", "cause: ads", "no edges lead from leaf to ads -> web"),
        (CULPRIT, "abc1234", "not one commit of this recording"),
        ("status: derived", "status: hand-labelled", "must say who made it"),
        ("keywords:", "keyword:", "did you mean 'keywords'"),
    ],
)
def test_a_wrong_edit_gets_one_message(recording, old, new, message):
    edit(recording, old, new)
    with pytest.raises(BadInput, match=message):
        current_label(recording)


def test_accepting_records_who_and_keeps_their_comments(recording):
    path = edit(recording, "origin: leaf", "origin: leaf  # I checked")
    assert accept_label(recording, "some-model", person=False).status == "model-labelled"
    label = accept_label(recording, "Ana: SRE", person=True)
    assert (label.status, label.by) == ("hand-labelled", "Ana: SRE")
    assert "# I checked" in path.read_text()
    with pytest.raises(Refused, match="hand-labelled by Ana"):
        accept_label(recording, "some-model", person=False)


def test_an_acceptance_outlives_a_comment_but_not_a_change_of_claims(recording):
    accept_label(recording, "Ana", person=True)
    edit(recording, "origin: leaf", "origin: LEAF  # I checked")
    assert current_label(recording).by == "Ana"
    edit(recording, "required: true", "required: false")
    label = current_label(recording)
    assert (label.status, label.by) == ("derived", "") and "not as Ana accepted it" in label.lapsed


def test_a_status_typed_into_the_file_is_no_acceptance(recording):
    edit(recording, 'status: derived\nby: ""', "status: hand-labelled\nby: Ana")
    assert not current_label(recording).accepted


def test_only_a_person_with_a_reason_overrules_the_measurement(recording):
    edit(recording, "effect: web", "effect: ads")
    assert differences(recording, current_label(recording)) == [
        "the label requires api -> ads, which was not measured",
        "api -> web was measured as required, but the label lacks it",
    ]
    with pytest.raises(Refused, match="say why under `overrule`"):
        accept_label(recording, "Ana", person=True)
    edit(recording, 'overrule: ""', "overrule: seen in the postmortem")
    with pytest.raises(Refused, match="have a person accept it"):
        accept_label(recording, "some-model", person=False)
    assert accept_label(recording, "Ana", person=True).overrules


def test_a_thinned_copy_is_measured_again_to_the_same_chain(recording, tmp_path):
    whole = save_measurement(recording)
    thinned = pack(thin(recording, tmp_path / "thin", 0.01))
    (thinned.folder / "measurement.json").write_text("never read")
    assert thinned.incident.count("spans") < recording.incident.count("spans") / 50
    assert measure(thinned) == whole


def test_a_damaged_measurement_of_format_1_is_one_message(tmp_path):
    recording = stored("pool-shrink", tmp_path)
    (recording.folder / "measurement.json").write_text('{"chain": 1}')
    with pytest.raises(BadInput, match=r"measurement\.json is damaged"):
        measure(recording)
