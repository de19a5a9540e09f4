"""A draft label as YAML for a person to read, with a seal that shows whether anyone has edited it."""

import hashlib
import re
import textwrap

import yaml

from faultreel.analysis.chain import Evidence
from faultreel.analysis.measurement import Measurement
from faultreel.recording.schemas import SECOND
from faultreel.spec.fields import Model
from faultreel.telemetry.alerts import Alert
from faultreel.templating import render

_WIDTH = 120
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)\Z)[a-z][\w.-]*", re.ASCII | re.IGNORECASE)


def render_draft(label: Model, measurement: Measurement, alert: Alert | None, onset_ns: int) -> str:
    chain = measurement.chain
    body = render(
        "label.yaml.j2",
        label=label,
        measurement=measurement,
        alert=alert,
        members={chain.origin, chain.trigger, *(each.entity for each in chain.victims)} if chain else set(),
        since=lambda time_ns: f"{(time_ns - onset_ns) / SECOND:.0f} s after the onset",
        quote=_quote,
        comment=_comment,
        evidence=_evidence,
    )
    return _seal(body) + body


def is_untouched_draft(text: str) -> bool:
    seal, _, body = text.partition("\n")
    return f"{seal}\n" == _seal(body)


def signed(text: str, status: str, by: str, digest: str) -> str:
    """The same text, comments and all, under a new status and author."""
    rest = re.sub(r"(?im)^(?:(?:status|by|accepted_as)[ \t]*:|# Draft \w+\.|---).*\n?", "", text)
    return f"status: {status}\nby: {_quote(by)}\naccepted_as: {digest}\n\n" + rest.lstrip("\n")


def _seal(body: str) -> str:
    return f"# Draft {hashlib.sha256(body.encode()).hexdigest()[:12]}. Once edited, it is never overwritten.\n"


def _quote(text: str | None) -> str:
    if text is None or _PLAIN.fullmatch(text):
        return text or "null"
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**30).strip()


def _comment(text: str, indent: int) -> str:
    """Names come from telemetry, so a line break in one must not end the comment."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    margin = " " * indent + "# "
    return textwrap.fill(
        printable, _WIDTH, initial_indent=margin, subsequent_indent=margin + "  ", break_on_hyphens=False
    )


def _evidence(evidence: Evidence, indent: int) -> str:
    lines = [evidence.summary + ("" if evidence.p_value is None else f" (p = {max(evidence.p_value, 1e-300):.0e})")]
    lines += [f"Traces: {' '.join(evidence.traces)}"] if evidence.traces else []
    return "\n".join(_comment(line, indent) for line in lines)
