"""Tells a ticket's own number from the other codes on it."""

import re
from itertools import pairwise

from runticket.reading.attach.context import OTHER, PAPER, SEAL, SEALS, SERIAL, UNKNOWN
from runticket.reading.attach.page import Claim, Page, among
from runticket.reading.grammar.scanner import Scanner
from runticket.reading.settle.choice import Chooser
from runticket.reading.settle.doubts import Doubts

_LABELLED, _CALLED_A_NUMBER, _BARE, _FAINTLY_OTHER, _DOUBTFUL = range(5)
# Spoken digits that start with a year, or pause once early on, as "26-04566" is said.
_MAY_HIDE_A_DASH = re.compile(
    r"(?:2[4-9]|2[ -]·[4-9])(?:,? ·\d+){3,}|\d(?:[ ·-]{0,2}\d){1,2},(?:(?:[ -]·\d){5,}|(?:,?[ -]·\d){6,})"
)
# A number this long is usually printed in groups, which speech does not show.
_LONG_NUMBER = 9
_GOES_ON = re.compile(r" {2,6}·\d[ -]·\d")
_EMPTY_LABEL = re.compile(
    r"(?:^|  )(?:run )?(?:ticket|tkt)(?: no\.?| number| #)? {0,40}[:=](?: {4}| *$)", re.M
)
_JOINED_BEFORE = re.compile(r"(?<![\w.])([A-Z\d]{1,6})[/._]\Z")
_JOINED_AFTER = re.compile(r"[/._]([A-Z\d]{1,6})\b")
_ISO_DATE = re.compile(r"\d{4}-[01]\d-[0-3]\d")
# A letter, a revision or a book's number that stands just apart from the number, and ends its entry.
_APART_AFTER = re.compile(r" (?:- ?[A-Z\d]{1,2}|\(?[A-Z]\d?\)?|(?i:rev)\.? ?\w)(?=[,;|\n]|  | ?\Z)")
_APART_BEFORE = re.compile(
    r"(?i:ticket|tkt|no|number|#)\W{1,3}(?:\d{1,4} - |(?P<letters>[B-DF-HJ-NP-TV-XZ]{4,5}) )\Z"
)
_YEAR = re.compile(r"19\d\d|20[0-3]\d")
_PHONE = re.compile(r"\d{3}-\d{4}|555\d{4}|\d{10}|20[23]\d[01]\d[0-3]\d")


def ticket_number(page: Page, scanner: Scanner, chooser: Chooser, doubts: Doubts) -> Claim | None:
    _tell_from_seals(page, scanner)
    ranked = [(rank, claim) for claim in page.claims if (rank := _rank(claim, page, scanner)) is not None]
    best = min((rank for rank, _ in ranked), default=_DOUBTFUL)
    claims = [claim for rank, claim in ranked if rank == best]
    claims = [claim for claim in claims if best == _LABELLED or not _is_sealed(claim, scanner)] or claims
    # Beside a long number, a short one is a truck's or a radio's.
    claims = [
        claim for claim in claims if best == _LABELLED or sum(map(str.isdigit, claim.value.text)) > 4
    ] or claims
    claims += [
        claim for rank, claim in ranked if rank != best and _is_a_second_number(claim, claims[0], page)
    ]
    for claim in claims:
        claim.cost = min(claim.cost, 1.0)
    chosen = chooser.choose("ticket_no", claims)
    if chosen is None:
        return None
    if not chosen.value.known:
        _take_whole_word(chosen, page, scanner)
    if why := _misgiving(chosen, best, page, scanner):
        doubts.unclear("ticket_no", chosen, why)
    for rank, claim in ranked:
        if claim.field in (UNKNOWN, "tank_id") and (rank == best or claim.value.text == chosen.value.text):
            claim.field = OTHER
    return chosen


def ticket_numbers(page: Page, scanner: Scanner) -> list[Claim]:
    """Every mention of what may be a ticket's number, for a text that may hold several."""
    ranked = [(rank, claim) for claim in page.claims if (rank := _rank(claim, page, scanner)) is not None]
    best = min((rank for rank, _ in ranked), default=_DOUBTFUL)
    shapes = {_shape(claim) for rank, claim in ranked if rank == best}
    return [
        claim for rank, claim in ranked if rank == _LABELLED or (rank < _DOUBTFUL and _shape(claim) in shapes)
    ]


def _is_sealed(claim: Claim, scanner: Scanner) -> bool:
    return claim.value.known and scanner.seals.written(claim.value.text) is not None


def _shape(claim: Claim) -> str:
    return claim.value.text[:2] + re.sub(r"\d", "9", claim.value.text[2:])


