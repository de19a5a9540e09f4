"""Runs a locustfile's tasks at a paced arrival rate. A process of its own, since Locust patches the standard library.

It prints a line once it is ready, reads its plan as a line of JSON, and then prints the requests as they finish.
It stops early when its input closes, and its pace then counts the arrivals that were due.
"""

import locust  # isort: skip  # first, so that everything after it is patched

import contextlib
import json
import random
import sys
import time
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

import gevent
from gevent.pool import Pool
from gevent.select import select
from locust.env import Environment
from locust.util.load_locustfile import load_locustfile

MAX_IN_FLIGHT = 2000
FINISH_SECONDS = 2

Task = tuple[type[locust.User], Callable[[Any], None]]


def weigh(user_classes: list[type[locust.User]], overrides: dict[str, float]) -> dict[Task, float]:
    # Locust keeps a task's weight as repeats in the class's list.
    return {
        (user_class, task): user_class.weight * overrides.get(task.__name__, weight)
        for user_class in user_classes
        for task, weight in Counter[Any](user_class.tasks).items()
    }


def arrivals(weights: dict[Task, float], rate: float, seconds: float, seed: int) -> Iterator[tuple[float, Task]]:
    """Each arrival's time and task. Every second has close to the planned mix, so that rare tasks come steadily."""
    chance = random.Random(seed)
    tasks, bounds = list(weights), list(accumulate(weights.values()))
    hand, deck = max(1, round(rate)), list[Task]()
    for number in range(int(rate * seconds)):
        if not deck:
            offset = chance.random()
            deck = [tasks[bisect(bounds, (card + offset) / hand * bounds[-1])] for card in range(hand)]
            chance.shuffle(deck)
        yield (number + chance.random()) / rate, deck.pop()


class Driver:
    def __init__(self, host: str, seed: int) -> None:
        self._seed = seed
        self._environment = Environment(host=host, events=locust.events)
        self._environment.events.request.add_listener(self._note)  # type: ignore[no-untyped-call]
        self._idle: dict[type[locust.User], list[locust.User]] = {}
        self._requests: list[dict[str, Any]] = []

    def run(self, plan: list[tuple[float, Task]]) -> None:
        in_flight, late = Pool(MAX_IN_FLIGHT), []
        closed = gevent.spawn(select, [sys.stdin], [], [])
        reporter = gevent.spawn(self._keep_reporting)
        start = time.monotonic()
        for number, (at, task) in enumerate(plan):
            gevent.sleep(max(0, start + at - time.monotonic()))
            if closed.ready():
                break
            if not in_flight.full():
                late.append(time.monotonic() - start - at)
                in_flight.spawn(self._visit, number, *task)
        due = bisect([at for at, _ in plan], time.monotonic() - start) if closed.ready() else len(plan)
        in_flight.join(timeout=FINISH_SECONDS)
        reporter.kill()
        late_p99 = sorted(late)[int(0.99 * len(late))] if late else 0
        self._report(pace={"planned": due, "sent": len(late), "late_p99_ms": round(1000 * max(0, late_p99), 1)})

    def _visit(self, number: int, user_class: type[locust.User], task: Callable[[Any], None]) -> None:
        # Users are kept for their open connections. A new one is made whenever all are busy.
        idle = self._idle.setdefault(user_class, [])
        if idle:
            user = idle.pop()
        else:
            user_class.host = self._environment.host
            user = user_class(self._environment)
            user.on_start()
        random.seed(f"{self._seed}/{number}")
        try:
            task(user)
        except Exception as error:  # a task that trips over a failed answer is one more failed request
            self._note(name=task.__name__, response_time=0, exception=error)
        idle.append(user)

    def _note(self, name: str, response_time: float, exception: object, response: Any = None, **more: Any) -> None:
        """Locust's `context` may give the request's `cohort`, and as `receipt` what the auditor is to check."""
        duration, context = int(response_time * 1e6), more.get("context") or {}
        request = {"time_ns": time.time_ns() - duration, "duration_ns": duration, "name": name, "ok": not exception}
        request["status"] = getattr(response, "status_code", 0)
        request["cohort"] = {str(key): str(value) for key, value in (context.get("cohort") or {}).items()}
        if "receipt" in context and not exception:
            request["receipt"] = {"asked": context["receipt"], "answer": response.text}
        self._requests.append(request)

    def _keep_reporting(self) -> None:
        while True:
            gevent.sleep(0.5)
            self._report()

    def _report(self, **more: object) -> None:
        requests, self._requests = self._requests, []
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps({"requests": requests, **more}), file=sys.__stdout__, flush=True)


def main(locustfile: str) -> None:
    sys.stdout = sys.stderr  # the locustfile may print
    user_classes = list(load_locustfile(locustfile)[0].values())
    if not any(user_class.tasks for user_class in user_classes):
        sys.exit("it has no User class with a task")
    print("{}", file=sys.__stdout__, flush=True)
    if line := sys.stdin.readline():
        plan = json.loads(line)
        weights = weigh(user_classes, plan["weights"])
        if unknown := plan["weights"].keys() - (tasks := {task.__name__ for _, task in weights}):
            sys.exit(f"the locustfile has no task '{min(unknown)}'; use one of {', '.join(sorted(tasks))}")
        if not any(weights.values()):
            sys.exit("every task has a weight of 0")
        Driver(plan["host"], plan["seed"]).run(list(arrivals(weights, plan["rate"], plan["seconds"], plan["seed"])))


if __name__ == "__main__":
    main(sys.argv[1])
