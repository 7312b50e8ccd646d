"""The safety net: whatever looks like a reading and is not accounted for becomes a doubt."""

import re
from decimal import Decimal

from runticket.reading.attach.context import GAUGE, METRIC, SEAL, STOCK, TEMPERATURE, UNKNOWN
from runticket.reading.attach.page import CLAUSE, SENTENCE, Claim, Page
from runticket.reading.grammar.codes import Shapes
from runticket.reading.settle.corrections import Corrections
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.elsewhere import is_of_elsewhere
from runticket.ticket.fields import FIELDS, NUMERIC_KINDS, REQUIRED
from runticket.ticket.readings import Run

# The field that a loose value may belong to, and what it looks like in words.
Guess = tuple[str | None, str]

_TALLEST_TANK_INCHES = 480
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_BARRELS = ("barrels", "gross", "count")
_FINER = ("eighths", "8ths", "sixteenths", "16ths", "num", "numerator")
_IN_A_PLACE = re.compile(r" in [A-Z][a-z]")
_GAUGES = ("opening_gauge_in", "closing_gauge_in")
_READINGS = (
    *_GAUGES,
    "temp_f",
    "gravity_api",
    "gravity_temp_f",
    "bsw_pct",
    "driver_bbl",
    "seal_off",
    "seal_on",
)


