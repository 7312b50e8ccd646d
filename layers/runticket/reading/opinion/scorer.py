"""A multinomial logistic regression over each value's features. `python -m evals.opinion` trains it."""

from functools import cache, lru_cache
from math import exp
from pathlib import Path

from runticket.reading.attach.context import CLOSING, OPENING, OTHER
from runticket.reading.attach.page import Claim, Page
from runticket.reading.opinion.features import Sight, features, sights

WEIGHTS = Path(__file__).with_name("weights.tsv")
# The order of each row's weights, which are stored in hundredths.
MEANINGS = (
    *(OTHER, "ticket_no", "haul_date", OPENING, CLOSING, "temp_f", "gravity_api", "gravity_temp_f"),
    *("bsw_pct", "seal_off", "seal_on", "driver_bbl"),
)

Scores = list[int]


class Scorer:
    def __init__(self, weights: str) -> None:
        self._rows = dict(line.split("\t") for line in weights.splitlines())
        self._summed = lru_cache(maxsize=50_000)(self._sum)

    def score(self, page: Page) -> dict[Claim, Scores]:
        return {
            claim: list(map(sum, zip(*map(self._summed, seen), strict=False))) for claim, seen in sights(page)
        }

    def _sum(self, sight: Sight) -> tuple[int, ...]:
        rows = [map(int, row.split()) for name in features(sight) if (row := self._rows.get(name))]
        return tuple(map(sum, zip([0] * len(MEANINGS), *rows, strict=True)))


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