def _is_a_second_number(claim: Claim, number: Claim, page: Page) -> bool:
    """An unused code that is shaped like the ticket's number, is nearly the same, or is likelier."""
    one, other = claim.value.text, number.value.text
    differs_once = len(one) == len(other) and sum(a != b for a, b in zip(one, other, strict=True)) == 1
    is_next_in_the_book = (
        len(one) == len(other) > 4 and one.isdigit() and other.isdigit() and abs(int(one) - int(other)) < 10
    )
    is_alike = (
        differs_once
        or is_next_in_the_book
        or (
            _shape(claim) == _shape(number)
            and (claim.field != UNKNOWN or len(among(page.claims, "gravity_api")) > 1)
        )
    )
    # "4425 with a ticket" is the truck, when a longer code has no other use.
    if claim.field == UNKNOWN and number.cost > 0.5 and len(other) < 5 < sum(map(str.isdigit, one)):
        return True
    return page.is_twin(number, claim) or (is_alike and claim.field in (UNKNOWN, SERIAL, "ticket_no"))


def _tell_from_seals(page: Page, scanner: Scanner) -> None:
    """Shapes outweigh nearby words: a ticket's number is no seal or tank, nor a seal its number."""
    codes = [claim for claim in page.claims if claim.value.form == "code"]
    sealed = [claim for claim in codes if _is_sealed(claim, scanner)]
    numbers = among(codes, "ticket_no", SERIAL, UNKNOWN)
    has_another = any(
        not scanner.seals.resembles(each.value.text) and not _PHONE.fullmatch(each.value.text)
        for each in numbers
    )
    for claim in among(sealed, "ticket_no", SERIAL):
        if claim.cost > 0.9 and (
            has_another
            or (claim.field == SERIAL and bool(among(page.claims_in(claim.at - 12, claim.at + 12), *SEALS)))
        ):
            claim.field, claim.cost = SEAL, 4.0
    seals = among(sealed, *SEALS)
    for claim in among(sealed, UNKNOWN):
        claim.field = OTHER if any(each.value.text == claim.value.text for each in seals) else UNKNOWN
    if not numbers and len({claim.value.text for claim in seals}) % 2 and seals[0].cue("seal") > 6:
        seals[0].field = UNKNOWN
    for claim in codes if scanner.tickets.lengths else ():
        is_taken = claim.field not in ("ticket_no", SERIAL) and claim.cost > 0.15 and claim not in sealed
        if is_taken and not claim.value.is_whole and scanner.tickets.written(claim.value.text):
            claim.field = UNKNOWN


def _misgiving(claim: Claim, rank: int, page: Page, scanner: Scanner) -> str | None:
    value = claim.value
    if rank == _DOUBTFUL or (
        rank != _LABELLED
        and not (claim.field == SERIAL and claim.cue("ticket") < 3)
        and _has_an_empty_box(page)
    ):
        return "is not labelled as one"
    if scanner.tickets.written(value.text):
        return None
    if _follows_a_blank(claim, page):
        return "is labelled as something else"
    if _YEAR.fullmatch(value.text) and claim.cost > 0.5:
        return "may be a year"
    has_a_loose_dash = any(
        token.text in ("dash", "hyphen", "slash")
        for token in page.tokens[max(0, claim.at - 2) : claim.at + 3]
    )
    is_spoken = "·" in page.plain.text[value.start : value.end]
    # A pause ends a spoken number early.
    is_cut_short = is_spoken and bool(_GOES_ON.match(page.plain.text, value.end))
    if (
        has_a_loose_dash
        or is_cut_short
        or (len(value.text) < 4 and value.is_whole)
        or (
            not value.known
            and (_is_beside_a_loose_number(claim, page) or _has_a_part_apart(claim, page, scanner))
        )
    ):
        return "may be only a part of it"
    is_said_in_parts = _MAY_HIDE_A_DASH.fullmatch(page.plain.text, value.start, value.end) or (
        len(value.text) >= _LONG_NUMBER and is_spoken
    )
    return (
        "may be written with a dash"
        if is_said_in_parts and value.is_whole and not scanner.tickets.lengths
        else None
    )


def _has_a_part_apart(claim: Claim, page: Page, scanner: Scanner) -> bool:
    text, value = page.plain.text, claim.value
    before = _APART_BEFORE.search(text, max(0, value.start - 20), value.start)
    if before and (before["letters"] or "").lower() not in scanner.vocabulary.known:
        return True
    following = page.claims_in(claim.at + 1, claim.at + 3)
    return bool(_APART_AFTER.match(text, value.end)) and not among(following, "tank_id", "lease_id")


def _follows_a_blank(claim: Claim, page: Page) -> bool:
    """As in "Run ticket ____  Our invoice M-2217"."""
    start = page.until(claim.at - 1, claim.at - 9, ("line", "value")) + 1
    is_blank = any(
        "ticket" in token.cues and following.sort == "cell"
        for token, following in pairwise(page.tokens[start : claim.at])
    )
    return is_blank and claim.cue("paper", "thing") < min(1.5, claim.cue("ticket"))


def _has_an_empty_box(page: Page) -> bool:
    """Where the ticket's own number should be."""
    return (
        page.has_an_empty_column("ticket")
        or any(
            "ticket" in label.cues
            and colon.text == ":"
            and blank.sort == "cell"
            and len(blank.text) > 3
            and not after.value
            for label, colon, blank, after in zip(*(page.tokens[skip:] for skip in range(4)), strict=False)
        )
        or bool(_EMPTY_LABEL.search(page.plain.lower))
    )


