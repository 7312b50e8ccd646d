"""Lists of like values, one for each tank, where only the first has the label."""

from collections import Counter

from runticket.reading.attach.context import GAUGE, GAUGES, READINGS, TEMPERATURE, UNKNOWN
from runticket.reading.attach.page import Claim, Page
from runticket.reading.vocabulary import MEASURED

LABELS = (*MEASURED, "open", "close", "on", "off", "sample")

_JOINTS = (",", "and", "&", "then")
# A unit may be written once for a whole list.
_KINDS = {
    "degrees": "number",
    "fahrenheit": "number",
    "percent": "number",
    "inches": "gauge",
    "pair": "gauge",
}


def lists(page: Page) -> list[list[Claim]]:
    """The claims, in runs of like values that only commas and "and" part."""
    found: list[list[Claim]] = []
    for claim in page.claims:
        last = found[-1][-1] if found else None
        between = page.tokens[last.at + 1 : claim.at] if last and claim.at - last.at < 5 else []
        is_joined = between and all(token.text in _JOINTS or "tank" in token.cues for token in between)
        if (
            last
            and is_joined
            and _KINDS.get(last.value.form, last.value.form) == _KINDS.get(claim.value.form, claim.value.form)
        ):
            found[-1].append(claim)
        else:
            found.append([claim])
    return found


def carry_labels_along(claims: list[Claim]) -> None:
    """In "gravity 36.5 on tank 2 and 37.1 on tank 3", the label serves both."""
    for labelled, tank, claim in zip(claims, claims[1:], claims[2:], strict=False):
        if tank.field != "tank_id" or labelled.field not in READINGS - GAUGES or claim.at - labelled.at >= 8:
            continue
        is_loose = claim.field in (UNKNOWN, TEMPERATURE) or (claim.cost > 1.5 and claim.cue(*LABELS) > 3)
        if is_loose and claim.line == labelled.line and _shape(claim) == _shape(labelled):
            claim.take_meaning(labelled)


def carry_labels_down(claims: list[Claim]) -> None:
    """Under "Opening gauges", each tank is named with its own, and again under each further heading."""
    mentions = [claim.value.text for claim in claims if claim.field == "tank_id"]
    if len(mentions) < 6:
        return
    names = Counter(mentions)
    for first, labelled, second, claim in zip(claims, claims[1:], claims[2:], claims[3:], strict=False):
        is_listed = all(
            tank.field == "tank_id" and names[tank.value.text] > 2 and each.at - tank.at < 4
            for tank, each in ((first, labelled), (second, claim))
        )
        is_loose = claim.field in (UNKNOWN, GAUGE, TEMPERATURE) and second.at - labelled.at < 4
        if is_listed and is_loose and labelled.field in READINGS and claim.value.form == labelled.value.form:
            claim.take_meaning(labelled)


def _shape(claim: Claim) -> tuple[str, int, bool]:
    return claim.value.form, len(claim.value.text.partition(".")[0]), claim.value.is_whole
