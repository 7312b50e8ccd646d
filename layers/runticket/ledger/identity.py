"""Which of a ticket's runs are already counted, and which only may be."""

from dataclasses import dataclass, field, replace
from datetime import date

from runticket.codec import encode
from runticket.ledger import guards, keys
from runticket.ledger.draft import Draft
from runticket.ledger.guards import Holder, Twin
from runticket.ledger.store import Item, Key
from runticket.ledger.tickets import SYSTEM, Entry, Signature, Ticket, fingerprint
from runticket.ticket.doubts import Doubt
from runticket.ticket.fields import FIELDS, NUMERIC_KINDS, same_value
from runticket.ticket.results import Record, TicketResult

_MEASURED = (
    *("opening_gauge_in", "closing_gauge_in", "temp_f", "closing_temp_f", "gravity_api", "gravity_temp_f"),
    *("bsw_pct", "seal_off", "seal_on", "opening_meter_bbl", "closing_meter_bbl", "pressure_psig"),
)
# One form of a ticket often leaves these out, so they differ only when both forms have them.
_OPTIONAL = ("driver_bbl", "driver_net_bbl")
# Past this many copies the first ticket is told no more, because its item must not grow.
_MAX_TOLD = 10
# Seal numbers come round again, so a pair marks one haul only within this many days.
_SEAL_DAYS = 4