def _rank(claim: Claim, page: Page, scanner: Scanner) -> int | None:
    """How well the ticket shows that this is its number. Dispatch's numbers, if any, give the shape."""
    value = claim.value
    if value.form not in ("code", "number") or _ISO_DATE.fullmatch(value.text):
        return None
    fits = scanner.tickets.written(value.text) is not None
    may_fit = fits or not scanner.tickets.lengths
    if claim.field == "ticket_no":
        if len(value.text) < 3 and value.is_whole and not fits:
            return _DOUBTFUL
        is_after = page.says(claim.at, claim.at + 4, "ticket") and not page.says(
            max(0, claim.at - 6), claim.at, "ticket"
        )
        if fits or (
            claim.cost < (1.5 if may_fit else 0.9) and not (is_after and claim.line not in page.layout.rows)
        ):
            return _LABELLED
        return (_CALLED_A_NUMBER if claim.cost < 3 else _BARE) if may_fit else _DOUBTFUL
    if claim.field in (SERIAL, PAPER):
        return (
            _CALLED_A_NUMBER
            if fits or (may_fit and (claim.field == SERIAL or claim.cue("ticket") < 3 or claim.line < 4))
            else _DOUBTFUL
        )
    is_loose = claim.field == UNKNOWN or (
        (
            claim.field in (OTHER, "lease_id")
            or (claim.field == "tank_id" and claim.line < 4 and value.form == "code")
        )
        and (
            claim.cost > (0.5 if claim.cue("number") > 1 else 0.7)
            or claim.line in page.layout.rows
            or claim.cue("ticket") < 3.5
        )
        and not (page.layout.evidence.get(value) and claim.cost < 1.2 and claim.line > 3)
    )
    if not is_loose or not (
        fits
        or (
            value.form == "code"
            and sum(map(str.isdigit, value.text)) > 3
            and not _PHONE.fullmatch(value.text)
        )
    ):
        return None
    if not may_fit and scanner.seals.resembles(value.text):
        return None
    if claim.field != UNKNOWN:
        return (
            _FAINTLY_OTHER
            if may_fit
            and (
                fits
                or claim.cost > 1.1
                or claim.cue("ticket") < 3.5
                or claim.field != OTHER
                or page.tokens[claim.at - 1].sort == "line"
            )
            else None
        )
    if (
        page.plain.lower[max(0, value.start - 120) : value.start]
        .rpartition("\n")[2]
        .lstrip()
        .startswith("subject")
    ):
        return _BARE if may_fit else _DOUBTFUL
    return _BARE if fits or (may_fit and not _has_a_strange_label(claim, page)) else _DOUBTFUL


def _take_whole_word(claim: Claim, page: Page, scanner: Scanner) -> None:
    """Adds what a slash, a dot or an underscore joins to the number: "TX/4471"."""
    value, source = claim.value, page.plain.source
    start, end = page.plain.span(value.start, value.end)
    before, after = _JOINED_BEFORE.search(source, max(0, start - 9), start), _JOINED_AFTER.match(source, end)
    index = page.index(claim)
    others = [
        each.value
        for each in page.claims[max(0, index - 1) : index + 2]
        if each.field not in (UNKNOWN, claim.field)
    ]
    if (
        before
        and before[1].lower() not in scanner.vocabulary.known
        and not any(0 <= value.start - each.end < 2 for each in others)
    ):
        value.start, start = value.start - len(before[0]), before.start()
    if (
        after
        and after[1].lower() not in scanner.vocabulary.known
        and not any(0 <= each.start - value.end < 2 for each in others)
    ):
        value.end, end = value.end + len(after[0]), after.end()
    if " " not in source[start:end] and re.search("[/._]", source[start:end]):
        value.text = source[start:end].upper()


def _is_beside_a_loose_number(claim: Claim, page: Page) -> bool:
    """As each half of "26 04412" is."""
    index = page.index(claim)
    for other in page.claims[max(0, index - 1) : index + 2]:
        first, second = sorted((claim.value, other.value), key=lambda value: value.start)
        if (
            other.field == UNKNOWN
            and other.value.is_whole
            and page.plain.text[other.value.start - 1] != "-"
            and first.end < second.start
            and page.plain.text[first.end : second.start] in (" ", "/", ".", "-")
        ):
            return True
    return False


def _has_a_strange_label(claim: Claim, page: Page) -> bool:
    """One that the vocabulary lacks, below the ticket's head: "Voucher: 88213"."""
    before = page.tokens[max(0, claim.at - 2) : claim.at]
    if (
        claim.line < 3
        or len(before) < 2
        or page.says(max(0, claim.at - 14), claim.at, "ticket")
        or claim.cue("load") < 3
        or not before[0].text.isalpha()
    ):
        return False
    return (before[0].sort == "word" and before[1].sort in ("colon", "cell")) or (
        before[1].sort == "word" and page.plain.text[before[1].start].isupper()
    )
