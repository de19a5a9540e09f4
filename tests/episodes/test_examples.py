import json
import runpy
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from faultreel.episodes import policies
from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.paths import BUNDLED


def solution(library: Library, seed: int) -> list[policies.Action]:
    return [action for action, _ in policies.run(Environment(library), policies.walkthrough, seed=seed) if action]


def test_the_agent_loop_plays_what_the_endpoint_says(server: str, library: Library) -> None:
    openai = pytest.importorskip("openai")
    calls = [{"name": "check_logs", "arguments": "{not json"}]
    calls += [
        {"name": name, "arguments": json.dumps({"target": on, **more})} for name, on, more in solution(library, 1)
    ]
    replies = [{"content": "Let me think."}]
    replies += [{"tool_calls": [{"id": "1", "type": "function", "function": call}]} for call in calls]
    asked = []

    class ScriptedModel(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"role": "assistant"} | replies.pop(0)}]}).encode())

    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=(0.01,), daemon=True).start()
        llm = openai.OpenAI(base_url=f"http://127.0.0.1:{endpoint.server_port}/v1", api_key="none")
        score = runpy.run_path(str(BUNDLED / "examples/agent_loop.py"))["play"](llm, "any", server, "hard", 1)
        endpoint.shutdown()
    assert (score, replies) == (0.99, [])
    assert "gc-worker" in json.dumps(asked[-1]["messages"])


def test_the_trl_wrapper_rewards_the_score(library: Library) -> None:
    example = runpy.run_path(str(BUNDLED / "examples/train_grpo.py"))
    wrapper, (row,) = example["OnCall"](library), example["rows"](library, 1)
    assert [name for name in dir(wrapper) if not name.startswith("_")] == ["get_reward", "reset", "run_command"]
    for _ in range(2):  # TRL reuses its environments
        assert "paged" in wrapper.reset(**row)
        assert wrapper.get_reward() == 0
        for action in solution(library, row["seed"]):
            wrapper.run_command(*action)
        assert wrapper.get_reward() == 0.99
