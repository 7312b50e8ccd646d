"""One line of the arithmetic, written so that a person can repeat it on a calculator."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
    clause: str
    name: str
    working: str
    result: str
    # None on arithmetic, and on a check that is turned off or could not be made.
    passed: bool | None = None

    def __str__(self) -> str:
        return f"{self.name}: {self.working} => {self.result}"
