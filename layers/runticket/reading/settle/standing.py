"""Tells the tanks that only stood, on a gauge sheet or in passing, from those that oil left."""

from itertools import groupby

from runticket.reading.attach.context import GAUGE, GAUGES, OPENING, READINGS, TESTS
from runticket.reading.attach.page import CLAUSE, LINE, SENTENCE, Claim, Page, among
from runticket.reading.settle.mentions import Tank


def standing_mentions(mentions: list[Claim], page: Page) -> dict[Claim, list[Claim]]:
    """Each mention of a tank as standing, with the values that it accounts for."""
    standing: dict[Claim, list[Claim]] = {}
    headed = _lines_under_a_heading(page)
    limits = [*(mention.at for mention in mentions[1:]), len(page.tokens)]
    for index, (mention, limit) in enumerate(zip(mentions, limits, strict=False)):
        # Under a heading, a name alone on its line may start the entry of a tank that was run.
        has_an_entry = (
            len(page.layout.lines[mention.line].cells) > 1
            or len(page.layout.lines[mention.line].cells[0].tokens) > 2
        )
        announced = (mention.line in headed and has_an_entry) or _is_in_a_list(mention, page)
        if aside := _in_brackets(mention, page):
            standing[mention] = page.claims_in(mention.at + 1, aside)
            continue
        for breaks in () if _fell(mention, limit, page) else (LINE, SENTENCE, CLAUSE):
            end = page.until(mention.at, limit, breaks)
            claims = page.claims_in(mention.at + 1, end)
            is_stock = index > len(standing) and breaks is LINE and _is_stock(claims, end, page)
            if (announced or is_stock or page.says(mention.at, end, "standing")) and not shows_a_run(claims):
                standing[mention] = claims
                break
        if _is_ruled_out(mention, page) and len(mentions) > 1:
            standing.setdefault(mention, [])
    # "Tank 2 was ready, so I took it": where no other tank is named, the readings are that one's.
    ungauged = [
        mention
        for mention, claims in standing.items()
        if not any(claim.field in GAUGES for claim in claims) and not _is_ruled_out(mention, page)
    ]
    if len(standing) == len(mentions) and len({mention.value.text for mention in ungauged}) == 1:
        return {mention: claims for mention, claims in standing.items() if mention not in ungauged}
    return standing


def _fell(mention: Claim, limit: int, page: Page) -> bool:
    """As in "tank 3 was sitting at 8 ft, took it to 5"."""
    told = page.claims_in(mention.at + 1, page.until(mention.at, limit, SENTENCE))
    return len(told) == 2 and told[0].at - mention.at < 5 and shows_a_run(among(told, *GAUGES))


def _is_ruled_out(mention: Claim, page: Page) -> bool:
    words = page.tokens[mention.at : page.until(mention.at, mention.at + 5, CLAUSE)]
    return any(
        "standing" in token.cues and token.text in ("not", "wasn't", "weren't", "filling") for token in words
    )


def shows_a_run(claims: list[Claim]) -> bool:
    """Tests, a load's barrels, or a gauge that fell."""
    levels = [float(claim.value.text) for claim in claims if claim.field in GAUGES]
    sold = any(
        claim.field == "driver_bbl" and claim.cue("gross") < 3 and float(claim.value.text) for claim in claims
    )
    return (
        sold
        or any(claim.field in TESTS for claim in claims)
        or (len(levels) > 1 and levels[-1] < levels[0] - 3)
    )


def only_stood(tank: Tank, page: Page) -> bool:
    """For a tank with gauges spread over several lines, and nothing that shows a run."""
    gauges = tank.of(GAUGES)
    if not gauges or shows_a_run(tank.claims):
        return False
    said = tank.standing or any(
        page.says(start, max(end, start + 12 * (len(gauges) == 1)), "standing") for start, end in tank.spans
    )
    unmoved = len({claim.value.text for claim in gauges}) < len(gauges)
    return said or unmoved or all(claim.field == GAUGE for claim in gauges)


def is_an_aside(mention: Claim, last_reading: int, page: Page) -> bool:
    """A remark on another tank, in its own entry or after the readings, and no second name for the run's."""
    start, end = page.around(mention.at, 15)
    if page.says(start, end, "fix", "hesitation", "insisted"):
        return False
    heads_a_column = (
        len(page.layout.lines[mention.line].cells) > 1
        and sum(claim.field == "tank_id" for claim in page.claims_in(start, end)) > 1
    )
    if heads_a_column and "standing" in page.cues:
        return True
    if page.says(start, end, "other_day") or page.says(start, max(end, mention.at + 6), "standing"):
        return True
    if page.says(mention.at, end, "same") or page.says(start, end, "drawn"):
        # "Tank 3 too, same numbers", or "topped off out of tank 3".
        return False
    words = [token for token in page.tokens[mention.at + 1 : end] if token.text.isalpha() and not token.value]
    has_words = sum(token.cues.isdisjoint(("tank", "number", "size")) for token in words) > 1
    has_its_own_entry = mention.at - start < 2 and not page.says(start, end, "sold", "haul")
    return has_words and (mention.at > last_reading or has_its_own_entry)


def _in_brackets(mention: Claim, page: Page) -> int | None:
    """Where an aside such as "(tank 1 not hauled)" ends."""
    text, value = page.plain.lower, mention.value
    end = text.find(")", value.end, value.end + 40)
    if end < 0 or not text.endswith(("(", "(tank "), 0, value.start):
        return None
    after = page.token_before(end) + 1
    return after if page.says(mention.at, after, "standing") else None


def _is_in_a_list(mention: Claim, page: Page) -> bool:
    """Whether its sentence is all about standing tanks, as in "Standing: T1 5-6-0, T3 9-1-0"."""
    start, end = page.around(mention.at, 60)
    if not page.says(start, end, "standing"):
        return False
    if page.plain.text.startswith(" (", mention.value.end) and among(
        page.claims_in(mention.at + 1, end), "tank_id"
    ):
        # The words in "Tank 3 (tank 1 not hauled)" are about the other.
        return False
    hauled = (token for token in page.tokens[start:end] if token.cues & {"sold", "haul"})
    if any("standing" not in token.cues and token.text not in ("today", "this") for token in hauled):
        return False
    return all(claim.field == GAUGE or claim.field not in READINGS for claim in page.claims_in(start, end))


def _is_stock(claims: list[Claim], end: int, page: Page) -> bool:
    """A tank listed with one gauge, which neither opens nor closes anything."""
    following = [claim.field for claim in page.claims_in(end, end + 12)[:1]]
    readings = [claim.field for claim in claims if claim.field in READINGS]
    return readings == [GAUGE] and all(field == OPENING or field not in READINGS for field in following)


def _lines_under_a_heading(page: Page) -> set[int]:
    lines: set[int] = set()
    under = seen = False
    for number, found in groupby(page.tokens if "standing" in page.cues else (), lambda token: token.line):
        line = list(found)
        cues = {cue for token in line for cue in token.cues}
        has_values = any(token.value for token in line)
        if "standing" in cues and "sold" not in cues and not has_values and len(line) <= 12:
            under, seen = True, False
        elif "sold" in cues or (seen and not has_values):
            under = False
        elif under and has_values:
            lines.add(number)
            seen = True
    return lines
