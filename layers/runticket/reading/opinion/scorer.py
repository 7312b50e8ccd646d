"""A multinomial logistic regression over each value's features. `python -m evals.opinion` trains it."""

import struct
from functools import cache, lru_cache
from math import exp
from pathlib import Path

from runticket.reading.attach.context import CLOSING, OPENING, OTHER
from runticket.reading.opinion.features import Sight, features

WEIGHTS = Path(__file__).with_name("weights.tsv")
# The order of each row's weights, which are stored in hundredths.
MEANINGS = (
    *(OTHER, "ticket_no", "haul_date", OPENING, CLOSING, "temp_f", "gravity_api", "gravity_temp_f"),
    *("bsw_pct", "seal_off", "seal_on", "driver_bbl"),
)

Scores = tuple[int, ...]

# A row's weights lie side by side in one integer, so that one addition adds them all.
_LANES = struct.Struct(f"<{len(MEANINGS)}I")
_MIDWAY = int.from_bytes(_LANES.pack(*[1 << 31] * len(MEANINGS)), "little")


class Scorer:
    def __init__(self, weights: str) -> None:
        self._rows = dict(line.split("\t") for line in weights.splitlines())
        self._packed = lru_cache(maxsize=50_000)(self._pack)

    def score(self, sights: list[Sight]) -> Scores:
        """Only the differences between a value's scores mean anything."""
        return _LANES.unpack(sum(map(self._packed, sights), _MIDWAY).to_bytes(_LANES.size, "little"))

    def _pack(self, sight: Sight) -> int:
        rows = (self._rows.get(name, "").split() for name in features(sight))
        return sum(int(weight) << 32 * lane for row in rows for lane, weight in enumerate(row))


def likeliest(scores: Scores) -> str:
    return MEANINGS[scores.index(max(scores))]


def chance(scores: Scores, meaning: str) -> float:
    top = max(scores)
    return exp((scores[MEANINGS.index(meaning)] - top) / 100) / sum(
        exp((each - top) / 100) for each in scores
    )


@cache
def shipped() -> Scorer:
    return Scorer(WEIGHTS.read_text(encoding="utf-8"))
