"""How many bytes a task's workdir may hold. None stands for no limit."""

from faultreel.errors import BadInput
from faultreel.spec.fields import parse_size

DEFAULT_BUDGET = 256_000
LARGEST_BUDGET = 100_000_000


def parse_budget(text: str) -> int | None:
    """Bytes from a size such as 256KB, or None from `full`."""
    if text.strip().lower() == "full":
        return None
    try:
        budget = int(parse_size(text))
    except (ValueError, OverflowError):
        raise BadInput(f"'{text}' is not a budget. Write a size such as 256KB, or full.") from None
    if not 0 < budget <= LARGEST_BUDGET:
        raise BadInput(f"A budget must be above 0 and at most {LARGEST_BUDGET // 10**6}MB, or full.")
    return budget