class Leftovers:
    def __init__(self, run: Run, page: Page, seals: Shapes) -> None:
        self._run, self._page, self._seals = run, page, seals
        kinds = NUMERIC_KINDS | {"seal"}
        self._read = {
            _comparable(found.value) for field, found in run.fields.items() if FIELDS[field].kind in kinds
        }

    def doubt(self, claims: list[Claim], index: int, corrections: Corrections, doubts: Doubts) -> None:
        self._read |= {
            _comparable(claim.value.text)
            for claim in claims
            if claim.field in _READINGS and corrections.is_followed(claim)
        }
        for claim in claims:
            if claim.field == METRIC:
                doubts.add(
                    "metric_units",
                    None,
                    f"{doubts.quoted(claim)} is in metric units, which are not converted.",
                    index,
                )
            if claim.field == STOCK and self._may_be_the_load(claim):
                doubts.unexplained("driver_bbl", claim, "the driver's barrels", index)
            if claim.field not in (GAUGE, SEAL, TEMPERATURE, UNKNOWN) or self._page.is_asked(claim):
                continue
            if is_of_elsewhere(claim, self._page):
                continue
            if self._repeats(claim):
                if corrections.is_denied(claim) and not corrections.is_followed(claim):
                    doubts.add(
                        "unclear_correction", None, f"The ticket takes back {doubts.quoted(claim)}.", index
                    )
            elif not corrections.is_withdrawn(claim) and (
                guess := self._part_of_a_reading(claim) or self._guess(claim)
            ):
                doubts.unexplained(guess[0], claim, guess[1], index)

    def _repeats(self, claim: Claim) -> bool:
        feet = [Decimal(self._run.value(field) or 0) // 12 * 12 for field in _GAUGES]
        if claim.value.form == "gauge" and Decimal(claim.value.text) in feet and self._neighbour(claim, -1):
            return True
        seals = (self._run.value("seal_off") or "", self._run.value("seal_on") or "")
        if claim.value.form == "code" and any(seal.endswith(claim.value.text) for seal in seals):
            return True
        return any(
            text and _comparable(text) in self._read for text in (claim.value.text, claim.value.as_gauge)
        )

    def _may_be_the_load(self, claim: Claim) -> bool:
        """Barrels that a nearby word, such as "last" or "made", gave to something else."""
        value = claim.value
        is_a_figure = not value.is_whole or self._follows(claim, "made")
        is_barrels = value.form == "number" and is_a_figure and 90 < Decimal(value.text) < 700
        return is_barrels and bool(self._lacking("driver_bbl")) and claim.cue("open", "close") > 1.5

    def _lacking(self, *fields: str) -> str | None:
        return next((field for field in fields if field not in self._run.fields), None)

    def _neighbour(self, claim: Claim, step: int) -> Claim | None:
        claims = self._page.claims
        index = self._page.index(claim) + step
        return claims[index] if 0 <= index < len(claims) and claims[index].field in _READINGS else None

    def _part_of_a_reading(self, claim: Claim) -> Guess | None:
        """A figure so near a reading that it may be a piece of it."""
        if claim.value.form not in ("number", "pair", "inches") or claim.cue("thing") < 3:
            return None
        before, after = self._neighbour(claim, -1), self._neighbour(claim, 1)
        if before and (self._touches(before, claim) or self._may_finish(before, claim)):
            return before.field, f"a part of the {FIELDS[before.field].label}"
        if (
            before
            and claim.at - before.at < 6
            and claim.value.form == "number"
            and self._page.says(before.at, claim.at, "fix", "hesitation")
        ):
            return before.field, f"a correction of the {FIELDS[before.field].label}"
        if after and self._may_begin(claim, after):
            return after.field, f"a part of the {FIELDS[after.field].label}"
        return None

    def _touches(self, before: Claim, claim: Claim) -> bool:
        """As the 5 does in "gravity 36 5"."""
        text = self._page.plain.text
        between = text[before.value.end : claim.value.start]
        if text[before.value.end - 1] not in "0123456789'\"":
            return False
        lost_its_point = between == ". " and len(claim.value.text) == 1 and before.value.is_whole
        return lost_its_point or between.replace("·", "") in (" ", "", ".", ",", "-", " and ")

    def _may_finish(self, gauge: Claim, claim: Claim) -> bool:
        """As inches or quarters do that a line's end or an "uh" has parted from their gauge."""
        between = self._page.tokens[gauge.at + 1 : claim.at]
        is_relabelled = any(token.sort == "cue" and not token.cues & {"inch", "quarter"} for token in between)
        if gauge.field in _GAUGES and any(token.text in _FINER for token in between[-3:]):
            return bool(Decimal(claim.value.text))
        if gauge.field in _GAUGES and claim.cue("quarter") < 1.5 and 0 < Decimal(claim.value.text) < 4:
            return Decimal(gauge.value.text) % 1 == 0
        if (
            gauge.field not in _GAUGES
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

    def _may_begin(self, claim: Claim, gauge: Claim) -> bool:
        """As feet do that stand just before what was taken for the whole gauge."""
        between = self._page.tokens[claim.at + 1 : gauge.at]
        is_adjacent = (
            all(token.sort == "cell" for token in between) and self._page.tokens[claim.at - 1].sort != "line"
        )
        is_unmarked = not re.search("'|f", self._page.plain.lower[gauge.value.start : gauge.value.end])
        return (
            gauge.field in _GAUGES
            and is_adjacent
            and is_unmarked
            and claim.cue("open", "close", "gauge") < 3
            and Decimal(claim.value.text) < 30
        )

    def _guess(self, claim: Claim) -> Guess | None:
        before = self._neighbour(claim, -1)
        if before and self._page.is_twin(before, claim):
            return before.field, f"another {FIELDS[before.field].label}"
        if before and before.field == "temp_f" and self._follows(claim, "middle", "mid"):
            return "temp_f", "the temperature at the middle of the oil"
        if self._may_be_another_tank(claim):
            return "tank_id", "another tank"
        return self._guess_by_kind(claim)

    def _follows(self, claim: Claim, *words: str) -> bool:
        return any(token.text in words for token in self._page.tokens[max(0, claim.at - 2) : claim.at])

    def _may_be_another_tank(self, claim: Claim) -> bool:
        """As the 2 is in "tank 3, sorry, 2" and "tank 3 was locked so I took 2"."""
        page = self._page
        tank = page.claims[page.index(claim) - 1]
        if tank.field != "tank_id" or not claim.value.is_whole or len(claim.value.text) > 1:
            return False
        is_last = all(
            token.sort in CLAUSE or "open" in token.cues for token in page.tokens[claim.at + 1 : claim.at + 2]
        )
        is_near = page.until(claim.at, claim.at - 9, SENTENCE) < tank.at < claim.at
        return is_last and is_near and page.says(claim.at - 2, claim.at, "fix", "hesitation", "haul")

    def _guess_by_kind(self, claim: Claim) -> Guess | None:
        value = claim.value
        if claim.field == SEAL and not (
            self._seals.resembles(value.text)
            or claim.cue("seal") < 1.5
            or self._lacking("seal_off", "seal_on")
        ):
            return None
        if claim.field == SEAL or (value.form == "code" and self._could_be_a_seal(value.text)):
            return self._lacking("seal_off", "seal_on"), "a seal"
        if self._run.kind in ("turndown", "water_draw"):
            return None
        if claim.field == GAUGE and self._could_be_a_gauge(claim):
            return self._lacking(*_GAUGES), "a gauge"
        if claim.field == TEMPERATURE:
            field = self._lacking("temp_f", "gravity_temp_f")
            return (
                (field, "a temperature")
                if field or claim.cue("temp") < 6 or self._is_among_readings(claim)
                else None
            )
        if value.form == "percent":
            return ("bsw_pct", "a BS&W") if 0 < Decimal(value.text) <= 5 else None
        return self._guess_number(claim) if value.form == "number" else None

    def _could_be_a_gauge(self, claim: Claim) -> bool:
        if claim.value.form == "pair" and claim.value.text == "124.00":
            # A radio's "10-4".
            return bool(self._lacking(*_GAUGES))
        if claim.value.form == "number":
            return claim.cost < 3.5 or bool(self._lacking(*_GAUGES))
        is_in_a_place = _IN_A_PLACE.match(self._page.plain.text, claim.value.end - 3)
        is_slight = Decimal(claim.value.text) < 7 or is_in_a_place
        is_small_talk = claim.value.form == "inches" and is_slight and claim.cue("gauge") > 2
        return not is_small_talk and 1 <= Decimal(claim.value.text) < _TALLEST_TANK_INCHES

    def _could_be_a_seal(self, code: str) -> bool:
        """A phone number may have a seal's length, but seldom starts as the ticket's own seals do."""
        seals = [self._run.value("seal_off"), self._run.value("seal_on")]
        starts_alike = any(seal is None or re.sub(r"\D", "", seal)[:2] == code[:2] for seal in seals)
        return self._seals.resembles(code) and (starts_alike or not code.isdigit())

    def _guess_number(self, claim: Claim) -> Guess | None:
        value, size = claim.value, Decimal(claim.value.text)
        if (
            self._lacking("driver_bbl")
            and 40 <= size <= 1000
            and (not value.is_whole or self._is_called_barrels(claim, size))
        ):
            return "driver_bbl", "the driver's barrels"
        is_decimal = "." in self._page.plain.text[value.start : value.end] and size < 1000
        if is_decimal and (self._lacking(*REQUIRED[self._run.kind]) or self._is_among_readings(claim)):
            return None, "a reading"
        return None

    def _is_called_barrels(self, claim: Claim, size: Decimal) -> bool:
        if size < 90:
            return claim.cue(*_BARRELS) < 1.5
        following = self._page.tokens[claim.at + 1 : claim.at + 2]
        is_aboard = any("count" in token.cues and token.text in ("on", "aboard") for token in following)
        return claim.cue(*_BARRELS) < 4 or claim.cue("haul") < 0.3 or is_aboard

    def _is_among_readings(self, claim: Claim) -> bool:
        """Beside one on its line, or on a line of its own."""
        around = self._page.tokens[max(0, claim.at - 1) : claim.at + 2]
        beside = (self._neighbour(claim, -1), self._neighbour(claim, 1))
        is_alone = all(token.value or token.sort in ("line", "stop") for token in around)
        return is_alone or any(
            each and each.line == claim.line and abs(each.at - claim.at) < 9 for each in beside
        )


def _comparable(text: str) -> object:
    return Decimal(text) if _NUMBER.fullmatch(text) else text
