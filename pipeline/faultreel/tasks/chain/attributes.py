"""Which attributes of a span or a log line are worth their bytes. The same rule holds for every row."""

import re
from collections.abc import Mapping
from functools import cache

from faultreel.tasks.layout import Record

_PLUMBING = re.compile(
    r"(net|network|server|http|url|rpc|grpc|thread|code|messaging|db|next|peer|otel|exception|process|telemetry)\."
    r"|(up|down)stream_|re(quest|sponse)_(size|flags)|user_agent|guid:|otel[A-Z]|(component|node_id|zone|error)$"
)
_TELLING = re.compile(r"resend_count|db\.(statement|query\.text)$")
_TELLING_ON_FAILURE = re.compile(r"status_code$|url\.path|http\.(url|target)|response_flags|exception\.(type|message)")
_STATUS_KEYS = ("http.status_code", "http.response.status_code")
_MOST = 6


def shown_attributes(attributes: Mapping[str, str], failed: bool, everything: bool) -> Record:
    """Status codes take BlastRadiusBench's key. Short of `everything`, a row keeps the few that its name can't tell."""
    shown: Record = {}
    for key, value in attributes.items():
        if not (everything or (value not in ("", "-") and len(shown) < _MOST and _is_telling(key, failed))):
            continue
        if key in _STATUS_KEYS and re.fullmatch(r"[0-9]{1,3}", value):
            shown[_STATUS_KEYS[0]] = int(value)
        else:
            shown[key] = value
    return shown


@cache
def _is_telling(key: str, failed: bool) -> bool:
    return bool(not _PLUMBING.match(key) or _TELLING.search(key) or (failed and _TELLING_ON_FAILURE.search(key)))
