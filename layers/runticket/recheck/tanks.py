"""The record of a run on a tank: a sale, a turndown or a water draw."""

from collections.abc import Sequence
from decimal import Decimal

from runticket.engine import holds
from runticket.engine.holds import HOLD_CONTINUITY, HOLD_SEAL, Check
from runticket.engine.strapping import Strapping
from runticket.engine.volumes import Level, Volume, tank_volume
from runticket.leasebook import Lease
from runticket.recheck import chain
from runticket.recheck.runs import ResolvedRun
from runticket.ticket.results import Record, Visit


def no_sale_record(run: ResolvedRun) -> Record:
    what = "A turndown" if run.kind == "turndown" else "A water draw"
    return run.record([run.on_lease()], run.method, accepted=f"{what}: no sale, so no barrels")


def tank_record(run: ResolvedRun, earlier: Sequence[Visit]) -> Record | None:
    """Raises UnmeasurableError."""
    on_lease = run.on_lease()
    table = run.book.table(run.place.vessel or "", run.haul_date)
    if on_lease.passed and table is None:
        _doubt_table(run)
        return None
    gauges = holds.gauges(run.number("opening_gauge_in"), run.number("closing_gauge_in"), table)
    checks = [on_lease, gauges]
    volume = continuity = None
    if run.lease:
        continuity = _continuity(run, earlier)
        checks += [continuity, *_seals(run, run.lease, earlier)]
        checks.append(holds.bsw(run.number("bsw_pct"), run.lease.bsw_tolerance_pct))
    if table and on_lease.passed and gauges.passed:
        volume = _volume(run, table)
        if (theirs := run.optional("driver_bbl")) is not None:
            checks.append(
                holds.drivers_figure(
                    "gross", theirs, volume.gross_bbl, run.book.procedure.verify_tolerance_pct
                )
            )
        checks += run.net_check(volume, run.method)
    if run.from_picture:
        both = volume is not None and _driver_agrees(run, volume)
        run.doubt_picture(
            {"opening_gauge_in": both or bool(continuity and continuity.passed), "closing_gauge_in": both}
        )
    return run.record(checks, run.method, volume)


def _doubt_table(run: ResolvedRun) -> None:
    if not run.book.tables(run.place.vessel or ""):
        cause = "has no strapping table"
    elif run.haul_date:
        cause = f"has no strapping table in force on {run.haul_date}"
    else:
        cause = "has dated strapping tables, and the ticket has no date to choose one by"
    run.doubt("no_table", None, f"Tank {run.place.vessel} {cause}.")


def _volume(run: ResolvedRun, table: Strapping) -> Volume:
    temp, closing_temp = run.number("temp_f"), run.optional("closing_temp_f")
    opening = Level(run.number("opening_gauge_in"), temp)
    closing = Level(run.number("closing_gauge_in"), temp if closing_temp is None else closing_temp)
    return tank_volume(run.method, table, opening, closing, run.sample, with_steps=run.with_steps)


def _driver_agrees(run: ResolvedRun, volume: Volume) -> bool:
    """Within an eighth of an inch of oil: the tolerance of `verify` would let a misread fraction by."""
    theirs = run.optional("driver_bbl")
    inches = run.number("opening_gauge_in") - run.number("closing_gauge_in")
    return theirs is not None and abs(theirs - volume.gross_bbl) <= max(
        volume.gross_bbl / inches / 8, Decimal("0.05")
    )


def _dispatched(run: ResolvedRun, column: str) -> str | None:
    """Rows that disagree vouch for nothing."""
    values = {getattr(row, column) for row in run.place.rows}
    return (values.pop() or None) if len(values) == 1 else None


def _continuity(run: ResolvedRun, earlier: Sequence[Visit]) -> Check:
    procedure = run.book.procedure
    if not procedure.check_continuity:
        return holds.turned_off(HOLD_CONTINUITY, "continuity")
    pumpers = _dispatched(run, "pumper_gauge_in")
    if witnesses := chain.opening_gauges(pumpers, run.haul_date or "", earlier, procedure):
        opening = run.number("opening_gauge_in")
        return holds.continuity("opening gauge", opening, witnesses, procedure.continuity_tolerance_in, "in")
    lacking = ("no row", "no pumper's gauge", "rows that do not agree on a pumper's gauge")[
        min(len(run.place.rows), 2)
    ]
    return Check(HOLD_CONTINUITY, "continuity", False, f"dispatch has {lacking} for tank {run.place.vessel}")


def _seals(run: ResolvedRun, lease: Lease, earlier: Sequence[Visit]) -> list[Check]:
    if not run.book.procedure.check_seals:
        return [holds.turned_off(HOLD_SEAL, "seal")]
    witnesses = chain.seals_in_place(_dispatched(run, "seal_in_place"), earlier, run.book.chains_loads)
    return [
        holds.seal_off(run.values.get("seal_off"), witnesses),
        holds.seal_on(run.values.get("seal_on"), lease.seal_ranges),
    ]
