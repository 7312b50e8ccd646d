"""Doubts a reading that the rules were content with, where the learned scorer firmly disagrees."""

from runticket.reading.attach.context import GAUGES, OTHER, TRAILING
from runticket.reading.attach.page import Claim, Page
from runticket.reading.opinion.scorer import MEANINGS, Scores, chance, likeliest
from runticket.reading.settle.choice import is_bare
from runticket.reading.settle.corrections import Corrections
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.elsewhere import is_of_elsewhere
from runticket.ticket.fields import FIELDS

# The scorer's chance for a value that was used, below which it objects.
_UNLIKELY = 0.02
# Its chance for a value that was passed over, above which it objects: beside a value read, and with none.
_SURE, _LIKELY = 0.97, 0.5


def doubt_where_the_scorer_differs(
    page: Page,
    scores: dict[Claim, Scores],
    chosen: dict[Claim, str],
    runs: int,
    corrections: Corrections,
    doubts: Doubts,
) -> None:
    used = {claim.value.text for claim in chosen}
    # One figure may be both temperatures.
    serves = {(claim.value, field) for claim, field in chosen.items()}
    run = 0 if runs == 1 else None
    for claim, scored in scores.items():
        field, rival = chosen.get(claim), likeliest(scored)
        if field == rival or (claim.value, rival) in serves or corrections.is_followed(claim):
            continue
        if (
            field in MEANINGS
            and chance(scored, field) < _UNLIKELY
            and not _is_beyond_doubt(claim, rival, page)
        ):
            like = "no reading" if rival == OTHER else f"the {FIELDS[rival].label}"
            message = f"{doubts.quoted(claim)} was read as the {FIELDS[field].label}, but looks like {like}."
            doubts.add("second_opinion", field, message, run)
        elif rival != OTHER and claim.value.text not in used and not is_of_elsewhere(claim, page):
            taken = [chance(scores[each], rival) for each in scores if chosen.get(each) == rival]
            if chance(scored, rival) > _enough(rival, claim, taken, runs):
                message = (
                    f"{doubts.quoted(claim)} looks like the {FIELDS[rival].label}, but was not read as it."
                )
                doubts.add("second_opinion", rival, message, run)


def _is_beyond_doubt(claim: Claim, rival: str, page: Page) -> bool:
    """The scorer distrusts whatever is rare, but a rare value beside its own label is still that value."""
    if rival == OTHER:
        return claim.cost < 1 or not is_bare(claim) or claim.field == "ticket_no"
    return claim.cost < TRAILING and len(page.layout.lines[claim.line].values) == 1


def _enough(field: str, claim: Claim, taken: list[float], runs: int) -> float:
    """How likely a value that was passed over must be, given the chances of those taken for its field."""
    if len(taken) < runs and field != "haul_date":
        # Any field but the barrels gets a doubt of its own when it is lacking.
        return _LIKELY if field == "driver_bbl" else 1
    if claim.field != field and claim.cost < TRAILING and claim.value.form != "date":
        # Its own label names it as something else: "air temp", "GSV".
        return 1
    # Standing tanks' gauges, a message's date and the 60 of a corrected gravity all look like readings.
    is_often_alike = field in GAUGES or field == "haul_date" or claim.value.text == "60"
    return _SURE if not is_often_alike or min(taken, default=1) < _LIKELY else 1
