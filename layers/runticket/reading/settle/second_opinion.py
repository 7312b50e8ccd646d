"""Doubts a reading that the rules were content with, where the learned scorer firmly disagrees."""

from runticket.reading.attach.claims import is_a_subject
from runticket.reading.attach.context import GAUGES, OTHER, TRAILING
from runticket.reading.attach.page import Claim, Page
from runticket.reading.opinion.features import View
from runticket.reading.opinion.scorer import MEANINGS, Scorer, Scores, chance, likeliest
from runticket.reading.settle.choice import is_bare
from runticket.reading.settle.corrections import Corrections
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.elsewhere import is_of_elsewhere
from runticket.ticket.fields import FIELDS

# The field in doubt, and the words that follow the value's quote.
Objection = tuple[str, str]

# The scorer's chance for a value that was used, below which it objects.
_UNLIKELY = 0.02
# Its chance for a value that was passed over, above which it objects: beside a value read, and with none.
_SURE, _LIKELY = 0.97, 0.5


class SecondOpinion:
    def __init__(self, page: Page, scorer: Scorer) -> None:
        self._page, self._scorer, self._view = page, scorer, View(page)

    def doubt(self, chosen: dict[Claim, str], runs: int, corrections: Corrections, doubts: Doubts) -> None:
        used = {claim.value.text for claim in chosen}
        for claim in self._view.claims:
            if claim in chosen:
                objection = self._to_its_use(claim, chosen)
            else:
                objection = None if claim.value.text in used else self._to_its_neglect(claim, chosen, runs)
            if objection and not corrections.is_followed(claim):
                field, words = objection
                doubts.add(
                    "second_opinion", field, f"{doubts.quoted(claim)} {words}.", 0 if runs == 1 else None
                )

    def _scores(self, claim: Claim) -> Scores:
        return self._scorer.score(self._view.sights(claim))

    def _to_its_use(self, claim: Claim, chosen: dict[Claim, str]) -> Objection | None:
        """The scorer distrusts whatever is rare, but a rare value beside its own label is still good."""
        field = chosen[claim]
        is_boxed = claim.cost < TRAILING and len(self._page.layout.lines[claim.line].values) == 1
        # It would judge the subject of a clause by the words of the clause before.
        if field not in MEANINGS or is_boxed or is_a_subject(self._page.tokens, claim.at):
            return None
        rival = likeliest(scores := self._scores(claim))
        if rival == field or chance(scores, field) >= _UNLIKELY:
            return None
        if rival == OTHER and (claim.cost < 1 or not is_bare(claim) or field == "ticket_no"):
            return None
        # One figure may be both temperatures.
        if any(each.value is claim.value and chosen[each] == rival for each in chosen):
            return None
        like = "no reading" if rival == OTHER else f"the {FIELDS[rival].label}"
        return field, f"was read as the {FIELDS[field].label}, but looks like {like}"

    def _to_its_neglect(self, claim: Claim, chosen: dict[Claim, str], runs: int) -> Objection | None:
        field = likeliest(scores := self._scores(claim))
        if field == OTHER or is_of_elsewhere(claim, self._page):
            return None
        taken = [chance(self._scores(each), field) for each in self._view.claims if chosen.get(each) == field]
        if chance(scores, field) <= _enough(field, claim, taken, runs):
            return None
        return field, f"looks like the {FIELDS[field].label}, but was not read as it"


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
