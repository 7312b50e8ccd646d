"""Seal numbers, and the ranges issued to a lease."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")


@lru_cache(maxsize=1024)
def squash(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text).upper()


def bare_serial(text: str) -> str:
    """A seal's or a ticket's number without case, punctuation or leading zeros."""
    return _LEADING_ZEROS.sub("", squash(text))


def same_seal(one: str | None, other: str | None) -> bool:
    """A seal that is not known equals none."""
    if not one or not other:
        return False
    return one == other or bare_serial(one) == bare_serial(other)


@dataclass(frozen=True, slots=True)
class SealRange:
    prefix: str
    low: int
    high: int
    digits: int
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.spell(self.low)} to {self.spell(self.high)}"

    def spell(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.digits}}{self.suffix}"

    def digits_of(self, seal: str) -> str | None:
        """The digits of a seal of this series, inside the range or not."""
        text, prefix, suffix = squash(seal), squash(self.prefix), squash(self.suffix)
        if not (text.startswith(prefix) and text.endswith(suffix)):
            return None
        middle = text[len(prefix) : len(text) - len(suffix)]
        # After a prefix that ends in a digit, only the width tells where the number starts.
        if not _is_number(middle) or (prefix[-1:].isdigit() and len(middle) != self.digits):
            return None
        return middle

    def holds(self, seal: str) -> bool:
        digits = self.digits_of(seal)
        return digits is not None and self.low <= int(digits) <= self.high


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= 30


def restore(seal: str, ranges: Sequence[SealRange]) -> str | None:
    """A seal as its lease spells it. None for bare digits that no one series of the lease can claim."""
    fitting = [(series, digits) for series in ranges if (digits := series.digits_of(seal))]
    is_bare = _is_number(squash(seal)) and not any(series.prefix for series, _ in fitting)
    if is_bare:
        fitting = [(series, squash(seal)) for series in ranges]
    inside = {
        series.spell(int(digits)) for series, digits in fitting if series.low <= int(digits) <= series.high
    }
    spellings = inside or {
        series.prefix + digits.zfill(series.digits if is_bare else 0) + series.suffix
        for series, digits in fitting
    }
    if len(spellings) == 1:
        return spellings.pop()
    return seal if all(same_seal(seal, spelling) for spelling in spellings) else None
