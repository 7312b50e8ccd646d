"""The engine's result for a ticket, worked out again only when something that it rests on has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from runticket.leasebook import LeaseBook
from runticket.recheck import recheck
from runticket.ticket.readings import TicketReading
from runticket.ticket.results import TicketResult, Visit, Visits


@dataclass(frozen=True, slots=True)
class _Derived:
    given: tuple[TicketReading, str, tuple[str, ...]]
    # The other tickets' visits that it asked for, by vessel and date.
    seen: dict[tuple[str, str], Sequence[Visit]]
    result: TicketResult


class Deriver:
    """Keeps its last result, since a ticket is rechecked just after it is stored, to close the race."""

    def __init__(self) -> None:
        self._last: _Derived | None = None

    def derive(
        self, reading: TicketReading, book: LeaseBook, names: tuple[str, ...], visits: Visits
    ) -> TicketResult:
        given, last = (reading, book.snapshot, names), self._last
        if last and last.given == given and all(visits(*asked) == was for asked, was in last.seen.items()):
            return last.result
        seen: dict[tuple[str, str], Sequence[Visit]] = {}

        def noted(vessel: str, haul_date: str) -> Sequence[Visit]:
            if (vessel, haul_date) not in seen:
                seen[vessel, haul_date] = visits(vessel, haul_date)
            return seen[vessel, haul_date]

        result = recheck(reading, book, names, noted)
        self._last = _Derived(given, seen, result)
        return result
