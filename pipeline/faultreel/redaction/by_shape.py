"""Private values that can be told by their looks, or by the words around them."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote


@dataclass(frozen=True)
class Shape:
    """Where the pattern has a group, only the group is private."""

    kind: str
    pattern: str
    check: Callable[[str], bool] = bool

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        for match in self.compiled.finditer(text):
            if self.check(match[match.lastindex or 0]):
                yield self.kind, *match.span(match.lastindex or 0)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(unquote(number)) if digit.isdecimal()]
    return len(digits) >= 13 and (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_iban(text: str) -> bool:
    return int("".join(str(int(sign, 36)) for sign in text[4:] + text[:4] if sign != " ")) % 97 == 1


def _is_remote_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified or text.endswith(".0.0.0"))  # as in Chrome/120.0.0.0


def _is_no_word(text: str) -> bool:
    return bool(re.search(r"[\d=]|[a-z][A-Z]", text))


# After an escape such as %20 or \n too, whose last character would otherwise hide the start of a value.
_START = r"(?:(?<![A-Za-z0-9])(?<!\d\.)|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt]))"
_MAILBOX = r"(?<!\w)\w[\w.+-]{0,63}+(?:(?:(?<=\b[OoDd])'|%2[Bb])[\w.+-]++){0,2}"
_TOKEN_PREFIXES = r"gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|AIza|npm_|hf_|whsec_|pypi-|ya29\.|hv[sb]\.|SG\."

SHAPES = (
    Shape("secret", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)"),
    Shape("secret", r"(?m)^[-+ ] *([A-Za-z0-9+/]{64})$", _is_no_word),  # a diff of the middle of a key
    Shape("secret", r"name: \w*(?:PASS|SECRET|TOKEN|KEY)\w*\n-.*\n\+ +value: [\"']?([^\s\"']+)"),  # a changed variable
    Shape("secret", r"://[^\s/:]*:(?!\d+/)((?:[^\s@]|@(?=[^\s/@]*@)){1,200})@"),
    Shape("secret", r"://([\w-]{16,})@"),
    Shape("secret", r":([^\s:]+)@(?:tcp|unix)\("),  # Go's MySQL driver
    Shape("secret", r" (?:-u|--user) [^\s:]+:(\S+)"),
    Shape("secret", r"\bmysql\w* [^\n]{0,200}? -p(\S+)"),
    Shape("secret", r"\bAUTH ((?:\w+ )?[^\s?\"]+)"),  # Redis
    Shape("secret", r"(?i)(?:password|identified by) '([^'\n]+)"),
    Shape("secret", r"(?i)\b(?:bearer|basic|token)(?: +|%20|\+)([\w+/.~%-]{8,}=*)", _is_no_word),
    Shape("secret", r"[?&](?:key|code)=([\w%.~/-]{12,})"),
    Shape("secret", r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)"),
    Shape("secret", r"eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]*"),
    Shape("secret", r"A[KS]IA[A-Z0-9]{16}\b"),
    Shape("secret", rf"{_START}((?:{_TOKEN_PREFIXES})[\w-]{{16,}}(?:\.[\w-]{{16,}})*)"),
    Shape("secret", r"[sr]k_(?:live|test)_\w{8,}"),
    Shape("secret", r"\$(?:2[aby]|argon2\w+)\$[\w$./+=,]{20,}"),
    Shape("person", r"(?im)^[a-z-]+-by: +([^<\n]*[^<\s])"),  # the trailers of a commit
    Shape("mail", rf"{_MAILBOX}(?:@|%40|\\u0040)(?:[\w-]+\.)+[^\W\d_]{{2,}}\b"),
    Shape(
        "card", rf"{_START}[2-6]\d{{3}}(?:\d{{9,15}}|(?:(?:[ .+-]|%20)\d{{3,6}}){{2,3}})(?![A-Za-z0-9])", _passes_luhn
    ),
    Shape("card", r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[0-9]{1,3})?\b", _is_iban),
    Shape("person", r"\b(?<!-)\d{3}-\d\d-\d{4}\b(?!-)"),  # a US social security number
    Shape("person", r"\+(?<![\w+]\+)[1-9](?:[ ()-]{0,2}\d){9,14}\b"),  # an international phone number
    Shape(
        "ip",
        r"(?i)(?<![\w.])(?<!::)(?:[0-9a-f]{1,4}|(?=::))(?::[0-9a-f]{0,4}){2,7}(?<!:)(?!\w|[:.]\w)",
        _is_remote_address,
    ),
    Shape("ip", rf"{_START}\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?![A-Za-z0-9]|\.\d{{1,3}}\b)", _is_remote_address),
)
