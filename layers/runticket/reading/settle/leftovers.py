"""The safety net: whatever looks like a reading and is not accounted for becomes a doubt."""

import re
from decimal import Decimal

from runticket.reading.attach.context import GAUGE, METRIC, SEAL, STOCK, TEMPERATURE, UNKNOWN
from runticket.reading.attach.page import CLAUSE, SENTENCE, Claim, Page
from runticket.reading.grammar.codes import Shapes
from runticket.reading.settle.corrections import Corrections
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.elsewhere import is_of_elsewhere
from runticket.reading.settle.parts import LEVELS, READ, Guess, neighbour, part_of_a_reading
from runticket.ticket.fields import FIELDS, NUMERIC_KINDS, REQUIRED
from runticket.ticket.readings import Run

_TALLEST_TANK_INCHES = 480
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_BARRELS = ("barrels", "gross", "count")
_ROUGHLY = ("got", "about", "around", "roughly")
_IN_A_PLACE = re.compile(r" in [A-Z][a-z]")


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
            if claim.field in READ and corrections.is_followed(claim)
        }
        for claim in claims:
            if claim.field == METRIC:
                doubts.add(
                    "metric_units",
                    None,
                    f"{doubts.quoted(claim)} is in metric units, which are not converted.",
                    index,
                )
            is_set_aside = claim.field == STOCK or (
                claim.field == "driver_net_bbl" and self._is_loosely_net(claim)
            )
            if is_set_aside and self._may_be_the_load(claim):
                doubts.unexplained("driver_bbl", claim, "the driver's barrels", index)
            if claim.field not in (GAUGE, SEAL, TEMPERATURE, UNKNOWN) or self._page.is_asked(claim):
                continue
            if is_of_elsewhere(claim, self._page):
                continue
            repeats = self._repeats(claim)
            is_taken_back = corrections.is_denied(claim) and not corrections.is_followed(claim)
            if is_taken_back and (repeats or self._is_a_named_part(claim)):
                doubts.add(
                    "unclear_correction", None, f"The ticket takes back {doubts.quoted(claim)}.", index
                )
            elif not (repeats or corrections.is_withdrawn(claim)) and (
                guess := part_of_a_reading(claim, self._page) or self._guess(claim)
            ):
                doubts.unexplained(guess[0], claim, guess[1], index)

    def _is_a_named_part(self, claim: Claim) -> bool:
        """As the 1/4 is in "close was 3/4 not 1/4"."""
        page = self._page
        is_named = page.says(max(0, claim.at - 6), claim.at, "open", "close", "gauge", "ticket", "seal")
        return is_named and page.tokens[claim.at - 2].value is not None

    def _repeats(self, claim: Claim) -> bool:
        feet = [Decimal(self._run.value(field) or 0) // 12 * 12 for field in LEVELS]
        if (
            claim.value.form == "gauge"
            and Decimal(claim.value.text) in feet
            and neighbour(claim, -1, self._page)
        ):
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

    def _is_loosely_net(self, claim: Claim) -> bool:
        """As in "183.4 bbl, net to follow" and "Net: N/A  Barrels: 183.4"."""
        page = self._page
        end = page.until(claim.at + 1, claim.at + 8, (*CLAUSE, "cell", "value"))
        after = [
            token.text for token in page.tokens[claim.at + 1 : end] if not token.cues & {"barrels", "filler"}
        ]
        return page.says(claim.at - 4, claim.at, "blank") or ("net" in after and after != ["net"])

    def _lacking(self, *fields: str) -> str | None:
        return next((field for field in fields if field not in self._run.fields), None)

    def _guess(self, claim: Claim) -> Guess | None:
        before = neighbour(claim, -1, self._page)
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
        is_opposed = any(token.text == "but" for token in page.tokens[tank.at : claim.at])
        is_near = page.until(claim.at, claim.at - 9, SENTENCE) < tank.at < claim.at
        return (
            is_last
            and is_near
            and (is_opposed or page.says(claim.at - 2, claim.at, "fix", "hesitation", "haul"))
        )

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
            return self._lacking(*LEVELS), "a gauge"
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
            return bool(self._lacking(*LEVELS))
        if claim.value.form == "number":
            return claim.cost < 3.5 or bool(self._lacking(*LEVELS))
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
        is_roughly_given = self._page.tokens[claim.at - 1].text in _ROUGHLY and all(
            token.sort in CLAUSE for token in following
        )
        return is_roughly_given or claim.cue(*_BARRELS) < 4 or claim.cue("haul") < 0.3 or is_aboard

    def _is_among_readings(self, claim: Claim) -> bool:
        """Beside one on its line, or on a line of its own."""
        around = self._page.tokens[max(0, claim.at - 1) : claim.at + 2]
        beside = (neighbour(claim, -1, self._page), neighbour(claim, 1, self._page))
        is_alone = all(token.value or token.sort in ("line", "stop") for token in around)
        return is_alone or any(
            each and each.line == claim.line and abs(each.at - claim.at) < 9 for each in beside
        )


def _comparable(text: str) -> object:
    return Decimal(text) if _NUMBER.fullmatch(text) else text
