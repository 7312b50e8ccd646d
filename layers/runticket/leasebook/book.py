"""One snapshot of an operator's data, loaded piece by piece as it is asked for. Dates are ISO text."""

import datetime
import json
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from runticket.engine.strapping import Strapping
from runticket.errors import NotFoundError, RunticketError
from runticket.leasebook import entries
from runticket.leasebook.entries import DispatchRow, Disposition, Lease, StockGauge, Tank
from runticket.leasebook.matching import LeaseFinder, VesselFinder
from runticket.leasebook.measurement import procedure_from
from runticket.leasebook.shelves import FORMAT, Shelves, get_checked, manifest_key
from runticket.ports import Files
from runticket.ticket.names import LeaseName, Names, SealShape, TankName


class LeaseBook:
    def __init__(self, files: Files, snapshot: str) -> None:
        """Raises NotFoundError for a snapshot that is not stored."""
        self.snapshot = snapshot
        self._manifest = json.loads(get_checked(files, manifest_key(snapshot)))
        if self._manifest["format"] != FORMAT:
            raise RunticketError(
                f"snapshot {snapshot} has format {self._manifest['format']}; upgrade runticket"
            )
        self.procedure = procedure_from(self._manifest["settings"])
        self._shelves = Shelves(files, self._manifest["shelves"])
        self._lease = lru_cache(maxsize=4096)(self._load_lease)
        self._tables = lru_cache(maxsize=256)(self._load_tables)

    @property
    def chains_loads(self) -> bool:
        return self.procedure.chains_loads

    def summary(self) -> dict[str, object]:
        """Counts, the span of dispatch and every setting, ready for JSON."""
        head = {"snapshot": self.snapshot, "method": self.procedure.method}
        return {**head, **self._manifest["summary"], "settings": self._manifest["settings"]}

    def _json(self, shelf: str, key: str) -> Any:
        return json.loads(self._shelves.get(shelf, key) or b"[]")

    @cached_property
    def _directory(self) -> Any:
        return self._json("names", "names")

    @cached_property
    def names(self) -> Names:
        listed = self._directory
        return Names(
            leases=tuple(LeaseName(*pair) for pair in listed["leases"].items()),
            tanks=tuple(
                TankName(tank, lease, tuple(listed["aliases"].get(tank, ())))
                for tank, lease in listed["tanks"].items()
            ),
            meters=tuple(listed["meters"]),
            carriers=tuple(listed["carriers"]),
            seal_shapes=tuple(SealShape(*shape) for shape in listed["seal_shapes"]),
            ticket_shapes=tuple(SealShape(*shape) for shape in listed["ticket_shapes"]),
            vocabulary={field: tuple(labels) for field, labels in listed["vocabulary"].items()},
        )

    @cached_property
    def lease_finder(self) -> LeaseFinder:
        return LeaseFinder(self._directory["leases"])

    @cached_property
    def tank_finder(self) -> VesselFinder:
        return VesselFinder(self.lease_finder, self._directory["tanks"], self._directory["aliases"])

    @cached_property
    def meter_finder(self) -> VesselFinder:
        return VesselFinder(self.lease_finder, self._directory["meters"], {})

    def _load_lease(self, lease_id: str) -> Lease | None:
        data = self._shelves.get("leases", lease_id)
        return entries.decode_lease(data) if data else None

    def lease(self, lease_id: str | None) -> Lease | None:
        return self._lease(lease_id) if lease_id else None

    def leases(self) -> Iterator[Lease]:
        """In order of id, each with its tanks and meters."""
        return filter(None, map(self.lease, self._directory["leases"]))

    def tank(self, tank_id: str) -> Tank | None:
        lease = self.lease(self._directory["tanks"].get(tank_id))
        return next((tank for tank in lease.tanks if tank.tank_id == tank_id), None) if lease else None

    def _load_tables(self, tank_id: str) -> tuple[Strapping, ...]:
        data = self._shelves.get("tables", tank_id)
        return tuple(entries.decode_tables(data)) if data else ()

    def tables(self, tank_id: str) -> tuple[Strapping, ...]:
        """Every table that the tank has had, oldest first."""
        return self._tables(tank_id)

    def table(self, tank_id: str, on: str | None) -> Strapping | None:
        """The table in force on a date. With no date, only one that has always been in force."""
        tables = self.tables(tank_id)
        index = entries.in_force([table.effective_from for table in tables], on)
        return None if index is None else tables[index]

    def tables_in_force(self, lease_id: str, first: str, last: str) -> list[tuple[str, Strapping]]:
        """Each tank of a lease, with each table that was in force on any day from `first` to `last`."""
        found = []
        for tank in lease.tanks if (lease := self.lease(lease_id)) else ():
            tables = self.tables(tank.tank_id)
            starts = [table.effective_from for table in tables]
            if (newest := entries.in_force(starts, last)) is not None:
                found += [
                    (tank.tank_id, t) for t in tables[entries.in_force(starts, first) or 0 : newest + 1]
                ]
        return found

    def volume(self, tank_id: str, gauge_in: Decimal, on: str) -> Decimal:
        """Uncorrected barrels, rounded as the lease's method rounds. Raises NotFoundError with the cause."""
        table, lease = self.table(tank_id, on), self.lease(self._directory["tanks"].get(tank_id))
        if table is None or lease is None:
            raise NotFoundError(f"tank {tank_id} has no strapping table in force on {on}")
        if not table.covers(gauge_in):
            raise NotFoundError(
                f"{gauge_in} in is outside tank {tank_id}'s table, {table.bottom_in} to {table.top_in} in"
            )
        return self.procedure.methods[lease.method].barrels(table.barrels(gauge_in))

    def _rows(self, shelf: str, key: str) -> list[DispatchRow]:
        lines = (self._shelves.get(shelf, key) or b"").splitlines()
        return [DispatchRow(*json.loads(line.decode())) for line in lines]

    def rows_for_source(self, name: str) -> list[DispatchRow]:
        return self._rows("dispatch", entries.source_key(name))

    def rows_for_ticket(self, ticket_no: str) -> list[DispatchRow]:
        return self._rows("dispatch", entries.ticket_key(ticket_no))

    def open_rows(self, tank_id: str, haul: datetime.date) -> list[DispatchRow]:
        """The tank's rows that name no ticket, logged on the day of the haul or soon enough after."""
        days = [str(haul + datetime.timedelta(n)) for n in range(self.procedure.dispatch_days_after + 1)]
        keys = dict.fromkeys(entries.open_key(tank_id, day) for day in days)
        return [row for key in keys for row in self._rows("dispatch", key) if row.logged_date in days]

    def scheduled(self, month: str) -> list[DispatchRow]:
        """The dispatch rows logged in a month, such as "2026-09", in order of date."""
        return self._rows("schedule", month)

    def gauges(self, month: str) -> list[StockGauge]:
        """Those dated in the month. A month-end gauge may be dated in the first days of the next."""
        return [StockGauge(tank, date, Decimal(inches)) for tank, date, inches in self._json("gauges", month)]

    def dispositions(self, month: str) -> list[Disposition]:
        listed = self._json("dispositions", month)
        return [Disposition(lease, date, kind, Decimal(barrels)) for lease, date, kind, barrels in listed]
