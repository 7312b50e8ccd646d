"""A writer's own corrections. One is followed only when it can be pinned to one value."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from decimal import Decimal

from runticket.reading.attach.context import GAUGE, GAUGES, OTHER, READINGS, SEAL, TEMPERATURE, UNKNOWN
from runticket.reading.attach.page import CLAUSE, Claim, Page, among
from runticket.reading.attach.tokens import Token
from runticket.reading.settle.doubts import Doubts
from runticket.reading.vocabulary import MEASURED
from runticket.ticket.fields import FIELDS

_UNLABELLED = (UNKNOWN, GAUGE, SEAL, TEMPERATURE)
_CORRECTABLE = MEASURED | {"tank", "open", "close", "date"}
_ESSENTIAL = {"closing_gauge_in", "temp_f", "gravity_api", "bsw_pct", "seal_off", "seal_on"}
_MOST_CLAIMS = 600
# In tokens: how far a correction's words may stand from its value.
_REACH, _REACH_OF_A_HESITATION = 40, 14


class Corrections:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._tokens = page.tokens
        self._markers = [
            at
            for at, token in enumerate(page.tokens)
            if (token.cues or token.text == "correct") and self._marks(at, token)
        ]
        self._followed: list[tuple[int, int]] = []
        self._retractions = not page.cues.isdisjoint(("not", "struck"))

    def _marks(self, at: int, token: Token) -> bool:
        if "fix" in token.cues or "hesitation" in token.cues:
            return not (
                "corrected" in token.cues
                and ("base" in token.cues or any(each.text == "60" for each in self._tokens[at + 1 : at + 2]))
            )
        if token.text in ("corrected", "correct"):
            names_a_field = token.text == "correct" and self._page.says(at + 1, at + 2, *_CORRECTABLE)
            return names_a_field or self._sort(at + 1) in ("colon", "line", "stop", "")
        return token.text == "no" and self._sort(at + 1) in ("comma", "colon") and self._sort(at - 1) != "cue"

    def _sort(self, at: int) -> str:
        return self._tokens[at].sort if 0 <= at < len(self._tokens) else ""

    def label_replacements(self) -> None:
        """In "temp 86, sorry, 68" and "68, not 86", the second value takes the field of the first."""
        if not (self._markers or self._retractions):
            return
        claims = self._page.claims
        for index, claim in enumerate(claims[:_MOST_CLAIMS]):
            if _is_unlabelled(claim) and self.is_withdrawn(claim):
                self._label_by_its_value(claim, claims[max(0, index - 1) : index + 2])
            before = claims[index - 1]
            if index and self._is_changed_from(before) and claim.at == before.at + 2:
                claim.take_meaning(before)
            if not index or not _is_unlabelled(claim) or claim.at - before.at >= _REACH:
                continue
            if self._between(before, claim) or self.is_withdrawn(claim) or self.is_withdrawn(before):
                replaced = _replaced(
                    claim, claims[max(0, index - (6 if claim.field == GAUGE else 3)) : index]
                )
                if replaced and (claim.field in _UNLABELLED or _kind(claim.field) == _kind(replaced.field)):
                    claim.take_meaning(replaced)

    def _label_by_its_value(self, withdrawn: Claim, beside: list[Claim]) -> None:
        """The 86 of a later "it's 68, not 86" shows which reading is meant."""
        quoted = [
            each
            for each in self._page.claims[:_MOST_CLAIMS]
            if each.value.text == withdrawn.value.text and each.field != UNKNOWN and each.cost <= 1.9
        ]
        if len({each.field for each in quoted}) == 1 and quoted[0].field in READINGS:
            for claim in beside:
                if claim is withdrawn or (
                    _is_unlabelled(claim)
                    and abs(claim.at - withdrawn.at) < 8
                    and _could_replace(claim, quoted[0])
                ):
                    claim.take_meaning(quoted[0])

    def _between(self, before: Claim, claim: Claim) -> list[Token]:
        first = bisect_right(self._markers, before.at)
        return [self._tokens[at] for at in self._markers[first : bisect_right(self._markers, claim.at)]]

    def is_withdrawn(self, claim: Claim) -> bool:
        """As in "not 86", "I wrote 86" and "86 crossed out"."""
        is_denied = self._retractions and (self._beside(claim, -1, "not") or self._beside(claim, 1, "struck"))
        return bool(is_denied) or self._is_changed_from(claim)

    def _is_changed_from(self, claim: Claim) -> bool:
        """As the first value is in "corrected from 86 to 68"."""
        return claim.at > 0 and "changed" in self._tokens[claim.at - 1].cues

    def is_denied(self, claim: Claim) -> bool:
        """Withdrawn in words that can mean nothing else."""
        word = self._retractions and (self._beside(claim, -1, "not") or self._beside(claim, 1, "struck"))
        return bool(word) and isinstance(word, Token) and word.text not in ("i", "had", "first", "originally")

    def _beside(self, claim: Claim, step: int, cue: str) -> Token | None:
        for at in range(claim.at + step, claim.at + 4 * step, step):
            if self._sort(at) not in ("cue", "filler", "colon", "cell"):
                break
            token = self._tokens[at]
            if cue in token.cues:
                closes_a_strike = (
                    token.text == "~~"
                    and self._sort(at - step) == "value"
                    and self._sort(at + step) == "value"
                    and step < 0
                    and self._tokens[at - 2].text == "~~"
                )
                return None if closes_a_strike else token
            if token.sort == "cue" and not token.cues & {"at", "from"}:
                break
        return None

    def winner(self, claims: list[Claim], value_of: Callable[[Claim], object]) -> Claim | None:
        """The claim that replaces the others, of several for one field that disagree."""
        if not (self._markers or self._retractions):
            return None
        claims = sorted(claims, key=self._page.when)
        withdrawn = {value_of(claim) for claim in claims if self.is_withdrawn(claim)}
        live = [claim for claim in claims if value_of(claim) not in withdrawn]
        if not live or len({value_of(claim) for claim in live}) > (1 if claims[0] not in live else 2):
            return None
        if claims[0] in live and self._takes_back_another_runs(claims):
            return None
        new = next(claim for claim in live if value_of(claim) == value_of(live[-1]))
        old = [claim for claim in claims if value_of(claim) != value_of(new)]
        stands_last = all(value_of(claim) == value_of(new) for claim in live[live.index(new) :])
        if (
            not stands_last
            or self._is_only_the_feet(new, old)
            or not (new is live[0] or self._is_announced(new, old))
        ):
            return None
        # Anyone can add a line to a ticket, so the slip itself or the rest of the account must bear it out.
        is_borne_out = self._follows(new, old) or self._is_in_mid_account(new) or self._is_owned_up_to(new)
        if not (is_borne_out or any(map(self._is_flagged, old))):
            return None
        self._followed += [(claim.at - _REACH, claim.at + _REACH) for claim in claims]
        return new

    def _is_only_the_feet(self, new: Claim, old: list[Claim]) -> bool:
        """As in "4' 2 1/4", no, 3 foot", where the inches may still stand."""
        if new.value.form != "gauge" or float(new.value.text) % 12 or not float(old[0].value.text) % 12:
            return False
        written = self._page.plain.lower[new.value.start : new.value.end + 9]
        return not re.search(r"0|even|flat|exact|no inch", written)

    def _takes_back_another_runs(self, claims: list[Claim]) -> bool:
        quoted = {(claim.field, claim.value.text) for claim in claims if self.is_withdrawn(claim)}
        others = (claim for claim in self._page.claims[:_MOST_CLAIMS] if claim not in claims)
        return any((claim.field, claim.value.text) in quoted for claim in others)

    def _is_announced(self, new: Claim, old: list[Claim]) -> bool:
        """Whether a correction's words lead to this value, with no value of another field between."""
        if new.cue("reported") < 2:
            return False
        claims = self._page.claims
        index = self._page.index(new)
        while (
            index
            and (
                claims[index - 1].value.text in (new.value.text, *(each.value.text for each in old))
                or claims[index - 1].field in ("tank_id", "lease_id", "ticket_no", "time", UNKNOWN)
            )
            and not self._between(claims[index - 1], new)
        ):
            index -= 1
        since = claims[index - 1].at if index else -1
        markers = [self._tokens[at] for at in self._markers if max(since, new.at - _REACH) < at < new.at]
        if any(
            "hesitation" not in token.cues and token.text != "no" for token in markers
        ) or self._is_marked_after(new):
            return True
        is_close = any(new.at - _REACH_OF_A_HESITATION < at < new.at for at in self._markers)
        return bool(markers) and is_close and self._follows(new, old)

    def _is_marked_after(self, claim: Claim) -> bool:
        following = self._tokens[claim.at + 1 : claim.at + 3]
        return any(token.text in ("corrected", "correction") for token in following) and self._sort(
            claim.at + 2
        ) in ("line", "", "stop")

    def _follows(self, new: Claim, old: list[Claim]) -> bool:
        """Whether the old value stands next to the new, with at most a gravity's temperature between."""
        claims, index = self._page.claims, self._page.index(new)
        passed = ("tank_id", "lease_id", "time", "date", "gravity_temp_f", OTHER, UNKNOWN)
        before = [
            claim for claim in claims[max(0, index - 5) : index] if claim in old or claim.field not in passed
        ]
        beside = [claim for claim in (*before[-1:], *claims[index + 1 : index + 2]) if claim in old]
        # A hauler gains most by a lower BS&W.
        lines = 0 if new.field == "bsw_pct" else 3 if len(old) > 1 else 1
        return any(
            abs(new.at - claim.at) < _REACH and abs(new.line - claim.line) <= lines for claim in beside
        )

    def _is_owned_up_to(self, new: Claim) -> bool:
        """As in "P.S. I copied the closing gauge wrong. It is ...". BS&W and seals are never changed so."""
        is_measured = new.field in (*GAUGES, "temp_f", "gravity_api", "gravity_temp_f")
        near = range(max(0, new.at - 25), min(len(self._tokens), new.at + 8))
        has_one_run = len({each.value.text for each in among(self._page.claims, "seal_on", "seal_off")}) < 3
        return is_measured and has_one_run and new.cost < 4 and any(map(self._admits, near))

    def _admits(self, at: int) -> bool:
        """ "I copied it wrong" does. "Call if something's wrong" does not."""
        if self._tokens[at].text != "wrong":
            return "admission" in self._tokens[at].cues
        start = self._page.around(at, 12, CLAUSE)[0]
        return any(token.text in ("i", "he", "she", "we") for token in self._tokens[start:at])

    def _is_flagged(self, slip: Claim) -> bool:
        """As in "3 ft 1 in (see remarks)"."""
        return self._page.says(slip.at, self._page.until(slip.at, slip.at + 4, ("line",)), "flagged")

    def _is_in_mid_account(self, new: Claim) -> bool:
        """Whether the writer goes on to give readings that the ticket had not yet given."""
        before = {claim.field for claim in self._page.claims if claim.at <= new.at}
        return any(claim.at > new.at and claim.field in _ESSENTIAL - before for claim in self._page.claims)

    def replaces(self, before: Claim, claim: Claim) -> bool:
        """Whether a claim corrects the one just before it."""
        if claim.at - before.at > _REACH_OF_A_HESITATION or not self._between(before, claim):
            return False
        self._followed.append((before.at, claim.at + _REACH_OF_A_HESITATION))
        return True

    def is_followed(self, claim: Claim) -> bool:
        return self._is_answered(claim.at)

    def _is_answered(self, at: int) -> bool:
        return any(start <= at <= end for start, end in self._followed[:200])

    def doubt_the_rest(self, doubts: Doubts) -> None:
        """Words of correction beside a reading, that no change of value answered."""
        for at in self._markers:
            token = self._tokens[at]
            if "fix" not in token.cues or self._is_answered(at) or self._page.is_in_a_question(at):
                continue
            clause = self._clause(at)
            if token.text == "should" and not any(
                each.value or each.text[0].isdigit()
                for each in self._tokens[at + 1 : at + 3]
                if self._tokens[at + 1].text not in ("about", "around")
            ):
                continue
            is_plain = token.text in ("scratch", "strike", "belay") or (
                token.text == "wrong" and self._tokens[at - 1].text == "that's"
            )
            if is_plain or any(each.cues & _CORRECTABLE or _is_a_reading(each) for each in clause):
                words = " ".join(self._page.plain.quote(clause[0].start, clause[-1].end).split())
                doubts.add(
                    "unclear_correction",
                    None,
                    f"The ticket corrects something, but not clearly: “{words[:120]}”.",
                )

    def _clause(self, at: int) -> list[Token]:
        start = end = at
        while at - start < 8 and self._sort(start - 1) not in ("stop", "line", ""):
            start -= 1
        while end - at < 8 and self._sort(end + 1) not in ("stop", "line", ""):
            end += 1
        return self._tokens[start : end + 1]


