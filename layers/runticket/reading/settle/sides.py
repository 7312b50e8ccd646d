"""Gives a gauge or seal that has no side of its own the one that the ticket's order shows."""

from itertools import pairwise

from runticket.reading.attach.context import (
    CLOSING,
    GAUGE,
    GAUGES,
    OPENING,
    OTHER,
    SEAL,
    SEALS,
    STOCK,
    UNKNOWN,
)
from runticket.reading.attach.page import Claim, among
from runticket.reading.grammar.codes import Shapes

_NEAR = 14


def settle_sides(claims: list[Claim], seals: Shapes) -> None:
    _name_by_company(claims, seals)
    _name_pairs(claims)
    _drop_echoes(claims)
    _free_a_side(claims)
    _set_the_drop_aside(claims)
    _pair_up(claims, GAUGE, OPENING, CLOSING)
    for claim in (loose := among(claims, SEAL)) if seals.lengths else ():
        claim.field = SEAL if len(loose) < 3 or seals.resembles(claim.value.text) else UNKNOWN
    if not _side_seals_by_gauges(claims):
        _pair_up(claims, SEAL, "seal_off", "seal_on")
        _side_the_other_seal(claims)
    _tell_bottoms_from_closing(claims)
    _set_table_volumes_aside(claims)


def _set_the_drop_aside(claims: list[Claim]) -> None:
    """ "Took five feet out of it" only says the difference of two gauges that are clearly labelled."""
    gauges = among(claims, *GAUGES)
    firm = [claim for claim in gauges if claim.cost < 1 and claim.field != GAUGE]
    if len(gauges) == 3 and sorted(claim.field for claim in firm) == [CLOSING, OPENING]:
        drop = abs(float(firm[0].value.text) - float(firm[1].value.text))
        for claim in gauges:
            claim.field = OTHER if claim not in firm and float(claim.value.text) == drop else claim.field


def _name_by_company(claims: list[Claim], seals: Shapes) -> None:
    """A bare code right after a seal, and shaped like it, is a seal too. So are two that look like a pair."""
    has_seals = bool(among(claims, *SEALS))
    loose = [
        claim for claim in among(claims, UNKNOWN) if claim.value.known and seals.written(claim.value.text)
    ]
    if len(loose) == 1 and len({claim.value.text for claim in among(claims, *SEALS)}) == 1:
        loose[0].field, loose[0].cost = SEAL, 4.0
    for before, claim in pairwise(claims):
        if (
            claim.field != UNKNOWN
            or claim.value.form not in ("code", "number")
            or claim.at - before.at >= _NEAR
        ):
            continue
        shaped = seals.resembles(claim.value.text)
        if (
            shaped
            and not has_seals
            and before.field == UNKNOWN
            and seals.resembles(before.value.text)
            and claim.at - before.at <= 2
        ):
            before.field, before.cost = SEAL, 4.0
        alike = claim.value.form == before.value.form and len(claim.value.text) == len(before.value.text)
        if before.field in (SEAL, "seal_off", "seal_on") and (
            alike or (shaped and claim.line == before.line)
        ):
            claim.field, claim.cost = SEAL, before.cost


def _name_pairs(claims: list[Claim]) -> None:
    """A bare "12-5" beside a gauge is a gauge, where the run lacks one."""
    if len({claim.value.text for claim in among(claims, GAUGE, OPENING, CLOSING)}) != 1:
        return
    for pair in pairwise(claims):
        for claim, other in (pair, pair[::-1]):
            is_loose = (
                claim.field == UNKNOWN
                and claim.value.form == "pair"
                and other.value.form in ("pair", "gauge")
            )
            if is_loose and other.field in GAUGES and abs(claim.at - other.at) < _NEAR:
                claim.field, claim.cost = GAUGE, 4.0


def _drop_echoes(claims: list[Claim]) -> None:
    """A gauge that a listener says back ("after twelve-four, what?") is not also the other gauge."""
    gauges = among(claims, GAUGE, OPENING, CLOSING)[:12]
    openings, closings = ({claim.value.text for claim in among(gauges, side)} for side in (OPENING, CLOSING))
    # Two gauges that each stand on both sides are two accounts that disagree.
    if len(openings & closings) > 1:
        return
    for claim in among(gauges, OPENING, CLOSING):
        others = among(gauges, OPENING if claim.field == CLOSING else CLOSING) or among(gauges[:1], GAUGE)
        rivals = [each.cost for each in among(gauges, claim.field) if each.value.text != claim.value.text]
        if (
            rivals
            and claim.cost > min(rivals) - 0.3
            and any(each.value.text == claim.value.text for each in others)
        ):
            claim.field = GAUGE


def _free_a_side(claims: list[Claim]) -> None:
    """In "after dinner, 13-10 down to 5-5", the distant "after" gives way."""
    gauges = among(claims, GAUGE, OPENING, CLOSING)
    if len(gauges) == 2 and gauges[0].field == gauges[1].field and gauges[1].at - gauges[0].at < 5:
        weaker, stronger = sorted(gauges, key=lambda claim: -claim.cost)
        if weaker.cost > stronger.cost + 0.4:
            weaker.field = GAUGE


