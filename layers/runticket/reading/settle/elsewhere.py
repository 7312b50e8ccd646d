"""Tells a figure that is given for comparison from a reading: "last load ground 0.2", "1.0% max"."""

from runticket.reading.attach.page import CLAUSE, SENTENCE, Claim, Page

_REACH = 9
_SEEN_THROUGH = ("tank", "lease", "date", "time")


def is_of_elsewhere(claim: Claim, page: Page) -> bool:
    """Whether it is another haul's, a limit, or the seal of another fitting."""
    if "elsewhere" not in page.cues:
        return False
    is_headed = any("elsewhere" in cues for _, cues in page.layout.evidence.get(claim.value, ()))
    return is_headed or _is_introduced(claim, page) or _is_followed(claim.at, page)


def _is_introduced(claim: Claim, page: Page) -> bool:
    """By words earlier in its clause that are not about another figure."""
    is_in_a_box = page.tokens[claim.at - 1].sort in ("cell", "colon")
    for at in range(claim.at - 1, max(-1, claim.at - _REACH), -1):
        token, is_beside = page.tokens[at], claim.at - at < 3
        if "elsewhere" in token.cues:
            return not any(
                page.tokens[each].value and _is_followed(each, page) for each in range(max(0, at - 2), at)
            )
        is_answered = token.value and token.value.form not in _SEEN_THROUGH and not is_beside
        is_parted = token.sort in SENTENCE or (token.sort == "comma" and not is_in_a_box)
        is_another_cell = token.sort == "cell" and at < claim.at - 1
        if is_answered or is_parted or is_another_cell or token.text in ("but", "today", "now"):
            break
    return False


def _is_followed(at: int, page: Page) -> bool:
    """By such words that end the clause, as in "180 bbl ordered"."""
    end = page.until(at + 1, at + 4, (*CLAUSE, "cell", "value", "colon"))
    is_whole = end == len(page.tokens) or page.tokens[end].sort in (*CLAUSE, "cell")
    return is_whole and end > at + 1 and page.says(end - 1, end, "elsewhere")
