"""A recording's causes as answers spell them: full shas, flag:NAME and condition:NAME."""

from faultreel.analysis.label import Label
from faultreel.analysis.proof import prove
from faultreel.recording.store import Recording


def causes_of(recording: Recording, label: Label) -> list[str] | None:
    """None where it is not known. With no experiments but the control, only a lone fault is shown to be needed."""
    manifest = recording.manifest
    if manifest.suspects:
        proof = prove(recording)
        return proof.spelled([name for each in proof.causes for name in each.names]) if proof else None
    if recording.is_fault_free:
        return []
    if not (recording.control and label.chain):
        return None
    if left_out := recording.control.info.without:
        return manifest.changes.get(left_out[0]) if len(left_out) == 1 else None
    return (
        [manifest.culprit] if manifest.culprit and len(manifest.injected_at) == 1 else None
    )  # format 1 names no other


def guilty_commits(recording: Recording, label: Label) -> list[str]:
    """What a chain task takes as its culprit: the proven commits, or else the label's and any other fault."""
    manifest = recording.manifest
    if manifest.suspects:
        return [each for each in causes_of(recording, label) or () if ":" not in each]
    if not label.culprit:
        return []
    left_out = recording.control.info.without if recording.control else ()
    others = (each for name in left_out for each in manifest.changes.get(name, ()) if ":" not in each)
    return list(dict.fromkeys([label.culprit, *others]))
