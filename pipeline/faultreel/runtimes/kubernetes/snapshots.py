"""Processes and connections of the pods on one of our own nodes, read from the node's /proc.

Reading from inside a container would cost it CPU and memory, and many images have no program to read with.
"""

import ipaddress
import re
import time
from collections.abc import Iterator, Mapping

from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.commands import run
from faultreel.runtimes.kubernetes.pods import Pod

_TICKS, _PAGE_BYTES = 100, 4096
_STATES = (
    *("", "ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"),
    *("CLOSE", "CLOSE_WAIT", "LAST_ACK", "LISTEN", "CLOSING", "SYN_RECV"),
)
# For each container id that it is given: every process's files, and the sockets of the first.
_SCRIPT = """
cd /proc
found=$(grep -sHoE -m1 '[0-9a-f]{64}(\\.scope)?$' [0-9]*/cgroup | sort -n)
for id; do
  files=
  for line in $found; do
    pid=${line%%/*}
    case $line in *$id*) files="${files:-$pid/net/tcp $pid/net/tcp6} $pid/stat $pid/cmdline" ;; esac
  done
  echo "@@ $id"
  [ -z "$files" ] || head -v -c 1000000 $files 2>/dev/null
  echo
done
"""


class Snapshots:
    def __init__(self, node: str) -> None:
        self._node = node
        self._cpu_before: dict[int, tuple[int, int]] = {}

    def take(self, pods: list[Pod], owners: Mapping[str, str]) -> dict[str, list[Json]]:
        """Rows by table. `owners` has the entity behind each address."""
        by_id = {each["containerID"].rpartition("/")[2]: pod for pod in pods for each in pod.running_containers}
        text = run("list a node's processes", "docker", "exec", self._node, "sh", "-c", _SCRIPT, "sh", *by_id)
        return self.rows(text, by_id, owners, time.time_ns())

    def rows(self, text: str, pods: Mapping[str, Pod], owners: Mapping[str, str], now: int) -> dict[str, list[Json]]:
        tables: dict[str, list[Json]] = {"processes": [], "connections": []}
        connected: set[str] = set()  # a pod's containers share their sockets
        for container, output in _sections(r"^@@ ([0-9a-f]{64})\n", text).items():
            pod, files = pods[container], _sections(r"\n?==> (\d+/\S+) <==\n", output)
            whose = {"time_ns": now, "entity": pod.entity, "instance": pod.name}
            for path, content in files.items():
                pid, name = path.split("/", 1)
                if name == "stat" and content:
                    process = self._process(int(pid), content, files.get(f"{pid}/cmdline", ""), now)
                    tables["processes"].append(whose | process)
                elif name.startswith("net/") and pod.name not in connected:
                    tables["connections"] += [whose | {"pid": int(pid)} | each for each in _sockets(content, owners)]
            connected.add(pod.name)
        return tables

    def _process(self, pid: int, stat: str, command: str, now: int) -> Json:
        head, _, tail = stat.rpartition(") ")
        fields = tail.split()
        ticks = int(fields[11]) + int(fields[12])
        then, used = self._cpu_before.get(pid, (0, ticks))
        self._cpu_before[pid] = now, ticks
        return {
            "pid": pid,
            "ppid": int(fields[1]),
            "name": head.partition(" (")[2],
            "command": command.replace("\0", " ").strip(),
            "cpu_pct": round(100 * (ticks - used) / _TICKS / ((now - then) / 1e9), 1),
            "memory_bytes": int(fields[21]) * _PAGE_BYTES,
            "threads": int(fields[17]),
        }


def _sections(heading: str, text: str) -> dict[str, str]:
    parts = re.split(heading, text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _sockets(table: str, owners: Mapping[str, str]) -> Iterator[Json]:
    for local, remote, number in re.findall(r"^ *\d+: (\w+:\w+) (\w+:\w+) (\w\w) ", table, flags=re.MULTILINE):
        state = _STATES[int(number, 16)]
        if state != "TIME_WAIT":  # no process holds it any more
            far = "" if state == "LISTEN" else _address(remote)
            yield {
                "local": _address(local),
                "remote": far,
                "peer": owners.get(far.rpartition(":")[0], ""),
                "state": state,
            }


def _address(text: str) -> str:
    host, port = text.split(":")
    words = (bytes.fromhex(host[start : start + 8])[::-1] for start in range(0, len(host), 8))
    address = ipaddress.ip_address(b"".join(words))
    return f"{getattr(address, 'ipv4_mapped', None) or address}:{int(port, 16)}"
