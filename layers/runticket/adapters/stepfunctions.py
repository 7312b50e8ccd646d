"""The ticket workflow on Step Functions."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from runticket.adapters.aws import error_code, translated
from runticket.errors import RunticketError
from runticket.ledger.uploads import Receipt

if TYPE_CHECKING:
    from mypy_boto3_stepfunctions import SFNClient


class StateMachine:
    def __init__(self, client: "SFNClient", arn: str) -> None:
        self._client = client
        self._arn = arn

    def start(self, receipt: Receipt) -> None:
        with translated("start the ticket workflow"):
            try:
                self._client.start_execution(
                    stateMachineArn=self._arn, name=_name(receipt), input=json.dumps({"receipt": receipt.id})
                )
            except ClientError as error:
                if error_code(error) != "ExecutionAlreadyExists":
                    raise

    def running(self, receipt: Receipt) -> bool:
        execution = f"{self._arn.replace(':stateMachine:', ':execution:')}:{_name(receipt)}"
        with translated("look at the ticket workflow"):
            try:
                return self._client.describe_execution(executionArn=execution)["status"] == "RUNNING"
            except ClientError as error:
                if error_code(error) == "ExecutionDoesNotExist":
                    return False
                raise

    def at_work(self) -> set[str]:
        with translated("list the ticket workflow's executions"):
            pages = self._client.get_paginator("list_executions").paginate(
                stateMachineArn=self._arn, statusFilter="RUNNING", PaginationConfig={"PageSize": 1000}
            )
            return {found["name"].rpartition("-")[0] for page in pages for found in page["executions"]}


def run_to_end(client: "SFNClient", arn: str, name: str, given: object, deadline: float) -> Any:
    """The execution's output. `deadline` is on the monotonic clock."""
    with translated("run a workflow"):
        started = client.start_execution(stateMachineArn=arn, name=name, input=json.dumps(given))
        while (found := client.describe_execution(executionArn=started["executionArn"]))[
            "status"
        ] == "RUNNING":
            if time.monotonic() > deadline:
                break
            time.sleep(0.5)
    if found["status"] != "SUCCEEDED":
        raise RunticketError(f"the execution {started['executionArn']} is {found['status']}")
    return json.loads(found["output"])


class WaitingTask:
    """A state that waits for its token to be answered."""

    def __init__(self, client: "SFNClient", token: str) -> None:
        self._client = client
        self._token = token

    def succeed(self, result: Mapping[str, object]) -> None:
        with _answering():
            self._client.send_task_success(taskToken=self._token, output=json.dumps(result))

    def fail(self, error: Exception) -> None:
        with _answering():
            self._client.send_task_failure(
                taskToken=self._token, error=type(error).__name__, cause=str(error)[:1000]
            )


@contextmanager
def _answering() -> Iterator[None]:
    """A task that has ended needs no answer: a queue may deliver its token twice, or late."""
    with translated("answer the ticket workflow"):
        try:
            yield
        except ClientError as error:
            if error_code(error) not in ("InvalidToken", "TaskDoesNotExist", "TaskTimedOut"):
                raise


def _name(receipt: Receipt) -> str:
    """A name is taken for 90 days, so each attempt has its own."""
    return f"{receipt.id}-{receipt.attempt}"
