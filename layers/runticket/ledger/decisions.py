"""What an accountant decides. Each decision names the version it was made on, and is signed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from runticket.clock import stamp
from runticket.errors import ConflictError, RefusedError, RunticketError, TransientError
from runticket.ledger import keys
from runticket.ledger.amendment import amended
from runticket.ledger.corrections import Correction
from runticket.ledger.draft import Draft, transact
from runticket.ledger.ledger import Ledger
from runticket.ledger.postings import post, reverse
from runticket.ledger.revision import differences, revised
from runticket.ledger.tickets import Entry, Signature, Ticket
from runticket.ticket.results import ACCEPTED

MAX_NOTE = 2000
_MAX_SETTLED_BBL = 1_000_000


class _OutOfDateError(ConflictError):
    """Current operator data, or another ticket, would change the record."""


class Decisions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def confirm(self, record_id: str, version: int, by: str, note: str = "") -> Ticket:
        """Posts a record. With a note, this is also how a hold is released."""
        signature = self._sign(by, note)

        def work(draft: Draft) -> Ticket:
            ticket, entry = _seen(draft, record_id, version)
            if entry.state == "confirmed":
                return ticket
            self._require_current(ticket, entry)
            if entry.record.is_sale and entry.barrels is None:
                raise RefusedError("this record has no volume. Correct a reading, or settle a volume")
            if ticket.needs_review and not signature.note:
                raise RefusedError(
                    f"this ticket needs review, so confirming takes a note: {ticket.reasons[0]}"
                )
            decided = _answered(post(draft, ticket, _postable(entry), signature), entry)
            action = "confirmed" if entry.record.status == ACCEPTED else "released"
            return draft.stage(decided, action, signature, record_id)

        return self._decide(keys.ticket_of(record_id), work)

    def confirm_clean(self, records: Iterable[tuple[str, int]], by: str) -> dict[str, str | None]:
        """Confirms each (id, version) that needs no review. Gives each id's refusal, or None."""
        outcomes: dict[str, str | None] = {}
        for record_id, version in records:
            try:
                self.confirm(record_id, version, by)
                outcomes[record_id] = None
            except RunticketError as refusal:
                outcomes[record_id] = str(refusal)
        return outcomes

    def settle(self, record_id: str, version: int, barrels: str, by: str, reason: str) -> Ticket:
        """Posts an agreed volume, which is kept beside the computed one."""
        signature = self._sign(by, reason, needed_for="a settled volume")
        settled = _barrels(barrels)

        def work(draft: Draft) -> Ticket:
            ticket, entry = _seen(draft, record_id, version)
            if not entry.record.is_sale:
                raise RefusedError("no oil was sold on this visit, so it has no volume to settle")
            if entry.state == "pending":
                self._require_current(ticket, entry)
            ticket = reverse(draft, ticket, entry, signature)
            entry = replace(entry, version=version + 1, settled_bbl=settled)
            decided = _answered(post(draft, ticket, _postable(entry), signature), entry)
            return draft.stage(decided, "settled", signature, record_id)

        return self._decide(keys.ticket_of(record_id), work)

    def void(self, record_id: str, version: int, by: str, reason: str) -> Ticket:
        signature = self._sign(by, reason, needed_for="voiding a record")

        def work(draft: Draft) -> Ticket:
            ticket, entry = _seen(draft, record_id, version)
            ticket = reverse(draft, ticket, entry, signature)
            entry = replace(ticket.entry(record_id), state="voided", decided=signature, version=version + 1)
            return draft.stage(_answered(ticket.with_entry(entry), entry), "voided", signature, record_id)

        return self._decide(keys.ticket_of(record_id), work)

    def reinstate(self, record_id: str, version: int, by: str, reason: str) -> Ticket:
        """Makes a voided record pending again, or a copy if another ticket has taken its place."""
        signature = self._sign(by, reason, needed_for="reinstating a record")

        def work(draft: Draft) -> Ticket:
            ticket = draft.ticket(keys.ticket_of(record_id))
            entry = ticket.entry(record_id)
            if (entry.state, entry.version) != ("voided", version):
                raise ConflictError(f"this record is now {entry.state}, at version {entry.version}")
            entry = replace(entry, state="pending", decided=None, version=version + 1)
            ticket = replace(ticket.with_entry(entry), answered=())
            ticket = revised(draft, ticket, self._ledger.measure(ticket), signature.at)
            return draft.stage(ticket, "reinstated", signature, record_id)

        return self._decide(keys.ticket_of(record_id), work)

    def correct(
        self,
        ticket_id: str,
        revision: int,
        change: Correction,
        by: str,
        reason: str,
        *,
        use_current: bool = False,
    ) -> Ticket:
        """Corrects, supplies or keys in readings. An empty change with `use_current` measures again."""
        signature = self._sign(by, reason, needed_for="a correction")

        def work(draft: Draft) -> Ticket:
            before = _at(draft, ticket_id, revision)
            ticket = amended(self._ledger, draft, before, change, signature, use_current)
            return draft.stage(ticket, "corrected", signature)

        return self._decide(ticket_id, work)

    def preview(self, ticket_id: str, change: Correction, *, use_current: bool = False) -> Ticket:
        """The ticket as `correct` would leave it. Nothing is written."""
        draft = Draft(self._ledger.store)
        return amended(self._ledger, draft, draft.ticket(ticket_id), change, self._sign("", ""), use_current)

    def dismiss(self, ticket_id: str, revision: int, by: str, reason: str) -> Ticket:
        """Answers the doubts of a ticket with nothing to post: no ticket at all, or a copy read wrongly."""
        signature = self._sign(by, reason, needed_for="dismissing a ticket")

        def work(draft: Draft) -> Ticket:
            ticket = _at(draft, ticket_id, revision)
            if ticket.pending:
                raise RefusedError("confirm or void this ticket's pending records first")
            set_aside = tuple(sorted({*ticket.set_aside, *ticket.unrecorded}))
            dismissed = replace(ticket.answering(ticket.doubts), set_aside=set_aside)
            return draft.stage(dismissed, "dismissed", signature, recheck=True)

        return self._decide(ticket_id, work)

    def separate(self, ticket_id: str, revision: int, by: str, reason: str) -> Ticket:
        """Rules that a copy is a haul of its own, under a ticket number that was used twice."""
        signature = self._sign(by, reason, needed_for="counting a copy")

        def work(draft: Draft) -> Ticket:
            ticket = _at(draft, ticket_id, revision)
            if not ticket.copies:
                raise RefusedError("this ticket is not a copy of another")
            # Of several copied runs, those that agree with the first ticket are still copies.
            differing = {doubt.run for doubt in ticket.twin_doubts if doubt.code == "copy_differs"}
            runs = [run for run in ticket.copies if run in differing or not differing]
            ticket = replace(ticket, separate=tuple(sorted({*ticket.separate, *runs})))
            return draft.stage(
                revised(draft, ticket, self._ledger.measure(ticket), signature.at), "separated", signature
            )

        return self._decide(ticket_id, work)

    def _require_current(self, ticket: Ticket, entry: Entry) -> None:
        result = self._ledger.measure(ticket)
        changed = list(differences(entry, result))
        if not set(result.doubts) <= set(ticket.result.doubts):
            changed.append("doubts")
        if changed:
            raise _OutOfDateError(
                f"current operator data changes this record ({', '.join(changed)}). Look again"
            )

    def _decide(self, ticket_id: str, work: Callable[[Draft], Ticket]) -> Ticket:
        try:
            ticket = transact(self._ledger.store, work)
        except _OutOfDateError:
            with suppress(TransientError):
                self._ledger.recheck(ticket_id)
                self._ledger.follow_up(ticket_id)
            raise
        # The decision stands whatever happens now. The sweeper pays what is still owed.
        with suppress(TransientError):
            self._ledger.follow_up(ticket_id)
            return self._ledger.lists.ticket(ticket_id)
        return ticket

    def _sign(self, by: str, note: str, needed_for: str = "") -> Signature:
        if needed_for and not note.strip():
            raise RefusedError(f"{needed_for} takes a reason")
        return Signature(by, stamp(self._ledger.clock), checked_note(note))


