"""Looks through everything that an agent can see for what would give the answer, or the recorder, away."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from faultreel.recording.schemas import NEVER
from faultreel.recording.store import Recording
from faultreel.redaction.host import HOME_FOLDER
from faultreel.redaction.rules import INJECTION, any_of, rules_for, whole_words
from faultreel.tasks.window import first_revert, stamp

_INJECTOR = any_of(["faultreel", INJECTION.pattern])
# Ordinary words in a team's own telemetry, but in a recorded run they come from the scenario.
_STAGECRAFT = any_of([r"\bculprit(?!_commit)", *whole_words(["distractor", "injector", "chaos", "link_proxy"])])
_TIMES = re.compile(r'(?:"(?:timestamp|start|first_seen|fired_at)": ?"|^)(\d{4}-[\d-]+T[\d:]{8})(\.\d{3})?Z', re.M)
_ESCAPE = re.compile(r'\\(?:u[0-9a-f]{4}|["\\nrt])')


def find_leaks(recording: Recording, files: Mapping[str, bytes]) -> list[str]:
    """One sentence for each kind of leak in each file, with what to change."""
    checks = list(_checks(recording))
    revert = first_revert(recording)
    leaks = []
    for path, data in files.items():
        written = _distinct(path, data.decode(errors="replace"))
        text = path + "\n" + _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), written)
        for pattern, what, fix in checks:
            if match := pattern.search(text):
                leaks.append(f"{path} holds {what}, {match[0]!a}: {fix}")
        latest = max((second + (part or ".000") + "Z" for second, part in _TIMES.findall(written)), default="")
        if revert != NEVER and latest > stamp(revert):
            leaks.append(f"{path} goes on to {latest}, past the revert: let each fault last until the recovery phase")
    return leaks


def _distinct(path: str, text: str) -> str:
    """A whole table repeats a few thousand strings over and over, and each needs to be read only once."""
    if not path.endswith(".ndjson"):
        return text
    return "\n".join(dict.fromkeys(text.replace("\\\\", "\\u005c").replace('\\"', "\\u0022").split('"')))


def _checks(recording: Recording) -> Iterator[tuple[re.Pattern[str], str, str]]:
    rules, manifest = rules_for(recording), recording.manifest
    reword = "reword it at its source, or add a scrub rule to the target"
    if manifest.source == "imported":
        reword = "take those records or commits out of the input, and import it again"
    yield _INJECTOR, "a trace of the injector", reword
    yield rules.giveaways, "one of the target's giveaways", reword
    yield rules.erased, "the name of a flag or a user", reword
    yield HOME_FOLDER, "a path of the host", reword
    if len((folder := recording.folder.resolve()).parts) > 2:
        yield any_of([re.escape(str(place)) + r"\b" for place in (folder, *_home())]), "a path of the host", reword
    if manifest.source == "recorded":
        yield _STAGECRAFT, "a giveaway word", reword
        words = re.split(r"[-_ ]+", manifest.scenario)
        # One plain word, such as an entity's name, stands in any telemetry and tells nothing.
        if len(words) > 1 and manifest.scenario not in rules.entities:
            name = any_of([r"(?<![a-z0-9])" + "[-_ ]?".join(map(re.escape, words))])
            yield name, "the scenario's name", "reword it at its source, or rename the scenario"


def _home() -> list[Path]:
    return [home] if len((home := Path.home()).parts) > 2 else []
