"""Stands in for the Step Functions client, and runs the template's machine with its retries and timeouts."""

import asyncio
import json
import random
from collections import Counter
from collections.abc import Awaitable, Iterator
from itertools import count
from typing import Any

from botocore.exceptions import ClientError

from evals.burst.lambdas import Lambdas, Queue, StepError
from evals.burst.timeline import Timeline
from runticket.ports import Files

State = dict[str, Any]

_WAIT_FOR_TOKEN = "arn:aws:states:::sqs:sendMessage.waitForTaskToken"
_CALL_SECONDS = 0.04
# Once their buckets are empty, the smaller regions allow 10 and 2 of these calls a second.
_DESCRIBE_SECONDS, _LIST_SECONDS = 0.1, 0.5


class States:
    def __init__(
        self,
        definition: State,
        timeline: Timeline,
        lambdas: Lambdas,
        queues: dict[str, Queue],
        files: Files,
        map_runs: int,
    ) -> None:
        """`map_runs` is how many may be open in the account. Further ones wait."""
        self.statuses: dict[str, str] = {}
        self.caught: Counter[str] = Counter()
        self.most_retries = self.described = 0
        self.running: set[asyncio.Task[None]] = set()
        self._definition, self._timeline, self._lambdas = definition, timeline, lambdas
        self._queues, self._files = queues, files
        self._map_runs = asyncio.Semaphore(map_runs)
        self._waiting: dict[str, asyncio.Future[Any]] = {}
        self._tokens = map(str, count())
        self._chance = random.Random(0)

    def start_execution(self, *, stateMachineArn: str, name: str, input: str) -> None:
        self._timeline.spent += _CALL_SECONDS
        if name in self.statuses:
            raise _refusal("ExecutionAlreadyExists")
        self.statuses[name] = "RUNNING"
        self.running.add(asyncio.create_task(self._execute(name, json.loads(input), self._timeline.spent)))

    def describe_execution(self, *, executionArn: str) -> dict[str, str]:
        self._timeline.spent += _DESCRIBE_SECONDS
        self.described += 1
        if status := self.statuses.get(executionArn.rpartition(":")[2]):
            return {"status": status}
        raise _refusal("ExecutionDoesNotExist")

    def get_paginator(self, operation: str) -> "States":
        return self

    def paginate(
        self, *, stateMachineArn: str, statusFilter: str, PaginationConfig: dict[str, int]
    ) -> Iterator[dict[str, object]]:
        """ListExecutions is the one paged call that the handlers make."""
        found = [{"name": name} for name, status in self.statuses.items() if status == statusFilter]
        size = PaginationConfig["PageSize"]
        for first in range(0, len(found) + 1, size):
            self._timeline.spent += _LIST_SECONDS
            yield {"executions": found[first : first + size]}

    def send_task_success(self, *, taskToken: str, output: str) -> None:
        self._answer(taskToken, json.loads(output))

    def send_task_failure(self, *, taskToken: str, error: str, cause: str) -> None:
        self._answer(taskToken, StepError(error, cause))

    def _answer(self, token: str, outcome: object) -> None:
        self._timeline.spent += _CALL_SECONDS
        answer = self._waiting.pop(token, None)
        if answer is None or answer.done():
            raise _refusal("TaskTimedOut")
        self._timeline.then(lambda: None if answer.done() else answer.set_result(outcome))

    async def _execute(self, name: str, given: State, delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            await _within(self._definition, self._run(self._definition, given))
            self.statuses[name] = "SUCCEEDED"
        except StepError as error:
            self.statuses[name] = "TIMED_OUT" if error.name == "States.Timeout" else "FAILED"
        self.running.discard(asyncio.current_task())

    async def _run(self, machine: State, data: State) -> None:
        name = machine["StartAt"]
        while name:
            state = machine["States"][name]
            match state["Type"]:
                case "Task" | "Map":
                    name, data = await self._step(state, data)
                case "Choice":
                    name = next(_chosen(state, data), state["Default"])
                case "Succeed":
                    return
                case "Fail":
                    raise StepError(state["Error"])
                case kind:
                    raise NotImplementedError(f"a {kind} state")

    async def _step(self, state: State, data: State) -> tuple[str | None, State]:
        retries: Counter[int] = Counter()
        while True:
            try:
                return state.get("Next"), await _within(state, self._attempt(state, data))
            except StepError as error:
                retry = _matching(state.get("Retry", []), error)
                if retry is None or retries[id(retry)] >= retry["MaxAttempts"]:
                    if not (catch := _matching(state.get("Catch", []), error)):
                        raise
                    self.caught[error.name] += 1
                    caught = {"Error": error.name, "Cause": error.cause}
                    return catch["Next"], data | {_field(catch["ResultPath"]): caught}
            wait = retry["IntervalSeconds"] * retry["BackoffRate"] ** retries[id(retry)]
            share = self._chance.random() if retry.get("JitterStrategy") == "FULL" else 1
            retries[id(retry)] += 1
            self.most_retries = max(self.most_retries, retries[id(retry)])
            await asyncio.sleep(min(wait, retry["MaxDelaySeconds"]) * share)

    async def _attempt(self, state: State, data: State) -> Any:
        if state["Type"] == "Map":
            await self._map(state, data)
            return data
        if state["Resource"] != _WAIT_FOR_TOKEN:
            return await self._lambdas.invoke(state["Resource"], data)
        token, given = next(self._tokens), state["Parameters"]
        answer = self._waiting[token] = self._timeline.loop.create_future()
        paths = {"$": data, "$$.Task.Token": token}
        body = {name.removesuffix(".$"): paths[path] for name, path in given["MessageBody"].items()}
        self._queues[given["QueueUrl"]].send(body)
        if isinstance(outcome := await answer, StepError):
            raise outcome
        return outcome

    async def _map(self, state: State, data: State) -> None:
        items = iter(json.loads(self._files.get(data[_field(state["ItemReader"]["Parameters"]["Key.$"])])))

        async def children() -> None:
            for item in items:
                try:
                    await self._run(state["ItemProcessor"], item)
                except StepError as tolerated:
                    self.caught[tolerated.name] += 1

        async with self._map_runs:
            await asyncio.gather(*(children() for _ in range(state["MaxConcurrency"])))


async def _within(state: State, work: Awaitable[Any]) -> Any:
    try:
        async with asyncio.timeout(state.get("TimeoutSeconds")):
            return await work
    except TimeoutError:
        raise StepError("States.Timeout") from None


def _matching(rules: list[State], error: StepError) -> State | None:
    return next((rule for rule in rules if {error.name, "States.ALL"} & set(rule["ErrorEquals"])), None)


def _chosen(state: State, data: State) -> Iterator[str]:
    for choice in state["Choices"]:
        (wanted,) = (value for test, value in choice.items() if test.endswith("Equals"))
        if data[_field(choice["Variable"])] == wanted:
            yield choice["Next"]


def _field(path: str) -> str:
    return path.removeprefix("$.")


def _refusal(code: str) -> ClientError:
    return ClientError({"Error": {"Code": code}}, "States")
