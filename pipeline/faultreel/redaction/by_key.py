"""Values that are private because of their key: in attributes, and in text such as JSON, logfmt, URLs and settings."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

_PASSWORD = r"passw(?:or)?d|pwd|pass_?phrase"
_HEADER = r"authorization|cookies?"
_SECRET = (
    rf"{_PASSWORD}|{_HEADER}|secret|token|signature|credentials?|cv[vc]|jwt|sess(?:ion)?_?id"
    r"|(?:api|access|private|secret|account|signing|encryption|license)_?key|(?:^|_)(?:pass|auth|sig|pin|otp)"
)
# Matched against a key's words, in lower case with underscores between them.
_KEYS = {
    "secret": rf"(?:{_SECRET})(?:_(?:value|hash|base|\d+))?$|header_.*cookie",
    "mail": r"e_?mail(?:_?address)?$",
    "card": r"card_?(?:number|no)$|credit_card$|(?:^|_)iban$",
    "ip": r"client_(?:address|ip)$|forwarded|real_ip",
    "person": r"(?:user|customer|first|last|full)_?name$|enduser_id$|phone(?:_?number)?$|street|(?:^|_)(?:ssn|dob)$"
    r"|birth_?(?:date|day)$|date_of_birth$|(?:shipping|billing|postal|home)_address$",
}
KINDS = tuple(_KEYS)
_KINDS_IN_TEXT = ("secret", "card", "person")  # the others have a shape

_KEY = re.compile(
    r"(?<![\w.-])(?P<key>[\w.-]++)(?:(?:\\*+[\"']\]?)?(?P<sign>(?:: str)? *+(?:=>|:=|=(?!=)|:(?!:)|%3[Dd])[ \t]*+)"
    r"|(?P<tag>>)|(?P<space> |\"?\n[-+ ]++value: ))"
)
_QUOTED = re.compile(r"\[?[bfr]?(?P<quote>\\*+[\"'])(?P<value>(?:\\.|.)*?)(?:(?P=quote)|$)", re.MULTILINE)
_BARE = re.compile(r"\[?(?P<value>(?:(?!%26|\\[\"n])[^\s&;\"')\]}])++)")
_LINE = re.compile(r"(?P<value>[^\n\"']+)")
_ELEMENT = re.compile(r"(?P<value>[^<\n]+)</")
_NO_VALUE = re.compile(
    r"(?i:null|nil|none|true|false|expired|invalid|missing)|str|[*?]+|\$?\{[A-Za-z_.]*|\$\d|%[sv]"
    r"|(?:self\.|[A-Za-z_.]+[([]).*|[A-Z]+_[A-Z_]+"  # source code
)


@lru_cache(maxsize=4096)
def kind_of_key(key: str) -> str | None:
    words = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key[-100:]).lower())
    if key == "user.id":
        return "person"
    return next((kind for kind, pattern in _KEYS.items() if re.search(pattern, words)), None)


def keyed_values(text: str, entities: Collection[str]) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each value whose key is a private one."""
    done = 0
    for key in _KEY.finditer(text):
        kind = kind_of_key(key["key"]) if key.start() >= done else None
        if kind and kind in _KINDS_IN_TEXT and (value := _value(text, key, entities)):
            done = value.start("value") + len(value["value"].rstrip(","))
            yield kind, value.start("value"), done


def _value(text: str, key: re.Match[str], entities: Collection[str]) -> re.Match[str] | None:
    name, sign = key["key"].lower(), key["sign"] or "="
    if key["tag"]:
        return _ELEMENT.match(text, key.end()) if text.endswith(("<", ":"), 0, key.start()) else None
    if key["space"] == " " and not name.startswith("--"):
        return None
    if quoted := _QUOTED.match(text, key.end()):
        return quoted
    if re.search(_HEADER, name) and sign != " = ":
        return _LINE.match(text, key.end())
    bare = _BARE.match(text, key.end())
    if not bare or _NO_VALUE.fullmatch(value := bare["value"].rstrip(",")):
        return None
    if sign.startswith(" "):  # in source code, most such values are expressions
        return bare if re.fullmatch(r"(?=.*\d).{6,}", value) else None
    if re.search(_PASSWORD, name):
        return bare
    is_prose = sign == ": " and re.match(r"[a-z]+:? [a-z]", text[key.end() : key.end() + 40])
    return None if is_prose or value.lower().endswith(name) or (":" in sign and name in entities) else bare