def checked_note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise RefusedError(f"a note may have {MAX_NOTE} characters at most")
    return note.strip()


def _seen(draft: Draft, record_id: str, version: int) -> tuple[Ticket, Entry]:
    ticket = draft.ticket(keys.ticket_of(record_id))
    entry = ticket.entry(record_id)
    if entry.version != version or entry.state == "voided":
        raise ConflictError(f"this record is now {entry.state}, at version {entry.version}. Look again")
    return ticket, entry


def _at(draft: Draft, ticket_id: str, revision: int) -> Ticket:
    ticket = draft.ticket(ticket_id)
    if ticket.revision != revision:
        raise ConflictError(f"this ticket has changed, and is now at revision {ticket.revision}. Look again")
    return ticket


def _postable(entry: Entry) -> Entry:
    if not entry.haul_date:
        raise RefusedError("this ticket has no haul date, so it belongs to no month. Supply the date")
    if not entry.record.lease_id:
        raise RefusedError("this record belongs to no lease. Correct the tank or the lease")
    return entry


def _answered(ticket: Ticket, entry: Entry) -> Ticket:
    """A decision answers its own run's doubts, and the last decision answers the whole ticket's."""
    last = not ticket.pending and not ticket.unrecorded
    return ticket.answering(tuple(doubt for doubt in ticket.doubts if last or doubt.run == entry.record.run))


def _barrels(text: str) -> str:
    with suppress(InvalidOperation):
        barrels = Decimal(text.strip())
        if 0 <= barrels < _MAX_SETTLED_BBL and barrels == round(barrels, 2):
            return f"{abs(barrels):.2f}"
    raise RefusedError(f"a settled volume is barrels to two places at most, such as 163.07, not {text!r}")
