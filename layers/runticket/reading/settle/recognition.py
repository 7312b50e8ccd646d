"""Tells a ticket, however damaged, from a covering note or a page of terms."""

from runticket.reading.attach.context import GAUGE, METRIC, SEAL
from runticket.reading.attach.page import Page

_LEVELS = {"opening_gauge_in", "closing_gauge_in", "opening_meter_bbl", "closing_meter_bbl"}
_TESTS = {"temp_f", "gravity_api", "gravity_temp_f", "bsw_pct"}


def tells_of_a_run(page: Page) -> bool:
    claims = page.claims
    fields = {claim.field for claim in claims}
    if any(claim.field in (*_LEVELS, GAUGE) and claim.value.form in ("gauge", "pair") for claim in claims):
        return True
    if any(claim.field in ("seal_off", "seal_on", SEAL) and claim.value.form == "code" for claim in claims):
        return True
    # Terms speak of limits on BS&W and gravity too, but of no one ticket or tank.
    is_particular = fields & {"ticket_no", "tank_id", "meter_id"} or "fix" in page.cues
    if is_particular and (fields & (_LEVELS | _TESTS | {METRIC}) or page.cues & {"turndown", "water_draw"}):
        return True
    return (
        len(fields & _LEVELS) > 1
        or len({claim.field for claim in claims if claim.field in _TESTS and claim.cost < 1.2}) > 2
    )
