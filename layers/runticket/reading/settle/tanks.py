"""The tanks that oil left, each with its values, in the ticket's order."""

from bisect import bisect_left
from itertools import pairwise

from runticket.reading.attach.context import CLOSING, GAUGES, OPENING, READINGS, TESTS, TOTAL
from runticket.reading.attach.page import CLAUSE, Claim, Page
from runticket.reading.grammar.known import KnownNames
from runticket.reading.settle.corrections import Corrections
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.lists import carry_labels_down
from runticket.reading.settle.mentions import Tank, tanks_mentioned
from runticket.reading.settle.owners import Owners
from runticket.reading.settle.standing import is_an_aside, only_stood, standing_mentions
from runticket.ticket.fields import RUN_FIELDS

_OF_EVERY_LOAD = frozenset({OPENING, CLOSING, "gravity_api", "bsw_pct", "seal_off", "seal_on"})
_MOST_MENTIONS = 20


def hauled_tanks(page: Page, known: KnownNames, corrections: Corrections, doubts: Doubts) -> list[Tank]:
    """One without a name if the ticket names none."""
    tank_of = tanks_mentioned(page, known, corrections)
    carry_labels_down(page.claims)
    standing = standing_mentions(list(tank_of), page)
    active = [mention for mention in tank_of if mention not in standing]
    owners = Owners(
        page, _named_once(active, tank_of, page), (claim for claims in standing.values() for claim in claims)
    )
    for mention in standing:
        tank_of[mention].standing = True
    for mention, end in zip(active, [*(each.at for each in active[1:]), len(page.tokens)], strict=False):
        tank_of[mention].spans.append((mention.at, end))
    for claim in page.claims:
        if owner := owners.of.get(claim):
            tank_of[owner].claims.append(claim)
    tanks = list(dict.fromkeys(tank_of[mention] for mention in active))
    runs = [tank for tank in tanks if tank.of(READINGS) and not (len(tanks) > 1 and only_stood(tank, page))]
    runs = runs or (tanks or [Tank()])[:1]
    _doubt_the_idle([tank for tank in tanks if tank not in runs], runs, page, known, doubts)
    _place_the_rest(owners, runs, page, doubts)
    loads = [load for run in runs for load in _loads(run)]
    _share_out_totals(loads)
    if len(loads) > 1:
        loads.sort(key=lambda tank: min(map(page.when, tank.of(GAUGES) or tank.claims or tank.mentions)))
    return loads


def _named_once(mentions: list[Claim], tank_of: dict[Claim, Tank], page: Page) -> list[Claim]:
    """A tank's second name, as in "North (TK-1554)", is no second column."""
    return [
        mention
        for before, mention in zip([None, *mentions], mentions, strict=False)
        if not (
            before
            and tank_of[before] is tank_of[mention]
            and before.line == mention.line
            and page.index(mention) - page.index(before) == 1
            and mention.at - before.at < 4
        )
    ]


def _doubt_the_idle(
    idle: list[Tank], runs: list[Tank], page: Page, known: KnownNames, doubts: Doubts
) -> None:
    """A tank named with no readings may be the run's right name."""
    last_reading = max((claim.at for run in runs for claim in run.of(GAUGES | TESTS)), default=0)
    # Beside ids such as 40117, a "tank 2" only counts the ticket's tanks.
    full_names = [name.value.text for run in runs if (name := run.name) and name.value.known]
    unnumbered = len(full_names) == len(runs) and not any(map(known.is_numbered, full_names))
    for tank in idle:
        name = tank.name
        if name is None or tank.standing or tank.of(GAUGES) or (unnumbered and len(name.value.text) < 3):
            continue
        if not all(is_an_aside(mention, last_reading, page) for mention in tank.mentions[:_MOST_MENTIONS]):
            message = f"The ticket also names tank {doubts.quoted(name)}, but not what happened to it."
            doubts.add("unclear_tank", "tank_id", message, 0 if len(runs) == 1 else None)


def _place_the_rest(owners: Owners, runs: list[Tank], page: Page, doubts: Doubts) -> None:
    if len(runs) == 1:
        runs[0].claims = sorted(runs[0].claims + owners.unplaced + owners.unclear, key=lambda claim: claim.at)
        return
    shared = [
        claim
        for claim in page.claims
        if claim.field in TESTS | {"temp_f", "driver_bbl"} and _is_for_all(claim, page)
    ]
    for claim in shared:
        claim.field = TOTAL if claim.field == "driver_bbl" else claim.field
        for run in runs if claim.field != TOTAL else ():
            run.claims += [] if claim in run.claims else [claim]
    for claim in owners.unclear + [claim for claim in owners.unplaced if claim.field in READINGS]:
        if claim not in shared:
            message = f"It is not clear which tank {doubts.quoted(claim)} belongs to."
            doubts.add("unclear_tank", claim.field if claim.field in RUN_FIELDS else None, message)


def _is_for_all(claim: Claim, page: Page) -> bool:
    """As in "BS&W was 0.2 on both"."""
    return (
        "both" in page.cues
        and (
            page.says(*page.around(claim.at, 6, CLAUSE), "both")
            or any(
                token.text == "same" and "both" in token.cues
                for token in page.tokens[claim.at : claim.at + 4]
            )
        )
        and claim.cue("sample") > 2
    )


def _share_out_totals(runs: list[Tank]) -> None:
    """A "total" is a run's own barrels where each run has one, or where it is too small for a sum."""
    totals = [(run, claim) for run in runs for claim in run.claims if claim.field == TOTAL]
    own = [float(claim.value.text) for run in runs for claim in run.claims if claim.field == "driver_bbl"]
    for run, claim in totals:
        is_its_own = (
            len(runs) == 1 or len(totals) == len(runs) or float(claim.value.text) < 1.3 * max(own, default=0)
        )
        if is_its_own and not any(each.field == "driver_bbl" for each in run.claims):
            claim.field = "driver_bbl"


def _loads(tank: Tank) -> list[Tank]:
    """A run for each load, where a tank is named again with another whole set of readings."""
    loads: list[list[Claim]] = [[]]
    seen: set[str] = set()
    for claim in tank.claims:
        if claim.field in _OF_EVERY_LOAD and seen >= _OF_EVERY_LOAD:
            loads.append([])
            seen = set()
        loads[-1].append(claim)
        seen.add(claim.field)
    if len(loads) == 1 or not seen >= _OF_EVERY_LOAD:
        return [tank]
    seals = [
        {claim.value.text for claim in load if claim.field in ("seal_off", "seal_on", OPENING)}
        for load in loads
    ]
    ends = [0, *(max(claim.at for claim in load if claim.field in _OF_EVERY_LOAD) for load in loads)]
    places = sorted(mention.at for mention in tank.mentions)
    # A block that does not name the tank again may be another tank's, whose name is lost.
    named = all(bisect_left(places, start) < bisect_left(places, end) for start, end in pairwise(ends))
    if not named or any(len(one - other) < 2 for one, other in pairwise(seals)):
        return [tank]
    return [Tank(tank.mentions, load, [(load[0].at, load[-1].at)]) for load in loads]
