"""Train a model on recorded episodes with TRL's GRPO. The episodes run in this process, so there is no server.

pip install trl 'transformers>=5.2' datasets
python examples/train_grpo.py --model MODEL      # its chat template must support tool calls
"""

import argparse
from functools import partial
from typing import Any

from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from faultreel.episodes.runbook import runbook


class OnCall:
    """TRL makes one for each rollout, and offers every public method but `reset` and `get_reward` as a tool."""

    def __init__(self, library: Library) -> None:
        self._environment = Environment(library)
        self._score = 0.0

    def reset(self, task_id: str, seed: int, **_row: Any) -> str:
        self._score = 0.0
        return self._environment.reset(task_id=task_id, seed=seed, split="train").output

    def run_command(self, command: str, target: str = "", parameters: dict[str, Any] | None = None) -> str:
        """Run one on-call command.

        Args:
            command: The name of a command, such as check_logs or submit_root_cause.
            target: The service to run it on, or the text of a note.
            parameters: The command's parameters, such as lines, pid or kind.

        Returns:
            What the command printed, with the step and the system's health.
        """
        seen = self._environment.step(command, target, parameters)
        self._score = seen.score
        return f"{seen.output}\n[step {seen.step_count} of {seen.max_steps}, health {seen.system_health}]"

    def get_reward(self) -> float:
        """The score, or 0 if the model stopped before the episode was over."""
        return self._score


def rows(library: Library, seeds: int) -> list[dict[str, Any]]:
    """The rollouts of one row share its seed, and so play the same episode."""
    prompt = [{"role": "system", "content": runbook()}, {"role": "user", "content": ""}]
    tasks = [task for task in library.tasks if library.scenarios(task, "train")]
    return [{"prompt": prompt, "task_id": task, "seed": seed} for seed in range(1, seeds + 1) for task in tasks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--seeds", type=int, default=200, help="episodes for each task")
    parser.add_argument("--out", default="grpo-on-call")
    options = parser.parse_args()

    from trl import GRPOConfig, GRPOTrainer

    from datasets import Dataset

    library = Library.load()
    GRPOTrainer(
        model=options.model,
        args=GRPOConfig(output_dir=options.out, max_completion_length=8192, max_tool_calling_iterations=25),
        train_dataset=Dataset.from_list(rows(library, options.seeds)),
        environment_factory=partial(OnCall, library),
    ).train()


if __name__ == "__main__":
    main()
