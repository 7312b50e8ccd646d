"""A loose figure so near a reading that it may be a piece of it."""

import re
from decimal import Decimal

from runticket.reading.attach.page import Claim, Page
from runticket.ticket.fields import FIELDS

# The field that a loose value may belong to, and what it looks like in words.
Guess = tuple[str | None, str]

LEVELS = ("opening_gauge_in", "closing_gauge_in")
READ = (
    *LEVELS,
    "temp_f",
    "gravity_api",
    "gravity_temp_f",
    "bsw_pct",
    "driver_bbl",
    "seal_off",
    "seal_on",
)
_FINER = ("eighths", "8ths", "sixteenths", "16ths", "num", "numerator")
_PAUSES = ("uh", "um", "er", "ah")


def neighbour(claim: Claim, step: int, page: Page) -> Claim | None:
    claims = page.claims
    index = page.index(claim) + step
    return claims[index] if 0 <= index < len(claims) and claims[index].field in READ else None


def part_of_a_reading(claim: Claim, page: Page) -> Guess | None:
    if claim.value.form not in ("number", "pair", "inches") or claim.cue("thing") < 3:
        return None
    before, after = neighbour(claim, -1, page), neighbour(claim, 1, page)
    if before and (
        _touches(before, claim, page)
        or _is_after_a_pause(before, claim, page)
        or _may_finish(before, claim, page)
    ):
        return before.field, f"a part of the {FIELDS[before.field].label}"
    if (
        before
        and claim.at - before.at < 6
        and claim.value.form == "number"
        and page.says(before.at, claim.at, "fix", "hesitation")
    ):
        return before.field, f"a correction of the {FIELDS[before.field].label}"
    if after and (_may_begin(claim, after, page) or _is_after_a_pause(claim, after, page)):
        return after.field, f"a part of the {FIELDS[after.field].label}"
    return None


def _is_after_a_pause(first: Claim, second: Claim, page: Page) -> bool:
    """As in "seventy, uh, four"."""
    between = {token.text for token in page.tokens[first.at + 1 : second.at]}
    is_round = first.value.is_whole and first.value.text.endswith("0")
    return is_round and not between.isdisjoint(_PAUSES) and between <= {*_PAUSES, ",", "and"}


def _touches(before: Claim, claim: Claim, page: Page) -> bool:
    """As the 5 does in "gravity 36 5"."""
    text = page.plain.text
    between = text[before.value.end : claim.value.start]
    if text[before.value.end - 1] not in "0123456789'\"":
        return False
    lost_its_point = between == ". " and len(claim.value.text) == 1 and before.value.is_whole
    is_said_on = between == ", ·" and len(claim.value.text) == 1 and before.field == "bsw_pct"
    return lost_its_point or is_said_on or between.replace("·", "") in (" ", "", ".", ",", "-", " and ")


def _may_finish(gauge: Claim, claim: Claim, page: Page) -> bool:
    """As inches or quarters do that a line's end or an "uh" has parted from their gauge."""
    between = page.tokens[gauge.at + 1 : claim.at]
    is_relabelled = any(token.sort == "cue" and not token.cues & {"inch", "quarter"} for token in between)
    if gauge.field in LEVELS and any(token.text in _FINER for token in between[-3:]):
        return bool(Decimal(claim.value.text))
    if gauge.field in LEVELS and claim.cue("quarter") < 1.5 and 0 < Decimal(claim.value.text) < 4:
        return Decimal(gauge.value.text) % 1 == 0
    if (
        gauge.field not in LEVELS
        or sum(token.sort not in ("comma", "colon") for token in between) > 3
        or is_relabelled
    ):
        return False
    inches, part = Decimal(gauge.value.text), Decimal(claim.value.text)
    if inches % 12 == 0 and 0 < part < 12:
        return True
    return (
        inches % 1 == 0
        and 0 < part < 4
        and (part < 1 or not any(token.sort in ("line", "stop") for token in between))
    )


def _may_begin(claim: Claim, gauge: Claim, page: Page) -> bool:
    """As feet do that stand just before what was taken for the whole gauge."""
    between = page.tokens[claim.at + 1 : gauge.at]
    is_adjacent = all(token.sort == "cell" for token in between) and page.tokens[claim.at - 1].sort != "line"
    is_unmarked = not re.search("'|f", page.plain.lower[gauge.value.start : gauge.value.end])
    return (
        gauge.field in LEVELS
        and is_adjacent
        and is_unmarked
        and claim.cue("open", "close", "gauge") < 3
        and Decimal(claim.value.text) < 30
    )
