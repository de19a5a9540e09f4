"""At the end of a run, the target's auditor says which of its promises to customers were kept."""

from itertools import islice

from faultreel.errors import MachineError
from faultreel.load.generator import Requests
from faultreel.recording.schemas import SECOND
from faultreel.runtimes.base import Runtime

AUDIT_FAILED = "no promise was checked"
_AT_ONCE = 400  # a request's body may hold 1 MB


def audit(runtime: Runtime, receipts: Requests) -> list[str]:
    """Record the outcomes. Returns the gap in the data, if the auditor could not answer."""
    auditor, rows = runtime.installation.target.auditor, []
    numbered = (
        {"number": number, "sent": each["time_ns"] / SECOND, "answered": _answered_ns(each) / SECOND}
        | {"asked": each["asked"], "answer": each["answer"]}
        for number, each in enumerate(receipts)
    )
    try:
        while auditor and (some := list(islice(numbered, _AT_ONCE))):
            if (outcomes := runtime.request(auditor, "POST", "/audit", some)) is None:
                raise MachineError(f"{auditor} has no POST /audit")
            for outcome in outcomes:
                receipt = receipts[outcome["receipt"]]
                row = {key: str(outcome.get(key, "")) for key in ("name", "outcome", "subject", "detail")}
                rows.append(row | {"time_ns": receipt["time_ns"], "cohort": receipt["cohort"]})
    except MachineError as error:
        return [f"{AUDIT_FAILED} ({error})"]
    except (LookupError, TypeError, AttributeError):
        return [f"{AUDIT_FAILED} ({auditor} must answer with a list of outcomes, each with its receipt's number)"]
    runtime.installation.spool.add_rows("promises", rows)
    return []


def _answered_ns(receipt: dict[str, int]) -> int:
    return receipt["time_ns"] + receipt["duration_ns"]
