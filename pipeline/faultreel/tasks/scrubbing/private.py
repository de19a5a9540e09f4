"""Secrets and personal data. Each value gets one placeholder, so that it can still be followed from row to row."""

import hashlib
import ipaddress
import re
from collections import Counter
from collections.abc import Collection, Iterable

_SECRET_WORDS = r"(?:passw(?:or)?d|pwd|passphrase|secret|token|(?:api|access|private|secret)[_.-]?key|signature|cvv)"
_ATTRIBUTE_KINDS = {
    "secret": rf"{_SECRET_WORDS}$|authorization|cookie|credential",
    "mail": r"e-?mail(?:[._-]?address)?$",
    "card": r"card[._-]?(?:number|no)$",
    "ip": r"client[._-](?:address|ip)$|forwarded|real[_-]ip",
    "person": r"(?:user|customer)[._-]?(?:full_?)?name$|enduser\.id$|phone|street",
}
# Where a pattern has a group, only the group is replaced.
_TEXT_KINDS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("secret", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)"),
        ("secret", r"://[^\s/:@]*:([^\s/]+)@"),
        ("secret", r"(?i)\b(?:bearer|basic)\s+((?=[\w+/.~-]*(?:[\d=]|(?-i:[a-z][A-Z])))[\w+/.~-]{8,}=*)"),
        ("secret", r"(?i)\b(?:cookie|authorization)[\"']?\s*[:=]\s*[\"']?(?!\w+ <|[\s\"'<])([^\n\"']+)"),
        ("secret", rf"(?i){_SECRET_WORDS}[\"']?\s*[:=]\s*[\"'](?!<)([^\"'\n]+)"),
        ("secret", rf"(?i){_SECRET_WORDS}\"?(?:=|: ?)(?![<={{])([^\s&;,\"')}}]+)"),
        ("secret", r"\beyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*"),
        ("secret", r"\b(?:A[KS]IA[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|AIza)[\w-]{16,})"),
        ("secret", r"\b[sr]k_(?:live|test)_\w{8,}"),
        ("mail", r"(?<![\w.+-])[\w.+-]+(?:@|%40)(?:[\w-]+\.)+[A-Za-z]{2,}\b"),
        ("card", r"(?<![\w.-])(?:[2-6]\d{12,18}|[2-6]\d{3}(?:[ -]\d{3,6}){2,3})(?![\w-])"),
        ("ip", r"(?i)(?<![\w:.])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?!\w|[:.]\w)"),
        ("ip", r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"),
    )
]
PLACEHOLDER = re.compile(rf"<({'|'.join(_ATTRIBUTE_KINDS)})-[0-9a-f]{{6}}>")


class Redactor:
    """`salt` keeps a placeholder from being matched against guesses. `public` values, such as entities, are kept."""

    def __init__(self, salt: str, public: Collection[str] = ()) -> None:
        self._salt = salt
        self._public = public

    def text(self, text: str) -> str:
        for kind, pattern in _TEXT_KINDS:
            for match in reversed(list(pattern.finditer(text))):
                start, end = match.span(pattern.groups)
                if self._is_private(kind, text[start:end]):
                    text = text[:start] + self.placeholder(kind, text[start:end]) + text[end:]
        return text

    def attribute(self, key: str, value: str) -> str:
        """A value is private for its looks, or because its key says so."""
        redacted = self.text(value)
        kind = next((kind for kind, keys in _ATTRIBUTE_KINDS.items() if re.search(keys, key, re.IGNORECASE)), None)
        if kind is None or not PLACEHOLDER.sub("", redacted).strip(' ,[]"'):
            return redacted
        return self.placeholder(kind, value)

    def placeholder(self, kind: str, value: str) -> str:
        plain = re.sub(r"[ -]", "", value) if kind == "card" else value.replace("%40", "@").lower()
        return f"<{kind}-{hashlib.sha256(f'{self._salt}{plain}'.encode()).hexdigest()[:6]}>"

    def _is_private(self, kind: str, value: str) -> bool:
        if kind == "card":
            return _passes_luhn(value)
        if kind == "ip":
            return value not in self._public and _is_remote_address(value)
        return True


def count_placeholders(texts: Iterable[str]) -> dict[str, int]:
    """How many distinct values of each kind were replaced."""
    distinct = {match[0]: match[1] for text in texts for match in PLACEHOLDER.finditer(text)}
    return dict(sorted(Counter(distinct.values()).items()))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return len(digits) >= 13 and (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_remote_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified)
