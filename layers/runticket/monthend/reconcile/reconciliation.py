"""A kept statement against the records as they now stand. It is worked out afresh, so it is never stale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from typing import get_args

from runticket.clock import stamp
from runticket.errors import ConflictError, NotFoundError, RefusedError, UsageError
from runticket.ledger import keys
from runticket.ledger.decisions import checked_note
from runticket.ledger.tickets import Signature
from runticket.monthend.books import Books, total
from runticket.monthend.reconcile.causes import Causes
from runticket.monthend.reconcile.findings import Finding, Findings, Result
from runticket.monthend.reconcile.hauls import gather
from runticket.monthend.reconcile.kept import Kept, Statements
from runticket.monthend.reconcile.notes import Note, Notes, Resolution
from runticket.monthend.reconcile.numbers import Numbered, folded
from runticket.monthend.reconcile.pairing import pair_up
from runticket.monthend.reconcile.statement import Line, read_statement

TOLERANCE_BBL = "0.01"
RESULTS: tuple[Result, ...] = get_args(Result)


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    ours_bbl: Decimal
    theirs_bbl: Decimal
    difference_bbl: Decimal
    results: dict[Result, int]
    # Tickets of ours that nobody has confirmed yet.
    pending: int
    open: int
    open_bbl: Decimal
    # None when the statement has no price.
    open_value: Decimal | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reconciliation:
    statement: Kept
    columns: dict[str, str]
    warnings: tuple[str, ...]
    totals: Totals
    # Open differences first.
    findings: tuple[Finding, ...]

    def finding(self, name: str) -> Finding:
        """By its id, or by its ticket number."""
        found = [finding for finding in self.findings if finding.id == name]
        found = found or Numbered((f.ticket_no, f) for f in self.findings).find(name)
        if len(found) > 1:
            listed = ", ".join(f"{f.id} ({f.lease_id} on {f.haul_date})" for f in found)
            raise UsageError(f"more than one haul has the number {name}. Name one by its id: {listed}")
        if not found:
            raise NotFoundError(f"this reconciliation has no ticket {name}")
        return found[0]


def take_statement(
    books: Books,
    month: str,
    purchaser: str,
    file: tuple[str, bytes],
    by: str,
    *,
    tolerance: str = TOLERANCE_BBL,
    mapping: Mapping[str, str] | None = None,
) -> Reconciliation:
    """Reads a file, given as its name and bytes, and keeps it. A statement that has a fault is not kept."""
    month, limit = keys.checked_month(month), _tolerance(tolerance)
    purchaser = known_purchaser(books, month, purchaser)
    read = read_statement(file[1], file[0], mapping)
    return reconcile(books, Statements(books.home).keep(month, purchaser, file, read, limit, by))


def reconcile(books: Books, kept: Kept) -> Reconciliation:
    home, statements, wanted = books.home, Statements(books.home), folded(kept.purchaser)
    book, read = home.operator.current(), statements.read(kept)

    def lines_of(month: str) -> Sequence[Line]:
        other = statements.find(month, kept.purchaser)
        return statements.read(other).lines if other else ()

    hauls = gather(
        row for row in books.sales(kept.month) if folded(row.entry.record.purchaser or "") == wanted
    )
    pairs = pair_up(hauls, read.lines, book)
    causes = Causes(books, kept.month, pairs, lines_of)
    notes = Notes(home.store, kept.month, kept.purchaser).by_finding()
    findings = sorted(books.in_time(Findings(pairs, kept.tolerance_bbl, book, causes, notes)), key=_order)
    return Reconciliation(
        statement=kept,
        columns=read.columns,
        warnings=(*read.warnings, *_wrong_month(read.lines, kept.month)),
        totals=_totals(findings),
        findings=tuple(findings),
    )


def write_note(
    books: Books, kept: Kept, finding: Finding, resolution: Resolution, by: str, note: str
) -> Finding:
    """Adds a note to the finding as it was seen. Any resolution but `open` closes its difference."""
    if finding.resolution is None:
        raise ConflictError(f"ticket {finding.ticket_no} has no difference now")
    if not note.strip():
        raise RefusedError("say why in a note")
    signature = Signature(by, stamp(books.home.clock), checked_note(note))
    notes = Notes(books.home.store, kept.month, kept.purchaser).add(
        finding.id, len(finding.notes), Note(resolution, finding.difference_bbl, signature)
    )
    return replace(finding, resolution=resolution, notes=notes)


def known_purchaser(books: Books, month: str, name: str) -> str:
    """As the operator spells it. Its first words will do, if they start no other purchaser's name."""
    known: dict[str, str] = {}
    sold_to = (row.entry.record.purchaser for row in books.sales(month))
    connected = (lease.purchaser for lease in books.in_time(books.home.operator.current().leases()))
    for purchaser in (purchaser for source in (sold_to, connected) for purchaser in source if purchaser):
        if folded(purchaser) == folded(name):
            return purchaser
        known.setdefault(folded(purchaser), purchaser)
    begun = [purchaser for purchaser in known.values() if _starts(purchaser, name)]
    if len(begun) == 1:
        return begun[0]
    raise UsageError(f"no lease sells to {name!r}. The purchasers are {', '.join(sorted(known.values()))}")


def _starts(purchaser: str, name: str) -> bool:
    parts = purchaser.split()
    return any(folded(" ".join(parts[:end])) == folded(name) for end in range(1, len(parts)))


def _tolerance(text: str) -> Decimal:
    try:
        if 0 <= (barrels := Decimal(text)) < 1000:
            return barrels
    except InvalidOperation:
        pass
    raise UsageError(f"a tolerance is barrels, such as 0.01, not {text!r}")


def _wrong_month(lines: Sequence[Line], month: str) -> list[str]:
    dates = [line.date for line in lines if line.date]
    elsewhere = sum(not date.startswith(month) for date in dates)
    if elsewhere * 2 > len(dates):
        return [
            f"{elsewhere} of its {len(dates)} dated lines lie outside {month}. Is it the right statement?"
        ]
    return []


def _order(finding: Finding) -> tuple[bool, int, bool, str, str]:
    place = finding.haul_date or "", finding.ticket_no or ""
    unremarkable = finding.result == "matched" and not finding.why
    return finding.resolution != "open", RESULTS.index(finding.result), unremarkable, *place


def _totals(findings: Sequence[Finding]) -> Totals:
    still_open = [finding for finding in findings if finding.resolution == "open"]
    priced = any(finding.price for finding in findings)
    return Totals(
        ours_bbl=total(finding.ours_bbl for finding in findings),
        theirs_bbl=total(finding.theirs_bbl for finding in findings),
        difference_bbl=total(finding.difference_bbl for finding in findings),
        results={result: sum(finding.result == result for finding in findings) for result in RESULTS},
        pending=sum(finding.pending for finding in findings),
        open=len(still_open),
        open_bbl=total(finding.difference_bbl for finding in still_open),
        open_value=total(finding.value for finding in still_open) if priced else None,
    )