@dataclass
class Identity:
    """Finds what one ticket's runs copy or duplicate, and claims the rest."""

    draft: Draft
    ticket: Ticket
    result: TicketResult
    copies: dict[int, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    # Each with the ticket that it names.
    lasting: dict[Doubt, str] = field(default_factory=dict)
    # For each twin, the doubts that it shares with this ticket.
    twins: dict[str, list[Doubt]] = field(default_factory=dict)

    def is_copy(self, run: int) -> bool:
        """A run with no record can be a copy, but claims nothing: a legible form of it may follow."""
        key = self._copy_key(run)
        holders = self._holders(key) if key and run not in self.ticket.separate else []
        if not (key and holders):
            return False
        holder = holders[-1]
        theirs = self._paired(holder, key).get(run)
        differences = self._differences(holder, theirs, run) if theirs else []
        # The void of a haul covers the copies that agreed with it at the time.
        if not theirs or (not holder.live and (differences or run not in self.ticket.copies)):
            return False
        self.copies[run] = theirs.id
        self.doubts += differences
        self.twins[holder.ticket.id] += (replace(doubt, run=theirs.record.run) for doubt in differences)
        return True

    def claim(self, entry: Entry) -> None:
        stored = self.draft.find(self.ticket.id)
        before = [e for e in (stored.entries if stored else ()) if e.state != "voided"]
        held = {key for earlier in before for key in guards.claims(earlier).values()}
        for kind, key in guards.claims(entry).items():
            holders = guards.holders(self.draft, key, self.ticket.id)
            if not (holders and holders[-1].live):
                guards.take(self.draft, key, entry, key in held)
            if holders and (kind != "seals" or _near(entry, holders[-1])):
                self._note(holders)
                if entry.state == "pending":
                    self._suspect(entry.record.run, kind, holders[-1])

    def concluded(self, ticket: Ticket, at: str) -> Ticket:
        """The ticket with what was found. Its twins, old and new, are told in the same draft."""
        if self.copies and ticket.pending:
            message = "Part of this ticket was already received in another file, and part is new."
            self.doubts.append(Doubt("partial_copy", None, message))
        ticket = replace(
            ticket,
            copies=self.copies,
            twins=tuple(sorted(self.twins)),
            twin_doubts=tuple(dict.fromkeys(self.doubts)),
            lasting_doubts=tuple(dict.fromkeys((*ticket.lasting_doubts, *self.lasting))),
            lasting_twins=tuple(dict.fromkeys((*ticket.lasting_twins, *self.lasting.values()))),
        )
        for twin_id in sorted({*self.ticket.twins, *self.twins}):
            ticket = self._tell(self.draft.ticket(twin_id), ticket, at)
        return ticket

    def _suspect(self, run: int, kind: str, holder: Holder) -> None:
        if kind == "seals" and not set(self.result.dispatch_keys) & set(holder.ticket.result.dispatch_keys):
            return
        if holder.live:
            if kind != "copy":
                theirs = holder.live[0]
                haul = f"{theirs.record.vessel} on {theirs.haul_date or 'no date'}"
                message = f"This may be a duplicate of {holder}, for {haul}: they share gauges or seals."
                self.doubts.append(Doubt("suspected_duplicate", None, message, run))
        elif not holder.entries:
            message = f"This matches {holder} as it was first read. Confirm only if this is another haul."
            self.lasting[Doubt("copy_of_corrected", None, message, run)] = holder.ticket.id
        # Voiding one of two suspected duplicates is how the other is cleared.
        elif kind == "copy" or holder.ticket.id not in self.ticket.twins:
            message = f"An earlier form of this haul, {holder}, was voided. Confirm only if this one stands."
            self.lasting[Doubt("copy_of_voided", None, message, run)] = holder.ticket.id

    def _tell(self, twin: Ticket, ticket: Ticket, at: str) -> Ticket:
        key = keys.ticket(twin.id, f"TWIN#{ticket.id}")
        if twin.id not in self.twins:
            self.draft.delete(key)
        elif twin.id not in self.ticket.twins:
            self.draft.put(Item(key, encode(Twin(ticket.id))))
        shared = tuple(self.twins.get(twin.id, ()))
        disputes = {other: doubts for other, doubts in twin.disputes.items() if other != ticket.id}
        if shared and len(disputes) < _MAX_TOLD:
            disputes[ticket.id] = shared
        answered = tuple(d for d in shared if fingerprint(d) in (*twin.answered, *ticket.answered))
        told = self._lent_names(replace(twin, disputes=disputes).answering(answered), ticket)
        signature = Signature(SYSTEM, at, f"Compared with {ticket.source.names[0]}")
        renamed = told.source != twin.source
        self.draft.stage(with_new_doubts_versioned(twin, told), "compared", signature, recheck=renamed)
        return ticket.answering(answered)

    def _lent_names(self, twin: Ticket, ticket: Ticket) -> Ticket:
        """Dispatch may know a haul by the name of the file that came second."""
        copied = ticket.is_copy and keys.ticket_of(ticket.copies[0]) == twin.id
        if not (copied and self.result.dispatch_keys and not twin.result.dispatch_keys):
            return twin
        names = tuple(dict.fromkeys((*twin.source.copy_names, *ticket.source.dispatch_names)))
        return replace(twin, source=replace(twin.source, copy_names=names[:_MAX_TOLD]))

    def _holders(self, key: Key) -> list[Holder]:
        holders = guards.holders(self.draft, key, self.ticket.id)
        self._note(holders)
        return holders

    def _note(self, holders: list[Holder]) -> None:
        for holder in holders:
            self.twins.setdefault(holder.ticket.id, [])

    def _record(self, run: int) -> Record | None:
        return next((record for record in self.result.records if record.run == run), None)

    def _copy_key(self, run: int) -> Key | None:
        record, result = self._record(run), self.result
        vessel = record.vessel if record else result.vessels[run]
        return guards.copy_key(result.ticket_no, vessel, result.haul_date, self.ticket.reading.runs[run].kind)

    def _paired(self, holder: Holder, key: Key) -> dict[int, Entry]:
        """One run to one record, closest first. A second load that the holder lacks is left over, as new."""
        runs = [run for run in range(len(self.result.vessels)) if self._copy_key(run) == key]
        pairs = [(run, entry) for run in runs for entry in holder.entries]
        pairs.sort(key=lambda pair: len(self._differences(holder, pair[1], pair[0])))
        paired: dict[int, Entry] = {}
        for run, entry in pairs:
            if run not in paired and entry not in paired.values():
                paired[run] = entry
        return paired

    def _differences(self, holder: Holder, entry: Entry, run: int) -> list[Doubt]:
        doubts = []
        record, as_read = self._record(run), self.ticket.reading.runs[run]
        for name in (*_MEASURED, *_OPTIONAL):
            # With no record a seal's prefix is not restored, so only numbers can be compared.
            number = as_read.value(name) if FIELDS[name].kind in NUMERIC_KINDS else None
            ours, theirs = getattr(record, name) if record else number, getattr(entry.record, name)
            if ours is None or (theirs is None and name in _OPTIONAL) or same_value(name, ours, theirs):
                continue
            message = (
                f"This ticket came twice, and the {FIELDS[name].label} of {entry.record.vessel} "
                f"differs: {theirs or 'none'} in {holder.ticket.source.names[0]}, which is counted, "
                f"and {ours} in {self.ticket.source.names[0]}."
            )
            doubts.append(Doubt("copy_differs", name, message, run))
        return doubts


def with_new_doubts_versioned(before: Ticket, after: Ticket) -> Ticket:
    """A new doubt makes a new version, so that a note written before it was raised cannot answer it."""
    if set(after.open_doubts) <= set(before.doubts):
        return after
    for entry in after.pending:
        if entry.version == before.versions.get(entry.record.run):
            after = after.with_entry(replace(entry, version=entry.version + 1))
    return after


def _near(entry: Entry, holder: Holder) -> bool:
    ours, theirs = entry.haul_date, holder.ticket.result.haul_date
    return (
        not (ours and theirs) or abs(date.fromisoformat(ours) - date.fromisoformat(theirs)).days <= _SEAL_DAYS
    )
