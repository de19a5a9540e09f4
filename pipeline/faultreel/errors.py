"""The failures that a user is told about in one message, each with its exit code."""


class FaultreelError(Exception):
    """An expected failure. The message names the cause and the fix."""

    exit_code = 3


class Refused(FaultreelError):
    """The input is well formed, and the verdict on it is no."""

    exit_code = 1


class BadInput(FaultreelError):
    """A file, name or option that the user gave is wrong."""

    exit_code = 2


class MachineError(FaultreelError):
    """The machine or the cluster could not do what was asked."""

    exit_code = 3


def describe(error: BaseException) -> str:
    """An expected failure's own message. Any other is named by its type too, since its text alone may say little."""
    if isinstance(error, FaultreelError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror} ({error.filename})" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}"
