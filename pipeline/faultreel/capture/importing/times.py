"""A moment as people type it."""

import re
from datetime import datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime

from faultreel.capture.kubernetes_events import time_ns
from faultreel.errors import BadInput

_DATE = r"(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)"
_CLOCK = r"(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?"
_ZONE = r"(?:Z|UTC|GMT)?([+-]\d\d(?::?\d\d)?)?(?: [A-Z]{3,5})?"
_ISO = re.compile(rf"{_DATE}(?:T|_|,? +){_CLOCK} *(?:{_ZONE})")
_MAIL = re.compile(r"(\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(:\d\d)? (GMT|UTC|[+-]\d{4})")


def parse_time(text: str) -> int:
    """Nanoseconds since 1970, from ISO 8601 (UTC unless it has an offset), an HTTP date, or Unix time in any unit."""
    plain = text.strip().upper()
    try:
        if unix := re.fullmatch(r"@?(\d{10}(?:\d{3}){0,3})(\.\d+)?", plain):
            return int(Decimal(unix[1] + (unix[2] or "")).scaleb(19 - len(unix[1])))
        if iso := _ISO.fullmatch(plain):
            year, month, day, hour, minute, second, fraction, offset = iso.groups("")
            # A zone's name, such as IST, can mean several offsets.
            if offset or not re.search(r" (?!UTC$|GMT$)[A-Z]{3,5}$", plain):
                moment = datetime.fromisoformat(f"{year}-{month}-{day}T{hour:0>2}:{minute}:{second:0>2}{offset}")
                return time_ns(moment) + int(fraction[:9].ljust(9, "0"))
        if _MAIL.fullmatch(plain):
            return time_ns(parsedate_to_datetime(plain))
    except ValueError:
        pass
    raise BadInput(
        f"{text!r} is not a time, or could mean more than one. "
        "Write it as 2025-03-14T09:26:53Z, with an offset such as +01:00 in place of Z, or as Unix time."
    )
