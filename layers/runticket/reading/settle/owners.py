"""Whose each value is, on a ticket that names several tanks: by row, by column, by clause or by order."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from runticket.reading.attach.context import (
    GAUGE,
    GAUGES,
    METRIC,
    OTHER,
    READINGS,
    SEAL,
    STOCK,
    TEMPERATURE,
    TOTAL,
    UNKNOWN,
)
from runticket.reading.attach.page import CLAUSE, LINE, SENTENCE, Claim, Page
from runticket.reading.grammar.codes import LIKE_A_PHONE
from runticket.reading.grammar.known import tank_tail
from runticket.reading.settle.lists import LABELS, carry_labels_along, lists
from runticket.reading.vocabulary import MEASURED
from runticket.ticket.fields import RUN_FIELDS

OF_A_RUN = (RUN_FIELDS.keys() - {"tank_id"}) | READINGS | {UNKNOWN, METRIC, STOCK, TOTAL, "time"}

_WIDEST_TABLE = 12
_ORDINALS = {"1st": 0, "former": 0, "2nd": 1, "latter": 1, "3rd": 2}


class Owners:
    def __init__(self, page: Page, mentions: list[Claim], set_aside: Iterable[Claim]) -> None:
        self._page, self._mentions = page, mentions
        # The mention that each value goes with. A standing tank's values go with none.
        self.of: dict[Claim, Claim | None] = dict.fromkeys(set_aside)
        # Values that come before any tank's name, and values that stand between two tanks' columns.
        self.unplaced: list[Claim] = []
        self.unclear: list[Claim] = []
        # Once a full row is seen not to line up with the names, place shows nothing.
        self._is_ragged = False
        if len(mentions) > 1:
            carry_labels_along(page.claims)
            self._by_lists()
            self._by_ordinal()
            self._by_names_after()
            self._by_row_or_clause()
            self._by_line_number()
            self._by_closing_names()
        self._by_order()

    def _give(self, claims: Iterable[Claim], mention: Claim) -> None:
        for claim in claims:
            if claim.field in OF_A_RUN:
                self.of.setdefault(claim, mention)

    def _by_lists(self) -> None:
        """In "T3 and T2 ... opened at A and B", a list of like values follows the last list of tanks."""
        tanks: list[Claim] = []
        is_current = False
        for listed in lists(self._page):
            first, *rest = listed
            if first.field == "tank_id":
                is_current = len({tank_tail(each.value.text) for each in listed}) == len(listed) > 1
                tanks = listed if is_current and set(listed) <= set(self._mentions) else tanks
                continue
            says_so = "in_turn" in self._page.cues
            is_unlabelled = all(
                each.field in (UNKNOWN, GAUGE, SEAL, TEMPERATURE, first.field) for each in rest
            )
            if (
                len(listed) == len(tanks)
                and first.field in RUN_FIELDS
                and is_unlabelled
                and (is_current or says_so)
            ):
                for claim, mention in zip(listed, tanks, strict=True):
                    claim.take_meaning(first)
                    self.of.setdefault(claim, mention)

    def _by_ordinal(self) -> None:
        """As in "142.2 barrels out of the first tank" and "0.4 on the latter"."""
        tokens = self._page.tokens
        tanks = list({tank_tail(each.value.text): each for each in self._mentions}.values())
        for claim in self._page.claims:
            end = self._page.until(claim.at + 1, claim.at + 9, (*CLAUSE, "value"))
            for at in range(claim.at + 2, end):
                place = _ORDINALS.get(tokens[at].text, len(tanks))
                stands_alone = at + 1 == end or tokens[at + 1].text in ("tank", "and", "one")
                is_whose = tokens[at - 1].text in ("the", "on", "for")
                if place < len(tanks) and is_whose and stands_alone and not tokens[at].cues & MEASURED:
                    self._give([claim], tanks[place])

    def _by_names_after(self) -> None:
        """Where like values each have their tank after them: "BS&W 0.2 (tank 2), 0.35 (tank 3)"."""
        page, mentions = self._page, set(self._mentions)
        for last in self._mentions:
            pairs: list[tuple[Claim, Claim]] = []
            index = page.index(last)
            ends_a_sentence = all(token.sort in SENTENCE for token in page.tokens[last.at + 1 : last.at + 2])
            while ends_a_sentence and index > 0 and page.claims[index] in mentions:
                claim, mention = page.claims[index - 1 : index + 1]
                is_alike = claim.field == (pairs[0][0] if pairs else claim).field and claim.field in READINGS
                if not is_alike or page.until(claim.at, claim.at + 5, CLAUSE) < mention.at:
                    break
                pairs.append((claim, mention))
                index -= 2
            for claim, mention in pairs if len(pairs) > 1 else ():
                self._give([claim], mention)

    def _by_row_or_clause(self) -> None:
        """A table's row belongs to its tank, and "70 on tank 2" to tank 2, wherever the name stands."""
        page = self._page
        for line, found in groupby(self._mentions, lambda mention: mention.line):
            named = list(found)
            for mention in named:
                if line in page.layout.rows and len(named) == 1:
                    self._give(page.claims_in(page.until(mention.at, -1, LINE), mention.at), mention)
                elif self._closes_a_clause(mention):
                    self._give(self._clause_before(mention), mention)

    def _by_line_number(self) -> None:
        """Where one table numbers the tanks' rows, and further tables give only those numbers."""
        numbered: dict[str, Claim] = {}
        for line, found in groupby(self._page.claims, lambda claim: claim.line):
            first, *rest = found
            if (
                line not in self._page.layout.rows
                or first.field not in (UNKNOWN, OTHER)
                or not first.value.is_whole
            ):
                continue
            named = [claim for claim in rest if claim.field == "tank_id"]
            if len(named) == 1 and named[0] in self._mentions:
                numbered[first.value.text] = named[0]
            elif not named and first.value.text in numbered and len(first.value.text) < 3:
                self._give(rest, numbered[first.value.text])

    def _closes_a_clause(self, mention: Claim) -> bool:
        before = self._page.tokens[max(0, mention.at - 3) : mention.at]
        after = [
            token for token in self._page.tokens[mention.at + 1 : mention.at + 3] if "tank" not in token.cues
        ]
        leads = any(token.text in ("on", "for", "from", "in", "of", "off") for token in before)
        return leads and (not after or after[0].sort in CLAUSE or after[0].text == "and")

    def _clause_before(self, mention: Claim) -> list[Claim]:
        start = self._page.until(mention.at, mention.at - 14, SENTENCE)
        claims = self._page.claims_in(start, mention.at)
        earlier = [claim.at for claim in claims if claim.field == "tank_id"]
        own = [claim for claim in claims if claim.at > max(earlier, default=-1)]
        is_whole = len(own) <= 2 if earlier else start > mention.at - 14
        return own if own and is_whole and mention.at - own[-1].at <= 6 else []

    def _by_closing_names(self) -> None:
        """Where every tank is named after its readings: "... That was tank 2."."""
        places = [0, *(mention.at for mention in self._mentions), len(self._page.tokens)]
        *blocks, rest = (self._page.claims_in(start, end) for start, end in pairwise(places))
        gauged = all(
            any(claim.field in GAUGES and claim not in self.of for claim in block) for block in blocks
        )
        if gauged and not any(claim.field in READINGS for claim in rest):
            for block, mention in zip(blocks, self._mentions, strict=True):
                self._give(block, mention)

    def _by_order(self) -> None:
        """Every other value goes to the tank last named, or to its column's."""
        mentions = set(self._mentions)
        columns: list[Claim] = []
        for _, found in groupby(self._page.claims, lambda claim: claim.line):
            line = list(found)
            named = [claim for claim in line if claim in mentions]
            if _stand_side_by_side(named, line):
                columns = named
            elif len(columns) > 1 and not named:
                self._by_column(
                    [claim for claim in line if claim.field in OF_A_RUN and claim not in self.of], columns
                )
            else:
                columns = self._along_a_line(line, mentions, columns[-1:])

    def _along_a_line(self, line: list[Claim], mentions: set[Claim], current: list[Claim]) -> list[Claim]:
        for claim in line:
            if claim in mentions:
                current = [claim]
            elif current:
                self._give([claim], current[0])
            elif claim.field in OF_A_RUN and claim not in self.of:
                self.unplaced.append(claim)
        return current

    def _by_column(self, claims: list[Claim], columns: list[Claim]) -> None:
        is_row = len(claims) == len(columns) and all(
            claim.field in READINGS or claim.field == UNKNOWN for claim in claims
        )
        if is_row and all(claim.cue(*LABELS) > 3 for claim in claims[1:]):
            # "Open: A / B" labels only its first value.
            for claim in claims[1:]:
                claim.take_meaning(claims[0])
        elif is_row and len(claims) == 2 and self._labels_lie_between(*claims):
            # The labels run down the middle.
            claims[0].take_meaning(claims[1])
        for field in dict.fromkeys(claim.field for claim in claims):
            alike = [claim for claim in claims if claim.field == field]
            share, spare = divmod(len(alike), len(columns))
            in_order = not spare and (share == 1 or field in (GAUGE, SEAL, TEMPERATURE, "time"))
            for index, claim in enumerate(alike):
                if column := columns[index // share] if in_order else self._column_of(claim, columns):
                    self.of[claim] = column
                    self._is_ragged |= (
                        in_order
                        and share == 1
                        and field in READINGS
                        and self._column_of(claim, columns) is not column
                    )
                elif field in READINGS or (
                    field == UNKNOWN and not claim.value.is_whole and not _is_a_phone(claim)
                ):
                    self.unclear.append(claim)

    def _labels_lie_between(self, left: Claim, right: Claim) -> bool:
        tokens = self._page.tokens
        before = tokens[self._page.until(left.at, -1, LINE) + 1 : left.at]
        return not any(token.sort == "cue" for token in before) and self._page.says(
            left.at, right.at, *LABELS, "gross"
        )

    def _column_of(self, claim: Claim, columns: list[Claim]) -> Claim | None:
        line, heads = (self._page.layout.lines[each.line] for each in (claim, columns[0]))
        if line.bars > 1 and line.bars == heads.bars:
            index = line.index_of(claim.value)
            return next((each for each in reversed(columns) if heads.index_of(each.value) <= index), None)
        if len(heads.cells) == 1 or line.bars != heads.bars or self._is_ragged:
            return None
        nearest, second = sorted(columns, key=lambda column: self._offset(column, claim))[:2]
        distance, spacing = self._offset(nearest, claim), self._offset(nearest, second)
        return nearest if max(5, distance) < spacing and distance * 2 < self._offset(second, claim) else None

    def _offset(self, one: Claim, other: Claim) -> int:
        """In characters, between the left edges or the right, whichever line up better."""
        column = self._page.plain.column
        left = column(one.value.start) - column(other.value.start)
        return min(abs(left), abs(column(one.value.end - 1) - column(other.value.end - 1)))


def _is_a_phone(claim: Claim) -> bool:
    return not claim.value.known and bool(LIKE_A_PHONE.fullmatch(claim.value.text))


def _stand_side_by_side(named: list[Claim], line: list[Claim]) -> bool:
    distinct = len({tank_tail(mention.value.text) for mention in named}) == len(named)
    return 1 < len(named) <= _WIDEST_TABLE and distinct and not any(claim.field in READINGS for claim in line)
