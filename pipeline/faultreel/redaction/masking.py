"""Turns texts into signatures, by masking the parts that vary from one occurrence to the next."""

from collections import defaultdict
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from faultreel.redaction.private import PLACEHOLDER

_MASKS = (
    (r"(?s)\n.*", ""),
    (PLACEHOLDER.pattern, r"<\1>"),
    (r"[\w.+-]+@[\w-]+\.[\w.-]+", "<mail>"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?", "<TIME>"),
    (r"\b[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<ID>"),
    (r"\b[0-9a-fA-F]{8,}\b", "<ID>"),
    (r"\b\d+(\.\d+)*([mun]?s|[mh]|[kKMG]?i?B)?\b", r"<N>\2"),
    (r"\b(\w{5,}\d\w*|\w*\d\w{5,}|\w{2,}\d\w{3,}|\w{3,}\d\w{2,})\b", "<ID>"),
)
_MANY = 5  # as many different words in one place make it a variable


def mask(texts: pa.Array) -> pa.Array:
    for pattern, replacement in _MASKS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def generalise(sources: Sequence[str], signatures: Sequence[str]) -> list[str]:
    """Mask a word where many signatures of one source differ in that word alone."""
    words = [signature.split(" ") for signature in signatures]
    for place in range(1, max(map(len, words), default=0)):
        alike = defaultdict(list)
        for source, sentence in zip(sources, words, strict=True):
            if place < len(sentence):
                alike[source, *sentence[:place], *sentence[place + 1 :]].append(sentence)
        for sentences in alike.values():
            if len({sentence[place] for sentence in sentences}) >= _MANY:
                for sentence in sentences:
                    sentence[place] = "<*>"
    return [" ".join(sentence) for sentence in words]
