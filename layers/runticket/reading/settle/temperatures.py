"""Tells the tank's temperatures from the sample's, and the observed gravity from the corrected one."""

from dataclasses import replace
from itertools import pairwise

from runticket.reading.attach.context import CLOSING, OPENING, OTHER, TEMPERATURE, TRAILING, UNKNOWN
from runticket.reading.attach.page import SENTENCE, Claim, Page, among

_MOST_CLAIMS = 400
_CLOSING_FIRST = [CLOSING, "temp_f", OPENING, "temp_f"]


def settle_temperatures(claims: list[Claim], page: Page) -> None:
    if len(claims) > _MOST_CLAIMS:
        return
    _find_the_samples(claims)
    _find_a_sample_told_first(claims, page)
    _tell_corrected_gravity(claims)
    _find_the_tanks(claims)
    _share_one_temperature(claims, page)


def _share_one_temperature(claims: list[Claim], page: Page) -> None:
    """ "Tank and sample were both 46", and "46 in the tank, and the same in the thief"."""
    temperatures = among(claims, "temp_f", "gravity_temp_f")
    for claim in temperatures:
        is_both = (
            claim.cue("both") < 2.5 and claim.cue("tank", "oil") < 4 and claim.cue("sample", "gravity") < 4
        )
        if is_both or (len(temperatures) == 1 and _is_said_of_both(claim, page)):
            other = "temp_f" if claim.field == "gravity_temp_f" else "gravity_temp_f"
            claims.append(replace(claim, field=other))


def _is_said_of_both(claim: Claim, page: Page) -> bool:
    end = page.until(claim.at + 1, claim.at + 12, (*SENTENCE, "value"))
    start = page.until(claim.at - 1, claim.at - 6, (*SENTENCE, "value")) + 1
    named = page.says(start, end, "sample") and page.says(start, end, "tank", "oil")
    following = [token.text for token in page.tokens[claim.at + 1 : end]]
    is_joined = following[:3] in (["tank", "and", "sample"], ["sample", "and", "tank"])
    is_denied = "no" in following or page.says(claim.at, end, "elsewhere", "gauge", "blank")
    return is_joined or (named and not is_denied and page.says(claim.at, end, "both", "same"))


def _find_a_sample_told_first(claims: list[Claim], page: Page) -> None:
    """As in "At 49 F the sample read 36.5"."""
    for claim, gravity in () if among(claims, "gravity_temp_f") else pairwise(claims):
        if (
            (claim.field, gravity.field) == (TEMPERATURE, "gravity_api")
            and page.tokens[claim.at - 1].text == "at"
            and page.until(claim.at, gravity.at, SENTENCE) == gravity.at
            and page.says(claim.at, gravity.at, "sample")
        ):
            claim.field, claim.cost = "gravity_temp_f", 2.0


def _find_the_samples(claims: list[Claim]) -> None:
    """Unless one is labelled so, it is the temperature that comes next after the gravity."""
    if among(claims, "gravity_temp_f"):
        return
    gravities = among(claims, "gravity_api")
    whole = [claim for claim in gravities if claim.value.is_whole and claim.cost >= TRAILING]
    if len(gravities) == 2 and len(whole) == 1 and not all(claim.value.is_whole for claim in gravities):
        # "79 on the hydrometer, gravity 35.2".
        whole[0].field = "gravity_temp_f"
        return
    for gravity, claim in pairwise(claim for claim in claims if claim.field != "time"):
        is_close = claim.line == gravity.line and claim.at - gravity.at <= (
            7 if gravity.cue("temp") < 6 else 2
        )
        is_bare = (
            claim.field == UNKNOWN
            and is_close
            and claim.value.is_whole
            and 25 <= int(claim.value.text) <= 130
        )
        if gravity.field == "gravity_api" and (claim.field == TEMPERATURE or is_bare):
            claim.field = "gravity_temp_f"


