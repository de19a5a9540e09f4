"""A simulated recording whose every text tries to be markup, or holds a secret."""

from pathlib import Path

from faultreel.recording.store import Recording
from faultreel.verification.verify import verify
from support.simulated_incident import CULPRIT, ONSET, simulate

MARKUP = "</title></svg></pre>\"'><img id=injected src=x><script>document.title='run'</script>{{7*7}}"
PRIVATE = ("hunter2secret", "pat@example.org", "4111111111111111", "patdoe")
TEXT = f"{MARKUP} password={PRIVATE[0]} {PRIVATE[1]} {PRIVATE[2]} /home/{PRIVATE[3]}/app.py"


def hostile_recording(folder: Path) -> Recording:
    at = ONSET + 10**9
    commit = {"sha": "5" * 40, "time_ns": at, "author": TEXT, "service": MARKUP, "message": f"{TEXT}\n\n{TEXT}"}
    rows = {
        "logs": [{"time_ns": at, "service": "web", "severity": "ERROR", "body": TEXT}],
        "events": [{"time_ns": at, "entity": MARKUP, "type": "Warning", "reason": MARKUP, "message": TEXT}],
        "commits": [commit | {"diff": f"+{TEXT}\n"}],
        "changes": [
            {"time_ns": at, "kind": "deploy", "entity": "web", "commit": commit["sha"]},
            {"time_ns": at, "kind": "config", "entity": "web", "key": "DB_PASSWORD", "new": PRIVATE[0]},
            {"time_ns": at, "kind": "flag", "entity": "web", "key": MARKUP, "old": TEXT, "new": TEXT},
        ],
    }
    manifest = {"scenario": MARKUP, "spec": {"description": TEXT}, "problems": [TEXT], "culprit": CULPRIT}
    recording = simulate(folder, rows, {"note": TEXT}, {"billing": MARKUP}, injected_at=[MARKUP], **manifest)
    verify(recording)
    return recording
