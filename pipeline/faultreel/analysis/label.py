"""The label: the chain that tasks are graded against, and who stands behind it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from faultreel.analysis.chain import Chain, disagreements
from faultreel.analysis.files import save
from faultreel.analysis.label_text import is_untouched_draft, render_draft, signed
from faultreel.analysis.measurement import measure
from faultreel.errors import BadInput, Refused
from faultreel.paths import is_shipped
from faultreel.recording.store import Recording
from faultreel.spec.fields import Lower, Model, plain_key, suggestion
from faultreel.spec.reading import Document, Problem, read_document, read_text
from faultreel.telemetry.alerts import paging_alert

LABEL = "label.yaml"
Status = Literal["derived", "model-labelled", "hand-labelled"]


class Label(Model):
    status: Annotated[Status, Lower] = "derived"
    by: str = ""
    chain: Chain | None = None  # None where there was no incident
    culprit: str | None = None
    keywords: list[str] = []
    overrule: str = ""  # a person's reason for differing from the measurement, or from `expect`
    accepted_as: str = Field("", exclude=True)  # the digest of the claims when they were accepted
    lapsed: str = Field("", exclude=True)  # why an acceptance no longer counts

    @model_validator(mode="after")
    def _names_its_author(self) -> Self:
        if self.accepted and not self.by:
            raise ValueError(f"a {self.status} label must say who made it: use `faultreel label --accept`")
        return self

    @property
    def accepted(self) -> bool:
        return self.status != "derived"

    @property
    def digest(self) -> str:
        """Of who stands behind what. Comments, layout and order are no part of it."""
        chain = self.chain
        edges = sorted((*edge.pair, edge.kind, edge.required) for edge in chain.edges) if chain else []
        claims = [chain and (chain.origin, chain.trigger), edges, self.culprit, sorted(self.keywords), self.overrule]
        return "sha256-" + hashlib.sha256(ascii([self.status, self.by, *claims]).encode()).hexdigest()[:12]

    @property
    def overrules(self) -> bool:
        return self.status == "hand-labelled" and bool(self.overrule.strip())


def current_label(recording: Recording) -> Label:
    """The recording's label, or a draft if it has none, with the measured evidence on each claim that has some."""
    if not (recording.folder / LABEL).exists():
        return _draft(recording, ())
    document = read_document(recording.folder / LABEL)
    document.problems += [*_respell_entities(document, measure(recording).entities), *_expand_sha(document, recording)]
    label, measured = document.validate(Label), measure(recording).chain
    # Format 1 kept no digest.
    if (
        label.accepted
        and (label.accepted_as or recording.manifest.format_version > 1)
        and label.accepted_as != label.digest
    ):
        lapsed = f"The label is not as {label.by} accepted it, so it counts as derived. Accept it again."
        label = label.model_copy(update={"status": "derived", "by": "", "lapsed": lapsed})
    if label.chain is None or measured is None:
        return label
    evidence = {edge.pair: edge.evidence for edge in measured.edges}
    edges = [edge.model_copy(update={"evidence": evidence.get(edge.pair)}) for edge in label.chain.edges]
    first_signal = measured.first_signal if measured.origin == label.chain.origin else None
    chain = label.chain.model_copy(update={"edges": edges, "first_signal": first_signal})
    return label.model_copy(update={"chain": chain})


def refresh_label(recording: Recording, keywords: Sequence[str] = ()) -> Label:
    """Write a new draft, unless there is a label that someone has edited or accepted. Return the current one."""
    path = recording.folder / LABEL
    if not path.exists() or is_untouched_draft(read_text(path)):
        draft, measurement = _draft(recording, keywords), measure(recording)
        onset = recording.incident.info.phases["incident"].start_ns
        save(path, render_draft(draft, measurement, paging_alert(recording), onset))
    return current_label(recording)


def differences(recording: Recording, label: Label) -> list[str]:
    return disagreements(measure(recording).chain, label.chain, "the label")


def accept_label(recording: Recording, name: str, *, person: bool) -> Label:
    """Record who stands behind the label as it is. Only a person may overrule the measurement, with a reason."""
    path, label = recording.folder / LABEL, current_label(recording)
    if not name.strip():
        raise BadInput("The name of who accepts the label is empty. Give one.")
    if is_shipped(path):
        raise BadInput(f"{recording.folder} came with Faultreel, and is never changed. Copy it, and label the copy.")
    if label.status == "hand-labelled" and not person:
        raise Refused(f"{path} is hand-labelled by {label.by}, and a model doesn't replace that. Leave it as it is.")
    if (found := differences(recording, label)) and not (person and label.overrule.strip()):
        fix = "say why under `overrule`" if person else "have a person accept it, with a reason under `overrule`"
        raise Refused(f"{path} differs from the measurement: {'; '.join(found)}. Correct it, or {fix}.")
    before = read_text(path)
    label = label.model_copy(update={"status": "hand-labelled" if person else "model-labelled", "by": name.strip()})
    save(path, signed(before, label.status, label.by, label.digest))
    try:
        return current_label(recording)
    except BadInput as error:
        save(path, before)
        raise BadInput(f"{path} can't be signed in its layout. Start a new line for each top-level key.") from error


def _draft(recording: Recording, keywords: Sequence[str]) -> Label:
    chain = measure(recording).chain
    if chain is None:
        return Label()
    return Label(chain=chain, culprit=recording.manifest.culprit, keywords=[*keywords] or [chain.origin])


def _respell_entities(document: Document, entities: list[str]) -> Iterator[Problem]:
    """Spell each entity as the recording does, whatever its letter case in the label."""
    chain = _entry(document.data, "chain")
    edges = _entry(chain, "edges")
    owners: list[tuple[tuple[str | int, ...], Any]] = [(("chain",), chain)]
    owners += [(("chain", "edges", index), edge) for index, edge in enumerate(edges if isinstance(edges, list) else [])]
    spelling = {entity.lower(): entity for entity in entities} | {entity: entity for entity in entities}
    for place, owner in owners:
        for key, name in owner.items() if isinstance(owner, dict) else ():
            if plain_key(key) not in ("origin", "trigger", "cause", "effect") or not isinstance(name, str | int):
                continue
            if known := spelling.get(str(name)) or spelling.get(str(name).strip().lower()):
                owner[key] = known
            else:
                yield document.problem((*place, key), f"nothing is called '{name}'; {suggestion(str(name), entities)}")


def _expand_sha(document: Document, recording: Recording) -> Iterator[Problem]:
    for key, sha in document.data.items():
        if plain_key(key) == "culprit" and sha:
            known = {*recording.incident.frame("commits", ["sha"])["sha"], recording.manifest.culprit or ""}
            matches = [full for full in known if full.startswith(str(sha).strip().lower())]
            if len(matches) == 1:
                document.data[key] = matches[0]
            else:
                yield document.problem((key,), f"'{sha}' is not one commit of this recording; give its sha, or null")


def _entry(mapping: Any, name: str) -> Any:
    entries = mapping.items() if isinstance(mapping, dict) else ()
    return next((value for key, value in entries if plain_key(key) == name), None)
