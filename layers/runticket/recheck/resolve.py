"""Matches a ticket to its dispatch rows, its lease, and its tanks or meters."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from runticket.leasebook import DispatchRow, LeaseBook
from runticket.leasebook.entries import ticket_key
from runticket.recheck.doubts import Doubts
from runticket.ticket.fields import RunKind
from runticket.ticket.results import Visits


class Place(NamedTuple):
    """Where one run took place."""

    # The operator's id, or as written when the operator has no such vessel. None when it is in doubt.
    vessel: str | None
    # The lease that the vessel stands on, if it is known.
    own_lease: str | None = None
    # The lease that the haul is booked to.
    lease: str | None = None
    rows: tuple[DispatchRow, ...] = ()


@dataclass(slots=True)
class Resolver:
    book: LeaseBook
    header: dict[str, str]
    doubts: Doubts
    visits: Visits | None
    _named: list[str] = field(init=False)
    _rows: list[DispatchRow] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        written = self.header.get("lease_id")
        self._named = self.book.lease_finder.find(written) if written else []

    def resolve(self, sources: Sequence[str], runs: Sequence[tuple[RunKind, dict[str, str]]]) -> list[Place]:
        self._rows = self._ticket_rows(sources)
        places = [self._vessel(index, kind, values) for index, (kind, values) in enumerate(runs)]
        if self._rows:
            self._narrow(places)
        places = [self._with_rows(place, kind) for place, (kind, _) in zip(places, runs, strict=True)]
        places = [
            Place(place.vessel, place.own_lease, self._booked(index, place, places), place.rows)
            for index, place in enumerate(places)
        ]
        self._doubt_unanswered_rows(places)
        return places

    def lease_id(self, places: Sequence[Place]) -> str | None:
        rows = [row for place in places for row in place.rows] or self._rows
        if rows:
            return rows[0].lease_id
        own = [place.own_lease for place in places if place.own_lease]
        return self._named[0] if len(self._named) == 1 else next(iter(own), None)

    def carrier(self, place: Place | None) -> str | None:
        rows = (*(place.rows if place else ()), *self._rows)
        return next((row.carrier for row in rows if row.carrier), self.header.get("carrier"))

    def doubt_pictured_date(self) -> None:
        """OCR can turn the 18th into the 13th, which moves barrels between days and trips no hold."""
        if self._rows and not self._logged_with_the_haul():
            self._doubt_date(self._rows[0])

    def _days_from_the_haul(self, row: DispatchRow) -> int:
        haul = datetime.date.fromisoformat(self.header.get("haul_date", row.logged_date))
        return abs((datetime.date.fromisoformat(row.logged_date) - haul).days)

    def _is_near(self, row: DispatchRow) -> bool:
        return self._days_from_the_haul(row) <= self.book.procedure.dispatch_days_apart

    def _logged_with_the_haul(self) -> list[DispatchRow]:
        return [
            row
            for row in self._rows
            if self._days_from_the_haul(row) <= self.book.procedure.dispatch_days_after
        ]

    def _has_number(self, row: DispatchRow) -> bool:
        number = self.header.get("ticket_no")
        return not number or not row.ticket_no or ticket_key(number) == ticket_key(row.ticket_no)

    def _ticket_rows(self, sources: Sequence[str]) -> list[DispatchRow]:
        names = [source.replace("\\", "/").rpartition("/")[2] for source in sources]
        stems = {name.rpartition(".")[0] or name for name in names}
        by_source = sorted({row for stem in stems for row in self.book.rows_for_source(stem)})
        if fitting := [row for row in by_source if self._has_number(row) and self._is_near(row)]:
            return fitting
        by_number = self.book.rows_for_ticket(self.header["ticket_no"]) if "ticket_no" in self.header else []
        near = [row for row in by_number if self._is_near(row)]
        if by_source or (by_number and not near):
            self._doubt_row((by_source or by_number)[0])
        return near or by_source or by_number

    def _doubt_row(self, row: DispatchRow) -> None:
        if self._has_number(row):
            self._doubt_date(row)
            return
        message = (
            f"The ticket number reads {self.header['ticket_no']},"
            f" but dispatch has {row.ticket_no} for {row.source}."
        )
        self.doubts.add("dispatch_ticket_no", "ticket_no", message)

    def _doubt_date(self, row: DispatchRow) -> None:
        message = (
            f"The haul date reads {self.header['haul_date']}, but dispatch logged"
            f" {row.source or row.ticket_no} on {row.logged_date}."
        )
        self.doubts.add_first("dispatch_date", "haul_date", message)

    def _vessel(self, index: int, kind: RunKind, values: dict[str, str]) -> Place:
        noun, finder = (
            ("meter", self.book.meter_finder) if kind == "meter" else ("tank", self.book.tank_finder)
        )
        if not (written := values.get(f"{noun}_id")):
            return Place(None)
        leases = self._named if "lease_id" in self.header else sorted({row.lease_id for row in self._rows})
        found = finder.find(written, leases)
        if len(found) == 1:
            return Place(found[0], finder.lease_of[found[0]])
        if not found and not finder.is_short(written):
            return Place(written)
        if not found and len(leases) == 1 and (numbered := finder.next_in_series(written, leases[0])):
            return Place(numbered)
        if found:
            cause = f"could be {' or '.join(found[:6])}"
        elif leases:
            cause = f"does not say which {noun} of lease {' or '.join(leases[:6])} it is"
        elif "lease_id" in self.header:
            cause = f"needs a lease, and {self.header['lease_id'][:60]!r} is not one of the operator's"
        else:
            cause = "needs a lease, and neither the ticket nor dispatch gives one"
        self.doubts.add(
            f"ambiguous_{noun}", f"{noun}_id", f"The {noun} written {written[:60]!r} {cause}.", index
        )
        return Place(None)

    def _narrow(self, places: Sequence[Place]) -> None:
        """Two haulers may use one ticket number. This ticket's rows are those of its own lease."""
        leases = {row.lease_id for row in self._rows}
        if len(leases) == 1:
            return
        vessels = {place.vessel for place in places}
        own = {row.lease_id for row in self._rows if row.tank_id in vessels}
        if own := own or leases & {*self._named, *(place.own_lease for place in places)}:
            self._rows = [row for row in self._rows if row.lease_id in own]
        elif places:
            self.doubts.add(
                "dispatch_lease", "lease_id", f"Dispatch has this ticket on {' and '.join(sorted(leases))}."
            )

    def _with_rows(self, place: Place, kind: RunKind) -> Place:
        rows = [row for row in self._rows if row.tank_id == place.vessel]
        # A water draw is no haul, so it must not answer the row that was logged for one.
        if not self._rows and place.vessel and "haul_date" in self.header and kind != "water_draw":
            rows = self.book.open_rows(place.vessel, datetime.date.fromisoformat(self.header["haul_date"]))
        return Place(place.vessel, place.own_lease, rows=tuple(rows))

    def _booked(self, index: int, place: Place, places: Sequence[Place]) -> str | None:
        """The lease that a run is booked to."""
        if len(place.rows) > 1:
            dates = " and ".join(row.logged_date for row in place.rows[:6])
            message = f"Dispatch has {len(place.rows)} rows for {place.vessel} on this haul, dated {dates}."
            self.doubts.add("dispatch_rows", None, message, index)
        if rows := place.rows or self._rows or [row for other in places for row in other.rows]:
            leases = [row.lease_id for row in rows]
            return place.own_lease if place.own_lease in leases else leases[0]
        if self._named and place.own_lease and place.own_lease not in self._named:
            message = f"The ticket names lease {self._named[0]}, but {place.vessel} is on {place.own_lease}."
            self.doubts.add("other_lease", "lease_id", message, index)
        return place.own_lease or (self._named[0] if len(self._named) == 1 else None)

    def _doubt_unanswered_rows(self, places: Sequence[Place]) -> None:
        """Fewer runs than scheduled tanks is how a tank that the reader missed would look."""
        if len(self._rows) <= len(places):
            return
        scheduled = {row.tank_id for row in self._logged_with_the_haul()}
        unread = scheduled - {place.vessel for place in places}
        elsewhere = set(filter(self._came_in_another_file, unread))
        if 0 < len(places) < len(scheduled - elsewhere):
            absent = " and ".join(sorted(unread - elsewhere)[:6])
            message = f"Dispatch also scheduled {absent} on this ticket, but no run was read for it."
            self.doubts.add("dispatch_tank_not_read", None, message)

    def _came_in_another_file(self, vessel: str) -> bool:
        number, date = self.header.get("ticket_no"), self.header.get("haul_date")
        if not (self.visits and number and date):
            return False
        return any(
            visit.haul_date == date and ticket_key(visit.ticket_no or "") == ticket_key(number)
            for visit in self.visits(vessel, date)
        )
