"""The base model and the field types that every user-written file shares."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

_SECONDS = {
    "ms": 0.001,
    "": 1,
    "s": 1,
    "sec": 1,
    "second": 1,
    "m": 60,
    "min": 60,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
    "d": 86_400,
    "day": 86_400,
}
_BYTES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_AMOUNT = r"(\d+(?:\.\d+)?|\.\d+)\s*"
_TIME_PART = _AMOUNT + r"(ms|s(?:ec(?:ond)?)?|m(?:in(?:ute)?)?|h(?:our)?|d(?:ay)?|$)s?\s*"


def plain_key(key: object) -> str:
    """A key as the models spell it, whatever its letter case and dashes."""
    return str(key).strip().lower().replace("-", "_")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: its nearest match, or all the choices."""
    choices = sorted(known)
    if close := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(choices)}" if choices else "there are none"


class Model(BaseModel):
    """A part of a user-written file. Unknown keys are errors; letter case in keys is not."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        plain = {plain_key(key): value for key, value in data.items()}
        if len(plain) < len(data):
            raise ValueError("two keys differ only in letter case or dashes; remove one")
        return plain


def checked(name: str) -> AfterValidator:
    """Pass a value through the reader's check of this name, so that all problems are reported together."""

    def run(value: Any, info: ValidationInfo) -> Any:
        if check := (info.context or {}).get(name):
            check(value)
        return value

    return AfterValidator(run)


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def change_name(value: Any) -> Any:
    """A change's name, also from its file's name or as flag:NAME."""
    return re.sub(r"^flag:|\.patch$", "", lower(value)) if isinstance(value, str) else value


def parse_duration(value: Any) -> Any:
    """Seconds from `30`, `30s`, `2m`, `1m30s`, `250ms` or `3 days ago`."""
    if not isinstance(value, str | bool):
        return value
    text = re.sub(r"^(.*) ago$", r"-\1", str(value).strip().lower())
    parts = text.removeprefix("+").removeprefix("-")
    if len(parts) > 40 or not re.fullmatch(f"(?:{_TIME_PART})+", parts):
        raise ValueError(f"'{value}' is not a duration; write it like 30s, 2m or 250ms")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_TIME_PART, parts))
    return -seconds if text.startswith("-") else seconds


def parse_size(value: Any) -> Any:
    """Bytes from `200Mi`, `256KB` or a plain number."""
    if not isinstance(value, str):
        return value
    match = re.fullmatch(_AMOUNT + r"([kmg]i?)?b?", value.strip().lower())
    if not match:
        raise ValueError(f"'{value}' is not a size; write it like 200Mi or 256KB")
    return round(float(match[1]) * _BYTES[match[2] or ""])


def _scaled(suffix: str, divisor: int) -> BeforeValidator:
    def parse(value: Any) -> Any:
        match = re.fullmatch(_AMOUNT + suffix, value.strip()) if isinstance(value, str) else None
        return float(match[1]) / divisor if match else value

    return BeforeValidator(parse, json_schema_input_type=float | str)


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


Offset = Annotated[float, BeforeValidator(parse_duration, json_schema_input_type=float | str)]
Duration = Annotated[Offset, Field(ge=0, le=86_400)]
Size = Annotated[int, Field(gt=0), BeforeValidator(parse_size, json_schema_input_type=int | str)]
Cores = Annotated[float, Field(ge=0.005), _scaled("m", 1000)]
Share = Annotated[float, Field(ge=0, le=1), _scaled("%", 100)]
Number = Annotated[float, _scaled("%", 100)]
Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
Lower = BeforeValidator(lower)
Name = Annotated[str, Field(min_length=1), Lower]
ChangeName = Annotated[str, Field(min_length=1), BeforeValidator(change_name)]
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value], json_schema_input_type=Any)
Entity = Annotated[Name, checked("entity")]
