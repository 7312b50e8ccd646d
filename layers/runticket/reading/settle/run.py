"""One tank's or one meter's claims to a run."""

import re
from collections import defaultdict
from decimal import Decimal

from runticket.reading.attach.page import Claim, Page
from runticket.reading.attach.tokens import Token
from runticket.reading.settle.choice import Chooser, text_of
from runticket.reading.settle.doubts import Doubts
from runticket.reading.settle.flaws import mark_flaws
from runticket.reading.settle.mentions import Tank
from runticket.ticket.fields import RUN_FIELDS, RunKind
from runticket.ticket.readings import Run

_GAUGES = ("opening_gauge_in", "closing_gauge_in")
_TOTALIZERS = ("opening_meter_bbl", "closing_meter_bbl")
_OF_A_METER = (*_TOTALIZERS, "meter_id", "meter_factor", "pressure_psig")
_UNTICKED_AFTER = re.compile(r"[ :?|=]{0,40}(?:[(\[] *[)\]]|☐|□|no?\b|none|n/a|false|$|\n)")
_UNTICKED_BEFORE = re.compile(
    r"(?:[(\[] *[)\]]|☐|□|\bnot|\bnon-?|\bun-|\bno|n't|\bif|\bor|\bnever)(?: be| get| a| it's| is)? {0,3}\Z"
)
_TICKED = re.compile(r"[ :?|=]{0,40}(?:(?:[(\[] ?x ?[)\]]|☒|☑)(?! ?[a-z])|yes\b)")


def settle_run(tank: Tank, index: int, alone: bool, page: Page, chooser: Chooser, doubts: Doubts) -> Run:
    claims: dict[str, list[Claim]] = defaultdict(list)
    for claim in tank.claims:
        claims[claim.field].append(claim)
    is_meter = _sort_out_meter(claims)
    mark_flaws(claims, page, is_meter)
    _find_times(claims, tank.claims)
    chosen = {
        field: best
        for field in RUN_FIELDS
        if claims[field] and (best := chooser.choose(field, claims[field], index))
    }
    if tank.name and not is_meter:
        chosen = {"tank_id": tank.name} | chosen
    fields = {field: chooser.reading(claim, text_of(claim, field)) for field, claim in chosen.items()}
    if is_meter:
        _doubt_meter_settings(page, doubts, index)
        return Run("meter", fields)
    tokens = (
        page.tokens if alone else [token for start, end in tank.spans for token in page.tokens[start:end]]
    )
    return Run(_kind(Run("tank", fields), tokens, page, doubts, index), fields)


def doubt_twins(runs: list[Run], doubts: Doubts) -> None:
    """Two runs with one seal, or with the same gauges and gravity, are one run written twice."""
    seen: dict[object, int] = {}
    for index, run in enumerate(runs):
        levels = tuple(run.value(field) for field in (*_GAUGES, "gravity_api"))
        for mark in (("off", run.value("seal_off")), ("on", run.value("seal_on")), levels):
            if None not in mark and (first := seen.setdefault(mark, index)) != index:
                doubts.add(
                    "repeated_run",
                    "tank_id",
                    f"This run repeats the readings or a seal of run {first + 1}.",
                    index,
                )


def doubt_a_cancelled_ticket(page: Page, doubts: Doubts) -> None:
    """A status or a stamp, standing by itself. "Void if altered" is neither."""
    for at, token in enumerate(page.tokens if "cancelled" in page.cues else ()):
        stands_alone = all(
            each.sort not in ("word", "filler", "cue") for each in page.tokens[at + 1 : at + 2]
        )
        if "cancelled" in token.cues and stands_alone and _stated([token], "cancelled", page):
            doubts.add(
                "unclear_kind", None, f"The ticket is marked “{page.plain.quote(token.start, token.end)}”."
            )