def _is_unlabelled(claim: Claim) -> bool:
    return claim.field in _UNLABELLED or (claim.cost > 1.9 and claim.field in FIELDS)


def _is_a_reading(token: Token) -> bool:
    return token.value is not None and (token.value.form in ("gauge", "percent") or "." in token.value.text)


def _kind(field: str) -> str:
    return FIELDS[field].kind if field in FIELDS else field


def _replaced(claim: Claim, earlier: Iterable[Claim]) -> Claim | None:
    """The latest claim that this one could stand in for, unless an earlier one is nearer in size."""
    alike = [
        each
        for each in earlier
        if (each.field in FIELDS or each.field in _UNLABELLED[1:]) and _could_replace(claim, each)
    ]
    if claim.value.form in ("gauge", "inches", "pair") and len({each.field for each in alike}) > 1:
        nearest = min(alike, key=lambda each: abs(Decimal(each.value.text) - Decimal(claim.value.text)))
        return nearest if nearest.field == alike[-1].field else None
    return alike[-1] if alike else None


def _could_replace(claim: Claim, other: Claim) -> bool:
    value, kind = claim.value, _kind(other.field)
    if value.form in ("gauge", "pair", "inches") or value.as_gauge:
        if kind == "gauge" and other.value.form != "code":
            return (value.form == "inches") == (
                other.value.form in ("inches", "number") and not other.value.as_gauge
            )
        if value.form != "number":
            return False
    if value.form == "code" or other.value.form == "code":
        return (
            value.form == other.value.form
            and kind in ("seal", "ticket_no")
            and abs(len(value.text) - len(other.value.text)) < 4
        )
    if kind not in ("temperature", "gravity", "percent", "barrels") or value.form not in (
        "number",
        other.value.form,
        "degrees",
        "fahrenheit",
    ):
        return False
    size = Decimal(value.text)
    if kind == "temperature":
        return value.is_whole == other.value.is_whole and 20 <= size <= 200
    return {
        "gravity": 5 <= size <= 90 and not value.is_whole,
        "percent": size < 5 and not value.is_whole,
        "barrels": size > 90,
    }[kind]