def _pair_up(claims: list[Claim], unsided: str, first: str, second: str) -> None:
    """Tickets give the opening before the closing, and the old seal before the new."""
    pair = among(claims, first, second, unsided)
    share_a_label = (
        len(pair) == 2 and pair[1].at - pair[0].at <= 2 and pair[1].field in (unsided, pair[0].field)
    )
    if share_a_label and max(pair[0].cue("open", "off"), pair[0].cue("close", "on")) < 4.5:
        # As in "seal off, seal on: A, B".
        pair[0].field, pair[1].field = first, second
    firsts, seconds = among(claims, first), among(claims, second)
    sided = {claim.value.text for claim in firsts + seconds}
    loose = list(
        {
            claim.value.text: claim
            for claim in reversed(among(claims, unsided))
            if claim.value.text not in sided
        }.values()
    )[::-1]
    # "Twelve feet, no inches" only says a labelled gauge again.
    loose = [
        claim
        for claim in loose
        if unsided != GAUGE or not any(float(text) // 12 * 12 == float(claim.value.text) for text in sided)
    ]
    loose.sort(key=lambda claim: claim.at)
    if len(loose) == 2 and not sided and _are_near(loose[0], loose[1]):
        sides = [first, second]
    elif (
        len(loose) == 1
        and firsts
        and not seconds
        and firsts[0].at < loose[0].at
        and _are_near(firsts[-1], loose[0])
    ):
        sides = [second]
    elif (
        len(loose) == 1
        and seconds
        and not firsts
        and loose[0].at < seconds[0].at
        and _are_near(loose[0], seconds[0])
    ):
        sides = [first]
    else:
        return
    for claim, side in zip(loose, sides, strict=True):
        claim.field, claim.cost = side, min(claim.cost, 4.0)


def _side_seals_by_gauges(claims: list[Claim]) -> bool:
    """Where the closing gauge comes first, order cannot side two seals. Each may go with its gauge."""
    found = among(claims, OPENING, CLOSING, *SEALS)
    fields = [claim.field for claim in found]
    if fields == [OPENING, "seal_on", CLOSING, "seal_on"] and found[0].line == found[1].line != found[3].line:
        # "Found it at 14 ft, sealed with ...".
        found[1].field = "seal_off"
    if fields.count(SEAL) != 2 or [field for field in fields if field != SEAL] != [CLOSING, OPENING]:
        return False
    new, old = among(found, SEAL)
    if fields == [CLOSING, SEAL, OPENING, SEAL] and max(new.at - found[0].at, old.at - found[2].at) < _NEAR:
        new.field, old.field = "seal_on", "seal_off"
    return True


def _side_the_other_seal(claims: list[Claim]) -> None:
    """Of two seals told together, one clearly labelled, the other has the other side."""
    seals = among(claims, *SEALS)
    if len(seals) == 2 and seals[1].at - seals[0].at < _NEAR and all(claim.value.known for claim in seals):
        for loose, sided in (seals, seals[::-1]):
            same_side = loose.cue("off" if sided.field == "seal_off" else "on")
            if loose.field == SEAL != sided.field and sided.cost < 2 and same_side > 1.5:
                loose.field, loose.cost = "seal_on" if sided.field == "seal_off" else "seal_off", 4.0


def _are_near(one: Claim, other: Claim) -> bool:
    both_labelled = max(one.cue("gauge", "seal"), other.cue("gauge", "seal")) < 3
    return abs(other.at - one.at) < (6 * _NEAR if both_labelled else 2 * _NEAR)


def _tell_bottoms_from_closing(claims: list[Claim]) -> None:
    """Beside an "opening" and a "closing", a low "bottom" is the tank's bottoms."""
    closings = among(claims, CLOSING)
    named = [claim for claim in closings if claim.cue("bottom") > claim.cue("close")]
    for claim in closings if named else ():
        if claim not in named and float(claim.value.text) < min(24, float(named[0].value.text)):
            claim.field = "bottoms_gauge_in"
    if not among(claims, OPENING):
        for claim in among(claims, STOCK):
            claim.field = GAUGE


def _set_table_volumes_aside(claims: list[Claim]) -> None:
    """Barrels beside both gauges are what the tank held, and not the load."""
    beside = {
        gauge.field: claim
        for gauge, claim in pairwise(claims)
        if gauge.field in (OPENING, CLOSING)
        and claim.line == gauge.line
        and claim.at - gauge.at < 5
        and claim.field in ("driver_bbl", UNKNOWN)
        and claim.value.form == "number"
        and not claim.value.is_whole
        and claim.cue("gross", "inch", "quarter") > 1
        and float(claim.value.text) > 12
    }
    for claim in beside.values() if len(beside) == 2 else ():
        claim.field = OTHER
