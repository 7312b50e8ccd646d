"""Virtual time: a loop that skips its waits, and a stopwatch for the handler that is running."""

import asyncio
import selectors
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from evals.faults.gate import Gate

START = datetime(2026, 11, 2, 14, tzinfo=UTC)
# Assumed, not measured on AWS: what one call to each service takes, in seconds.
LATENCY = {"store": 0.01, "write": 0.03, "files": 0.03, "snapshots": 0.03, "calls": 0.01, "queue": 0.02}


class _Skipping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("everything waits, and nothing is due")
        # A little past the timer, since a float of some days no longer resolves nanoseconds.
        self.now += timeout and timeout + 1e-6
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._skipping = _Skipping()
        super().__init__(self._skipping)

    def time(self) -> float:
        return self._skipping.now


class Timeline(Gate):
    """A handler runs in one piece. Its calls add up to `spent`, which its invocation then waits out."""

    def __init__(self) -> None:
        super().__init__()
        self.loop = asyncio.get_running_loop()
        self.spent = 0.0

    def seconds(self) -> float:
        return self.loop.time() + self.spent

    def clock(self) -> datetime:
        return START + timedelta(seconds=self.seconds())

    def around(self, service: str, call: Callable[[], Any]) -> Any:
        self.spent += LATENCY[service]
        return call()

    def then(self, effect: Callable[[], object]) -> None:
        """The effect of a handler's call comes when the handler would have made it."""
        self.loop.call_later(self.spent, effect)
