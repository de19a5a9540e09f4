"""A kind of task of your own: from the error logs alone, name the service where the incident began.

faultreel export pool-shrink --task examples/own_task.py:LogsTask --out logs-dataset
"""

import json

from faultreel import TaskKind

INSTRUCTION = (
    "Read /workdir/errors.log. Write the name of the service where the trouble began to /workdir/origin.txt.\n"
)
VERIFIER = """#!/bin/bash
mkdir -p /logs/verifier
echo 0 > /logs/verifier/reward.txt
if [[ $(cat /workdir/origin.txt) == $(cat /tests/origin.txt) ]]; then echo 1 > /logs/verifier/reward.txt; fi
"""


class LogsTask(TaskKind):
    name = "logs"
    description = "Name the origin of an incident from its error logs."
    artifacts = ("/workdir/origin.txt",)

    @staticmethod
    def why_unsuited(recording, label):
        return None if label.chain else "it has no origin"

    def render(self):
        run = self.scrubbed.incident
        logs = run.frame("logs", ["time_ns", "service", "severity", "body"]).sort_values("time_ns")
        errors = logs[(logs["severity"] == "ERROR") & (logs["time_ns"] < run.info.phases["incident"].end_ns)]
        return {
            "errors.log": "".join(f"{row.service}: {json.dumps(row.body)}\n" for row in errors.itertuples()).encode()
        }

    def check(self, label, files):
        origin = self.scrubbed.scrubber.name(label.chain.origin)
        return (
            None if origin.encode() in files["errors.log"] else "no error names the origin. Choose another recording."
        )

    def truth(self, name, label, files):
        return {"origin": self.scrubbed.scrubber.name(label.chain.origin)}

    @staticmethod
    def grade(truth):
        return {
            "instruction.md": INSTRUCTION.encode(),
            "solution/solve.sh": b"#!/bin/bash\ncp /solution/origin.txt /workdir/origin.txt\n",
            "solution/origin.txt": truth["origin"].encode(),
            "tests/origin.txt": truth["origin"].encode(),
            "tests/test.sh": VERIFIER.encode(),
        }