def _doubt_meter_settings(page: Page, doubts: Doubts, index: int) -> None:
    """The recheck drops these two doubts where the meters table agrees."""
    settings = {
        "compensated": "the meter is temperature compensated",
        "composite": "the meter factor is composite",
    }
    for cue, setting in settings.items():
        if _stated(page.tokens, cue, page):
            doubts.add(
                f"meter_{cue}", None, f"The ticket says that {setting}, but the meters table does not.", index
            )


def _sort_out_meter(claims: dict[str, list[Claim]]) -> bool:
    """Whether the run is a meter's. A truck's meter, or a LACT as the destination, does not make it so."""
    gauges = [claim for field in _GAUGES for claim in claims[field]]
    gauged = any(claim.value.form not in ("number", "code") or claim.cue("gauge") < 1 for claim in gauges)
    named = any(claim.value.known for claim in claims["meter_id"]) or claims["meter_factor"]
    if gauged or not (named or all(claims[field] for field in _TOTALIZERS)):
        for field in _OF_A_METER:
            claims[field] = []
        return False
    for gauge, totalizer in zip(_GAUGES, _TOTALIZERS, strict=True):
        claims[totalizer] += claims.pop(gauge, [])
    claims["meter_id"] = [claim for claim in claims["meter_id"] if claim.value.known] or claims["meter_id"]
    return True


def _find_times(claims: dict[str, list[Claim]], in_order: list[Claim]) -> None:
    sides = {
        claim.line: claim.field for claim in in_order if claim.field in (*_GAUGES, "seal_off", "seal_on")
    }
    for claim in claims["time"]:
        if claim.value.form != "time":
            claim.value.text = f"{claim.value.text[:2]}:{claim.value.text[2:]}"
        if claim.value.text[:2] > "23" or claim.value.text[3:] > "59":
            continue
        opening, closing = claim.cue("open", "on", "arrived"), claim.cue("close", "off", "departed")
        if claim.line in sides and (
            claim.cue("open", "close") > 0.6 and sum(each.line == claim.line for each in in_order[:200]) < 8
        ):
            opening, closing = (0, 9) if sides[claim.line] in ("opening_gauge_in", "seal_off") else (9, 0)
        if min(opening, closing) < 1.5:
            claims["opening_time" if opening < closing else "closing_time"].append(claim)


def _kind(run: Run, tokens: list[Token], page: Page, doubts: Doubts, index: int) -> RunKind:
    opening, closing = (run.value(field) for field in _GAUGES)
    moved = bool(opening and closing and opening != closing)
    loaded = Decimal(run.value("driver_bbl") or 0) > 0
    tested = bool(run.value("gravity_api") and run.value("bsw_pct"))
    if said := _stated(tokens, "turndown", page):
        if not moved and not loaded and not (run.value("seal_on") and not closing and not _is_a_title(said)):
            return "turndown"
        if _is_a_title(said) or _TICKED.match(page.plain.lower, said.end):
            doubts.add(
                "unclear_kind",
                None,
                "The ticket says that the tank was turned down, but shows oil leaving it.",
                index,
            )
    if said := _stated(tokens, "water_draw", page):
        if not run.value("gravity_api") and not run.value("bsw_pct"):
            return "water_draw"
        if _is_a_title(said) or not tested:
            doubts.add(
                "unclear_kind", None, "The ticket speaks of a water draw, but has an oil run's tests.", index
            )
    return "tank"


def _stated(tokens: list[Token], cue: str, page: Page) -> Token | None:
    """The words that say so, unless they stand by an empty box or after a "not"."""
    text = page.plain.lower
    for token in tokens if cue in page.cues else ():
        if cue in token.cues and _TICKED.match(text, token.end):
            return token
        if cue not in token.cues or _UNTICKED_BEFORE.search(text, max(0, token.start - 14), token.start):
            continue
        unticked = _UNTICKED_AFTER.match(text, token.end)
        if not unticked or (not unticked[0].strip() and "[" not in unticked[0]):
            return token
    return None


def _is_a_title(token: Token) -> bool:
    return token.line < 3 and token.start < 200
