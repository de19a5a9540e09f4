"""Let a model behind any OpenAI-compatible endpoint play episodes.

faultreel serve &
OPENAI_API_KEY=... python examples/agent_loop.py --endpoint http://127.0.0.1:11434/v1 --model MODEL
"""

import argparse
import json
import os
from typing import Any

from openai import OpenAI

from faultreel.episodes.client import IncidentClient
from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.runbook import runbook
from faultreel.episodes.wire import IncidentAction


def tools(names: list[str]) -> list[Any]:
    described = ({"name": n, "description": COMMANDS[n].summary, "parameters": COMMANDS[n].schema()} for n in names)
    return [{"type": "function", "function": each} for each in described]


def action_of(call: Any) -> IncidentAction:
    """Arguments that can't be read go to the environment as they are, and it tells the model what is wrong."""
    try:
        return IncidentAction.model_validate(
            json.loads(call.function.arguments or "{}") | {"command": call.function.name}
        )
    except (ValueError, TypeError):
        return IncidentAction(command=call.function.name, target=call.function.arguments)


def play(llm: OpenAI, model: str, server: str, task: str, seed: int) -> float:
    with IncidentClient(server).sync() as environment:
        seen = environment.reset(task_id=task, seed=seed).observation
        messages: list[Any] = [{"role": "system", "content": runbook()}, {"role": "user", "content": seen.output}]
        while not seen.done:
            answer = llm.chat.completions.create(model=model, messages=messages, tools=tools(seen.available_commands))
            message = answer.choices[0].message
            messages.append(message.model_dump(exclude_none=True))
            if not message.tool_calls:  # this costs a step too, so the loop always ends
                seen = environment.step(IncidentAction()).observation
                messages.append({"role": "user", "content": "Call one of the tools."})
            for call in message.tool_calls or []:
                seen = environment.step(action_of(call)).observation
                text = f"{seen.output}\n[step {seen.step_count} of {seen.max_steps}, health {seen.system_health}]"
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
        return float(seen.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--endpoint", required=True, help="the model's base URL")
    parser.add_argument("--model", required=True)
    parser.add_argument("--server", default="http://127.0.0.1:8000", help="where `faultreel serve` listens")
    parser.add_argument("--task", default="easy")
    parser.add_argument("--episodes", type=int, default=3)
    options = parser.parse_args()
    llm = OpenAI(base_url=options.endpoint, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    for seed in range(1, options.episodes + 1):
        print(f"seed {seed}: {play(llm, options.model, options.server, options.task, seed):.2f}")


if __name__ == "__main__":
    main()
