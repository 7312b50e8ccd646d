"""Signs that the text itself was damaged, so that a figure nearby may have stood in for the true one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from runticket.reading.attach.page import CLAUSE, Claim, Page
from runticket.reading.settle.choice import INCIDENTAL
from runticket.reading.settle.doubts import Doubts

# A word, and the blank where its figure should be: "the tank was .", "at 3 ft, , sealed".
_GAP = re.compile(
    r" (?:(?<=[a-z,] )(?:[,.](?! {0,3}\.)(?!\S)| (?:at|and) (?=[a-zA-Z])|(?<= was ) at| even\b)|(?<= was )$)",
    re.M,
)
_NEEDS_A_FIGURE = (
    *("gauge", "open", "close", "temp", "oil", "tank", "gravity", "sample", "bsw", "haul", "at", "ticket"),
)
_MOST_GAPS = 3
# A decimal figure in which OCR put a letter for a digit: "l83.4", "1B3.4", "183.A".
_LETTER_FOR_A_DIGIT = re.compile(
    r"\.(?:(?<=\b[lI]\d\d\.)\d|(?<=\b\d[lIOSBZ]\d\.)\d|(?<=\b\d\d[lIOSBZ]\.)\d|(?<=\b\d{3}\.)[lIOSBZA]\d?\b)"
)
_LINE = re.compile(r"[^\r\n]+")
_DIGITS = re.compile(r"\d+")


def doubt_gaps(page: Page, doubts: Doubts) -> None:
    # OCR and dotted forms space all their punctuation.
    if not 0 < len(_GAP.findall(page.plain.source)) <= _MOST_GAPS:
        return
    for gap in _GAP.finditer(page.plain.text):
        at = page.token_before(gap.start())
        last = page.tokens[at]
        is_in_the_source = last.end == gap.start() and page.plain.quote(*gap.span()) == gap[0]
        is_a_leader = gap[0] == " ." and any(each.value for each in page.tokens[at + 1 : at + 3])
        if is_in_the_source and not is_a_leader and _wants_a_figure(at, page):
            words = " ".join(page.plain.quote(page.tokens[max(0, at - 4)].start, last.end).split())
            doubts.add("blank_value", None, f"A figure seems to be missing after “{words}”.")


def _wants_a_figure(at: int, page: Page) -> bool:
    if page.tokens[at].sort == "comma":
        return page.tokens[at - 1].value is not None
    start = page.until(at, at - 5, (*CLAUSE, "value")) + 1
    return page.says(start, at + 1, *_NEEDS_A_FIGURE) or page.plain.lower.endswith(
        "it's", 0, page.tokens[at].end
    )


def doubt_smudged_barrels(page: Page, doubts: Doubts) -> None:
    """The barrels are optional, so they alone could be lost to such damage with no doubt."""
    for found in _LETTER_FOR_A_DIGIT.finditer(page.plain.text):
        at = page.token_before(found.start())
        if page.says(*page.around(at, 4, ("line",)), "barrels", "gross"):
            quote = page.plain.quote(found.start() - 3, found.end())
            doubts.add("unclear_value", "driver_bbl", f"The barrels “{quote}” have a letter for a digit.")


def doubt_repeated_lines(page: Page, chosen: dict[Claim, str], doubts: Doubts) -> None:
    """A line that is written again with one figure changed says neither figure clearly."""
    for places in _changed_figures(page.plain.source):
        used = [
            (claim, field)
            for claim, field in chosen.items()
            for start, end in [page.plain.span(claim.value.start, claim.value.end)]
            if field not in INCIDENTAL and any(start <= at < end for at in places)
        ]
        # Two lines of one value each may be the old seal and the new.
        if len(used) == 1 or (used and _shares_its_line(used[0][0], page)):
            claim, field = used[0]
            doubts.unclear(field, claim, "is on a line that is repeated with another figure")


def _changed_figures(source: str) -> Iterator[tuple[int, int]]:
    """Where a line, or the first of two, differs from its repetition, if that is in one figure alone."""
    lines = list(_LINE.finditer(source))
    blocks = zip(lines, lines[1:], lines[2:], lines[3:], strict=False)
    wrapped = [(one, other) for one, rest, other, again in blocks if rest[0] == again[0]]
    for one, other in [*pairwise(lines), *wrapped]:
        if abs(len(one[0]) - len(other[0])) < 2 and _DIGITS.split(one[0]) == _DIGITS.split(other[0]):
            figures = zip(*(_DIGITS.finditer(source, *line.span()) for line in (one, other)), strict=True)
            changed = [(first.start(), second.start()) for first, second in figures if first[0] != second[0]]
            if len(changed) == 1:
                yield changed[0]


def _shares_its_line(claim: Claim, page: Page) -> bool:
    return len(page.layout.lines[claim.line].values) > 1
