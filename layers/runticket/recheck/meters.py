"""The record of a run through a LACT meter. LCM-4 knows only tanks, so a meter is measured by MPMS."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from runticket.engine import holds
from runticket.engine.holds import HOLD_CONTINUITY, HOLD_GAUGE, VERIFY, Check
from runticket.engine.procedure import MPMS_2004
from runticket.engine.volumes import Metered, Volume, meter_volume, rollover
from runticket.leasebook import Meter
from runticket.recheck import chain
from runticket.recheck.runs import ResolvedRun
from runticket.ticket.results import Record, Visit


def meter_of(run: ResolvedRun) -> Meter | None:
    return run.lease.meter(run.place.vessel or "", run.haul_date) if run.lease else None


def meter_record(run: ResolvedRun, earlier: Sequence[Visit]) -> Record | None:
    """Raises UnmeasurableError."""
    procedure = run.book.procedure
    method, on_lease, meter = procedure.methods[MPMS_2004], run.on_lease(), meter_of(run)
    if not (on_lease.passed and run.lease):
        return run.record([on_lease], method)
    if meter is None:
        cause = f"in force on {run.haul_date}" if run.haul_date else "for a ticket with no date"
        run.doubt("no_meter_factor", None, f"Meter {run.place.vessel} has no factor {cause}.")
        return None
    # A reader, which never sees the meters table, raises these when the ticket says so of its meter.
    if meter.temperature_compensated:
        run.doubts.settle("meter_compensated", run.index)
    if meter.composite_factor:
        run.doubts.settle("meter_composite", run.index)
    opening, closing = run.number("opening_meter_bbl"), run.number("closing_meter_bbl")
    rolled = rollover(opening, closing, meter.rollover_bbl)
    finding = f"the closing totalizer, {closing}, is not above the opening one, {opening}"
    continuity = _continuity(run, earlier)
    checks = [
        on_lease,
        Check(
            HOLD_GAUGE,
            "totalizers",
            rolled is not None,
            finding if rolled is None else f"{opening} up to {closing}",
        ),
        continuity,
        holds.bsw(run.number("bsw_pct"), run.lease.bsw_tolerance_pct),
        *holds.meter_factor(meter.meter_factor, run.optional("meter_factor"), procedure.meter_factor_range),
    ]
    volume, agrees = None, False
    if rolled is not None:
        metered = _metered(run, meter, rolled)
        volume = meter_volume(method, metered, run.sample, with_steps=run.with_steps)
        compared, agrees = _against_the_driver(run, metered, volume)
        checks += [*compared, *run.net_check(volume, method)]
    if rolled and not meter.rollover_bbl and not agrees:
        finding = f"the totalizer was taken to roll over at {rolled}, which the meters table does not state"
        checks.append(Check(VERIFY, "rollover", False, finding))
    run.doubt_picture({"opening_meter_bbl": agrees or bool(continuity.passed), "closing_meter_bbl": agrees})
    return replace(run.record(checks, method, volume), meter_factor=str(meter.meter_factor))


def _metered(run: ResolvedRun, meter: Meter, rolled: Decimal) -> Metered:
    pressure = run.number("pressure_psig") if "pressure_psig" in run.values else meter.pressure_psig
    return Metered(
        opening_bbl=run.number("opening_meter_bbl"),
        closing_bbl=run.number("closing_meter_bbl"),
        rolled_bbl=rolled,
        factor=meter.meter_factor,
        temp_f=run.optional("temp_f"),
        compensated=meter.temperature_compensated,
        pressure_psig=None if meter.composite_factor else pressure,
    )


def _continuity(run: ResolvedRun, earlier: Sequence[Visit]) -> Check:
    if witnesses := chain.opening_totalizers(earlier):
        tolerance = run.book.procedure.meter_tolerance_bbl
        return holds.continuity(
            "opening totalizer", run.number("opening_meter_bbl"), witnesses, tolerance, "bbl"
        )
    return Check(
        HOLD_CONTINUITY, "continuity", None, "no earlier ticket of this meter was at hand to compare with"
    )


def _against_the_driver(run: ResolvedRun, metered: Metered, volume: Volume) -> tuple[list[Check], bool]:
    """Meter tickets call any of three volumes "gross", so the nearest is compared.

    The flag is True when the driver's figure is all but equal to it.
    """
    if (theirs := run.optional("driver_bbl")) is None:
        return [], False
    volumes = {"gross": volume.gross_bbl, "indicated volume": metered.indicated_bbl}
    volumes["standard volume"] = volume.standard_bbl or volume.gross_bbl
    name, ours = min(volumes.items(), key=lambda pair: abs(pair[1] - theirs))
    check = holds.drivers_figure(name, theirs, ours, run.book.procedure.verify_tolerance_pct)
    return [check], abs(ours - theirs) <= Decimal("0.05")
