"""What stands in the way of a month's close, and the close itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from runticket.codec import decode, encode
from runticket.errors import ConflictError, RefusedError
from runticket.ledger import keys
from runticket.ledger.decisions import checked_note
from runticket.ledger.postings import Month
from runticket.ledger.rows import TicketRow
from runticket.ledger.store import Item, Key, put
from runticket.monthend.books import Books

BlockerKind = Literal["pending", "no_record", "doubt", "no_date", "upload", "carried"]

WORDS: dict[BlockerKind, str] = {
    "pending": "with a pending record",
    "no_record": "with no record",
    "doubt": "with an open doubt",
    "no_date": "with no date",
    "upload": "failed or unfinished",
    "carried": "carried from an earlier month",
}
# How far back a close looks for tickets that earlier closes carried forward.
_CARRIED_MONTHS = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Blocker:
    kind: BlockerKind
    source: str
    why: str
    # None for an upload that has not become a ticket.
    ticket_id: str | None = None
    ticket_no: str | None = None
    haul_date: str | None = None
    lease_id: str | None = None


@dataclass(frozen=True, slots=True)
class _Carried:
    blockers: tuple[Blocker, ...]


def blockers(books: Books, month: str) -> Iterator[Blocker]:
    """One for each open ticket and upload. Those with no date may belong to any month, so they block all."""
    for ticket in books.tickets(keys.checked_month(month)):
        yield _blocker(ticket, _kind(ticket))
    failed: set[str] = set()
    for ticket in books.tickets(keys.UNDATED):
        failed.update(ticket.names if ticket.failed else ())
        yield _blocker(ticket, "upload" if ticket.failed else "no_date")
    for earlier in (keys.month_after(month, -back) for back in range(1, _CARRIED_MONTHS + 1)):
        if not books.home.months.get(earlier).closed:
            break
        yield from (_blocker(ticket, "carried") for ticket in books.tickets(earlier))
    uploads = books.home.ledger.uploads
    for receipt in (uploads.receipt(listed.id) for listed in books.in_time(uploads.unfinished())):
        # A doubted upload's tickets, and the note of a failed one, are in the lists above.
        if receipt.state == "waiting" or (receipt.state == "failed" and receipt.delivery.name not in failed):
            why = receipt.cause or "This upload has not been processed yet."
            yield Blocker(kind="upload", source=receipt.delivery.name, why=why)


def _kind(ticket: TicketRow) -> BlockerKind:
    if ticket.unrecorded or not (ticket.entries or ticket.copy_of):
        return "no_record"
    return "pending" if any(entry.state == "pending" for entry in ticket.entries) else "doubt"


def _blocker(ticket: TicketRow, kind: BlockerKind) -> Blocker:
    return Blocker(
        kind=kind,
        source=ticket.names[0],
        why=ticket.reasons[0] if ticket.reasons else "Ready to confirm.",
        ticket_id=ticket.id,
        ticket_no=ticket.ticket_no,
        haul_date=ticket.haul_date,
        lease_id=ticket.lease_id,
    )


def close(books: Books, month: str, by: str, carry_note: str = "", seen: int | None = None) -> Month:
    """`seen` is how many blockers the signer was shown, so that a note cannot carry one that came later."""
    home, note = books.home, checked_note(carry_note)
    before = home.months.get(month)
    if before.closed:
        raise ConflictError(f"{month} is already closed")
    found = tuple(blockers(books, month))
    if seen is not None and len(found) > seen:
        raise ConflictError(f"{len(found)} tickets and uploads are now open, not {seen}. Look again")
    if found and not note:
        kinds = [blocker.kind for blocker in found]
        counts = ", ".join(f"{kinds.count(kind)} {words}" for kind, words in WORDS.items() if kind in kinds)
        raise RefusedError(
            f"{month} has open tickets or uploads: {counts}. Clear them, or carry them forward with a note"
        )
    if found:
        key = home.archive.keep(f"exports/{month}", _Carried(found))
        home.store.write([put(Item(_carried_key(month, len(before.events), by, note), encode(key)))])
    return home.months.lock(month, by, note, len(found))


def reopen(books: Books, month: str, by: str, reason: str) -> Month:
    return books.home.months.reopen(month, by, checked_note(reason))


def carried(books: Books, month: str, event: int) -> tuple[Blocker, ...]:
    """What was open at one of the month's closes, by its place among the month's events."""
    signature = books.home.months.get(month).events[event].signature
    item = books.home.store.get(_carried_key(month, event, signature.by, signature.note))
    return books.home.archive.load(_Carried, decode(str, item.body)).blockers if item else ()


def _carried_key(month: str, event: int, by: str, note: str) -> Key:
    """Of two people who close at once, the one who loses cannot overwrite the other's list."""
    return Key(keys.joined("CARRIED", month), keys.joined(f"{event:06}", by, note))
