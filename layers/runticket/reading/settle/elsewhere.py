"""Tells a figure that is given for comparison from a reading: "last load ground 0.2", "1.0% max"."""

from runticket.reading.attach.page import CLAUSE, Claim, Page
from runticket.reading.vocabulary import MEASURED

_REACH = 9
_SEEN_THROUGH = ("tank", "lease", "date", "time")


def is_of_elsewhere(claim: Claim, page: Page) -> bool:
    """Whether it is another haul's, a limit, or the seal of another fitting."""
    if "elsewhere" not in page.cues:
        return False
    is_headed = any("elsewhere" in cues for _, cues in page.layout.evidence.get(claim.value, ()))
    return (
        is_headed or claim.cue("elsewhere") < 1.6 or _is_introduced(claim, page) or _is_a_bound(claim, page)
    )


def _is_introduced(claim: Claim, page: Page) -> bool:
    """By words earlier in its clause that no other figure has answered."""
    for at in range(claim.at - 1, max(-1, claim.at - _REACH), -1):
        token, is_beside = page.tokens[at], claim.at - at < 3
        if "elsewhere" in token.cues:
            return True
        is_answered = token.value and token.value.form not in _SEEN_THROUGH and not is_beside
        is_parted = token.sort in CLAUSE or (token.sort == "cell" and at < claim.at - 1)
        if is_answered or is_parted or token.text in ("but", "today"):
            break
    return False


def _is_a_bound(claim: Claim, page: Page) -> bool:
    following = [token.text for token in page.tokens[claim.at + 1 : claim.at + 2]]
    return following in (["max"], ["limit"]) and not page.says(claim.at + 2, claim.at + 3, *MEASURED)
