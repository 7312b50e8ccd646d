"""A correction carried through a ticket: measured again, with what was posted reversed and replaced."""

from dataclasses import replace

from runticket.ledger.corrections import Correction
from runticket.ledger.draft import Draft
from runticket.ledger.ledger import Ledger
from runticket.ledger.postings import post, reverse
from runticket.ledger.revision import differences, revised
from runticket.ledger.tickets import Entry, Signature, Ticket
from runticket.ticket.doubts import Doubt
from runticket.ticket.results import Record, TicketResult


def amended(
    ledger: Ledger, draft: Draft, before: Ticket, change: Correction, signature: Signature, use_current: bool
) -> Ticket:
    set_aside = tuple(run for run in before.set_aside if run not in change.runs_touched)
    ticket = replace(before, reading=change.applied_to(before.reading), set_aside=set_aside, corrected=True)
    result = ledger.measure(ticket) if use_current else _under_own_snapshots(ledger, ticket)
    whole_ticket = bool(change.ticket) or not change.runs_touched
    moved = [
        entry
        for entry in before.entries
        if entry.state == "confirmed"
        and (whole_ticket or entry.record.run in change.runs_touched)
        and differences(entry, result)
    ]
    for old in moved:
        ticket = reverse(draft, ticket, old, signature)
    ticket = revised(draft, ticket, result, signature.at)
    clean = not ticket.open_doubts
    for old in moved:
        new = next((entry for entry in ticket.pending if entry.id == old.id), None)
        if new and clean and _raises_nothing_new(old, new):
            ticket = post(draft, ticket, replace(new, settled_bbl=old.settled_bbl), signature)
        elif old.settled_bbl:
            message = f"Version {old.version} was settled at {old.settled_bbl} bbl, and that is now reversed."
            doubt = Doubt("settlement_reversed", None, message, old.record.run)
            ticket = replace(ticket, lasting_doubts=(*ticket.lasting_doubts, doubt))
    return ticket


def _under_own_snapshots(ledger: Ledger, ticket: Ticket) -> TicketResult:
    """Each run under its record's snapshot. A run with no record yet takes the current one."""
    own = {entry.record.run: entry.record.snapshot for entry in ticket.entries}
    of_run = [own.get(run) for run in range(len(ticket.reading.runs))] or [None]
    results = {snapshot: ledger.measure(ticket, snapshot) for snapshot in dict.fromkeys(of_run)}
    if len(results) == 1:
        return results[of_run[0]]
    header = results.get(None) or results[of_run[0]]
    doubts = [doubt for doubt in header.doubts if doubt.run is None]
    records: list[Record] = []
    for run, snapshot in enumerate(of_run):
        doubts += (doubt for doubt in results[snapshot].doubts if doubt.run == run)
        records += (record for record in results[snapshot].records if record.run == run)
    return replace(header, doubts=tuple(doubts), records=tuple(records))


def _raises_nothing_new(old: Entry, new: Entry) -> bool:
    """Whether the correction's own reason is enough to post the replacement."""
    was, now = old.record, new.record
    volume = now.net_bbl == was.net_bbl if old.settled_bbl else bool(now.net_bbl) or not now.is_sale
    postable = volume and now.is_sale == was.is_sale and bool(new.haul_date and now.lease_id)
    return postable and _failed(now) <= _failed(was)


def _failed(record: Record) -> set[tuple[str, str]]:
    return {(step.clause, step.name) for step in record.steps if step.passed is False}
