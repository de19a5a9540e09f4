"""How serious a line of a process's own output is."""

import re


def severity_of(line: str) -> str:
    if re.search(r"^(ERROR|FATAL|PANIC|Traceback)\b|^[\w.]+(Error|Exception)\b", line):
        return "ERROR"
    return "WARN" if "WARNING" in line else "INFO"