def _tell_corrected_gravity(claims: list[Claim]) -> None:
    """A loose figure, or one "at 60", that is the observed gravity corrected is no rival to it."""
    gravities, temperatures = among(claims, "gravity_api"), among(claims, "gravity_temp_f")
    if not (gravities and temperatures):
        return
    gravities.sort(key=lambda claim: claim.value.is_whole)
    expected = _roughly_at_60(float(gravities[0].value.text), float(temperatures[0].value.text))
    for index, claim in enumerate(claims):
        if claim is gravities[0] or claim.value.form not in ("number", "degrees") or claim.value.is_whole:
            continue
        beside = [each for each in claims[max(0, index - 1) : index + 2] if each.cue("tank", "oil") > 1]
        bases = [each for each in beside if each.value.text == "60" and each is not temperatures[0]]
        if abs(float(claim.value.text) - expected) >= 0.45:
            # "35.6, corrected to 36.5" may mend a slip, and not allow for the temperature.
            if claim.field == "driver_gravity_60" and claim.cue("base") > 3 and not bases:
                claim.field = "gravity_api"
        elif (
            claim.field in (UNKNOWN, "gravity_temp_f")
            or (claim.field == "gravity_api" and bases)
            or (claim.field == "driver_bbl" and claim.cue("barrels") > 2)
        ):
            claim.field = "driver_gravity_60"
            for base in bases[:1]:
                base.field = OTHER


def _roughly_at_60(gravity: float, temperature: float) -> float:
    """Near enough to recognise the hauler's own corrected figure. No volume is computed from it."""
    density = 141.5 / (max(gravity, 0) + 131.5) * 999
    return gravity - (gravity + 131.5) * 341 / density**2 * (temperature - 60)


def _find_the_tanks(claims: list[Claim]) -> None:
    follows, gauge = {}, ""
    for claim in claims:
        follows[claim] = gauge = claim.field if claim.field in (OPENING, CLOSING) else gauge
    loose = among(claims, TEMPERATURE)
    sure = among(claims, "temp_f") + [
        claim for claim in loose if claim.cost < (4.4 if claim.cue("temp") < 6 else 2)
    ]
    for claim in loose:
        is_the_second = follows[claim] == CLOSING and [follows[each] for each in sure] == [OPENING]
        if claim in sure or ((is_the_second or not sure) and _is_among_readings(claim, claims)):
            claim.field, claim.cost = "temp_f", min(claim.cost, 4.0)
    opening, closing = among(claims, "temp_f"), among(claims, "closing_temp_f")
    if len(opening) == 2 and not closing:
        gauges = among(claims, OPENING, CLOSING)
        if _open_and_close(opening, follows, gauges):
            opening[1].field = "closing_temp_f"
        elif [claim.field for claim in among(claims, OPENING, CLOSING, "temp_f")] == _CLOSING_FIRST:
            opening[0].field = "closing_temp_f"
    # One temperature, on the closing gauge's row or in its sentence, is the tank's.
    if not opening and all(abs(claim.cue("close") - claim.cue("temp")) > 0.4 for claim in closing):
        for claim in closing:
            claim.field = "temp_f"


def _open_and_close(temperatures: list[Claim], follows: dict[Claim, str], gauges: list[Claim]) -> bool:
    """Each after its own gauge, in its own row, or side by side under the gauges."""
    first, second = temperatures
    if first.cue("open") < first.cue("close") and second.cue("close") < second.cue("open"):
        return True
    if len(gauges) != 2:
        is_corrected = [gauge.field for gauge in gauges if gauge.at < second.at] == [OPENING, CLOSING] or [
            gauge.field for gauge in gauges
        ] == [OPENING, CLOSING, CLOSING]
        return is_corrected and (follows[first], follows[second]) == (OPENING, CLOSING)
    is_each_labelled = first.cue("temp") < 0.3 and second.cue("temp") < 0.3 and first.cue("off") > 0.3
    side_by_side = (
        is_each_labelled and first.line == second.line and gauges[0].line == gauges[1].line == first.line - 1
    )
    return (follows[first], follows[second]) == (OPENING, CLOSING) or (
        side_by_side and second.at - first.at < 6
    )


def _is_among_readings(claim: Claim, claims: list[Claim]) -> bool:
    index = claims.index(claim)
    beside = among(claims[max(0, index - 1) : index + 2], OPENING, CLOSING, "gravity_api")
    return any(abs(each.at - claim.at) < 9 for each in beside)
