"""Read a YAML file into a model, and report every problem with its line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from faultreel.errors import BadInput
from faultreel.spec.fields import plain_key, suggestion

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000

M = TypeVar("M", bound=BaseModel)
Place = tuple[str, ...]
Problem = tuple[int, str]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def read_text(path: Path) -> str:
    """The text of a small user-written file, with Unix line ends."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is larger than the limit of {MAX_BYTES:,} bytes; shorten it")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8") from None


@dataclass
class Document:
    """A YAML file's plain data, and the line of each part."""

    path: Path
    data: dict[str, Any]
    lines: dict[Place, int]
    problems: list[Problem]

    def validate(self, model: type[M], context: Mapping[str, Any] | None = None) -> M:
        """The data as `model`. `context` holds the checks that `fields.checked` names."""
        try:
            value = model.model_validate(self.data, context=context)
        except ValidationError as error:
            found = [self._explain(model, detail) for detail in error.errors()]
            raise self.refusal(found) from None
        if self.problems:
            raise self.refusal([])
        return value

    def problem(self, place: tuple[str | int, ...], message: str) -> Problem:
        """A problem at the deepest part of `place` that the file has."""
        known: Place = ()
        for part in map(plain_key, place):
            if (*known, part) in self.lines:
                known = (*known, part)
        return self.lines[known], f"{'.'.join(known)}: {message}" if known else message

    def refusal(self, problems: list[Problem]) -> BadInput:
        found = sorted({*self.problems, *problems})
        listed = "".join(f"\n  line {line}: {message}" for line, message in found[:50])
        return BadInput(f"{self.path} has {len(found)} problem{'s' * (len(found) > 1)}:{listed}")

    def _explain(self, model: type[BaseModel], detail: ErrorDetails) -> Problem:
        place, facts = detail["loc"], detail.get("ctx", {})
        given = str(detail["input"])[:60]
        match detail["type"]:
            case "extra_forbidden":
                message = f"unknown key; {suggestion(str(place[-1]), _keys_at(model, place[:-1]))}"
            case "missing":
                message = f"the key '{place[-1]}' is missing; add it"
            case "union_tag_not_found":
                message = f"the key {facts['discriminator']} is missing; add it"
            case "union_tag_invalid":
                message = f"unknown kind '{facts['tag']}'; {suggestion(facts['tag'], _quoted(facts['expected_tags']))}"
            case "literal_error":
                message = (
                    f"unknown value '{given}'; {suggestion(given, _quoted(facts['expected']) or [facts['expected']])}"
                )
            case "value_error":
                message = str(facts["error"])
            case "model_type" | "model_attributes_type" | "dict_type":
                message = f"should be keys with values, not '{given}'"
            case _:
                message = f"{detail['msg'].removeprefix('Input ')}, not '{given}'"
        return self.problem(place, message)


def read_document(path: Path) -> Document:
    return _parse(path, read_text(path))


def _parse(path: Path, text: str) -> Document:
    try:
        _refuse_deep_nesting(path, text)
        root = yaml.compose(text, Loader=yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "check its quotes, and indent with plain spaces, not tabs"
        raise BadInput(f"{path}, line {line}: not valid YAML ({error.problem}); {fix}") from None
    except yaml.YAMLError:
        raise BadInput(f"{path} holds control characters; save it as plain UTF-8 text") from None
    if not isinstance(root, yaml.MappingNode):
        raise BadInput(f"{path} should hold keys with values, such as 'name: value'")
    document = Document(path, {}, {(): 1}, [])
    document.data = _build(document, root, (), iter(range(MAX_VALUES)))
    return document


def read_model(path: Path, model: type[M]) -> M:
    return cast(M, _model_of(path, read_text(path), model))


@lru_cache(maxsize=64)
def _model_of(path: Path, text: str, model: type[BaseModel]) -> BaseModel:
    """Every scenario of a library reads the same target and deploy files."""
    return _parse(path, text).validate(model)


def _refuse_deep_nesting(path: Path, text: str) -> None:
    # Composing recurses in C, so depth is measured on the flat stream of events first.
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise BadInput(f"{path} nests deeper than the limit of {MAX_DEPTH} levels; flatten it")


def _build(document: Document, node: yaml.Node, place: Place, allowance: Iterator[int]) -> Any:
    if next(allowance, None) is None or len(place) > MAX_DEPTH:
        raise BadInput(
            f"{document.path} expands past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels; use fewer aliases"
        )
    document.lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _scalar(node.value)
    if isinstance(node, yaml.SequenceNode):
        return [_build(document, item, (*place, str(index)), allowance) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key_node, value_node in node.value:
        line = key_node.start_mark.line + 1
        if not isinstance(key_node, yaml.ScalarNode):
            document.problems.append((line, "a key should be a plain word"))
            continue
        key = key_node.value
        if key in own:
            document.problems.append((line, f"the key '{key}' is given twice; remove one"))
        document.lines[*place, plain_key(key)] = line
        value = _build(document, value_node, (*place, plain_key(key)), allowance)
        if key == "<<" and isinstance(value, dict):
            merged |= value
        elif value is not None or value_node.value:  # a key with nothing after it counts as left out
            own[key] = value
    return merged | own


def _scalar(text: str) -> Any:
    # Only JSON's spellings are typed: YAML 1.1 would turn `off` into false, `1:30` into 90 and `0123` into 83.
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if match := re.fullmatch(r"-?(?:0|[1-9]\d{0,18})(\.\d+)?", text):
        return _Decimal(text) if match[1] else int(text)
    return text


class _Decimal(float):
    """Where text is wanted, as for a version, 1.10 stays 1.10."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


def _quoted(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _keys_at(model: type[BaseModel], place: tuple[str | int, ...]) -> set[str]:
    models = [model]
    for part in place:
        fields = [each.model_fields[part] for each in models if isinstance(part, str) and part in each.model_fields]
        tagged = [each for each in models if getattr(each.model_fields.get("kind"), "default", None) == part]
        models = tagged or [inner for field in fields for inner in _models_in(field.annotation)] or models
    return {field.alias or name for each in models for name, field in each.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
