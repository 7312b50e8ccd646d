"""What the lease book holds, and its form in a snapshot. Dates are ISO text."""

import json
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from runticket.engine.seals import SealRange, bare_serial
from runticket.engine.strapping import Strapping

Json = dict[str, Any]


def to_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=str).encode()


@dataclass(frozen=True, slots=True)
class Tank:
    tank_id: str
    lease_id: str
    nominal_bbl: Decimal | None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Meter:
    """One proving of a meter: its factor from a date on."""

    meter_id: str
    lease_id: str
    effective_from: str | None
    meter_factor: Decimal
    temperature_compensated: bool
    composite_factor: bool
    rollover_bbl: Decimal | None
    # The line pressure to use when a ticket gives none.
    pressure_psig: Decimal | None


@dataclass(frozen=True, slots=True)
class Lease:
    lease_id: str
    name: str
    purchaser: str
    bsw_tolerance_pct: Decimal
    method: str
    federal: bool
    seal_ranges: tuple[SealRange, ...]
    tanks: tuple[Tank, ...] = ()
    meters: tuple[Meter, ...] = ()

    def meter(self, meter_id: str, on: str | None) -> Meter | None:
        """The proving in force on a date. With no date, only one that has always been in force."""
        provings = [meter for meter in self.meters if meter.meter_id == meter_id]
        index = in_force([meter.effective_from for meter in provings], on)
        return None if index is None else provings[index]


def in_force(starts: list[str | None], on: str | None) -> int | None:
    """Of start dates in order, where None means always, the index of the one that covers a date."""
    if starts == [None]:
        return 0
    if on is None:
        return None
    return max((index for index, start in enumerate(starts) if start is None or start <= on), default=None)


def encode_lease(lease: Lease) -> bytes:
    return to_json(astuple(lease))


def decode_lease(data: bytes) -> Lease:
    def number(text: str | None) -> Decimal | None:
        return None if text is None else Decimal(text)

    lease_id, name, purchaser, tolerance, method, federal, ranges, tanks, meters = json.loads(data)
    return Lease(
        lease_id,
        name,
        purchaser,
        Decimal(tolerance),
        method,
        federal,
        tuple(SealRange(*series) for series in ranges),
        tuple(Tank(tank, lease_id, number(size), tuple(aliases)) for tank, _, size, aliases in tanks),
        tuple(
            Meter(meter, lease_id, start, Decimal(factor), compensated, composite, number(turn), number(psig))
            for meter, _, start, factor, compensated, composite, turn, psig in meters
        ),
    )


def encode_tables(tables: dict[str, bytes]) -> bytes:
    """One tank's packed tables by first date: a line that lists each date and length, then the tables."""
    starts = sorted(tables)
    index = to_json([(start, len(tables[start])) for start in starts])
    return b"".join([index, b"\n", *(tables[start] for start in starts)])


def decode_tables(data: bytes) -> Iterator[Strapping]:
    at = data.index(b"\n") + 1
    for start, length in json.loads(data[:at]):
        yield Strapping(data[at : at + length], start or None)
        at += length


class DispatchRow(NamedTuple):
    """One scheduled tank. A blank cell is "". The key survives a sheet that is sorted or saved again."""

    logged_date: str
    lease_id: str
    tank_id: str
    source: str
    ticket_no: str
    carrier: str
    pumper_gauge_in: str
    seal_in_place: str
    key: str = ""


class StockGauge(NamedTuple):
    tank_id: str
    date: str
    gauge_in: Decimal


class Disposition(NamedTuple):
    lease_id: str
    date: str
    kind: str
    barrels: Decimal


def source_key(name: str) -> str:
    return "source " + (name.lstrip("0") if name.isdecimal() else name.casefold())


def ticket_key(ticket_no: str) -> str:
    return "ticket " + bare_serial(ticket_no)


def open_key(tank_id: str, date: str) -> str:
    """For rows with neither a source nor a ticket number."""
    return f"open {date[:7]} {tank_id}"
