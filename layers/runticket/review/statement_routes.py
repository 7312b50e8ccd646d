"""A purchaser's statement, its reconciliation, and the notes on its differences."""

from decimal import Decimal
from typing import Annotated

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from runticket.errors import ConflictError
from runticket.monthend.reconcile import reconciliation
from runticket.monthend.reconcile.findings import Finding
from runticket.monthend.reconcile.headings import parse_mapping
from runticket.monthend.reconcile.kept import Kept, Statements
from runticket.monthend.reconcile.notes import Resolution
from runticket.review.media import file_name
from runticket.review.month_routes import TAGS, current_books
from runticket.review.request import current
from runticket.review.schemas import Closed, Cursor, PageOf, answers, offset_of

router = Router()  # type: ignore[no-untyped-call]

_FINDINGS_A_PAGE = 200

Purchaser = Annotated[str, Query(description="As in the leases' `connection` column, in any case.")]


class Reconciled(PageOf[Finding]):
    statement: Kept
    replaced: list[Kept] = Field(description="Earlier statements for this month and purchaser.")
    original_url: str
    columns: dict[str, str]
    warnings: list[str]
    totals: reconciliation.Totals


class NoteOnDifference(Closed):
    purchaser: str
    resolution: Resolution = Field(description="`open` adds a note and resolves nothing.")
    note: str
    difference_bbl: Decimal = Field(description="The difference that was seen.")
    notes: int = Field(description="How many notes it had.")


@router.get("/api/months/<month>/statements", summary="The statement in force for each purchaser", tags=TAGS)
def list_statements(month: str) -> list[Kept]:
    return Statements(current().home).in_force(month)


@router.put(
    "/api/months/<month>/statements",
    summary="Send a purchaser's statement as the body, to be kept and reconciled",
    responses=answers("Its reconciliation's first page.", refused="It cannot be read: see `problems`."),
    tags=TAGS,
)
def send_statement(
    month: str,
    purchaser: Purchaser,
    name: Annotated[str, Query(description="The file's name.")] = "statement",
    tolerance: Annotated[str, Query(description="In barrels.")] = reconciliation.TOLERANCE_BBL,
    mapped: Annotated[str, Query(alias="map", description="COLUMN=HEADING, one a line.")] = "",
) -> Reconciled:
    request, mapping = current(), parse_mapping(mapped.splitlines())
    found = reconciliation.take_statement(
        current_books(),
        month,
        purchaser,
        (file_name(name), request.body),
        request.by,
        tolerance=tolerance,
        mapping=mapping,
    )
    return _page(found, 0)


@router.get(
    "/api/months/<month>/reconciliation",
    summary="A kept statement against the current records, open differences first",
    tags=TAGS,
)
def read_reconciliation(month: str, purchaser: Purchaser, cursor: Cursor = None) -> Reconciled:
    kept = Statements(current().home).get(month, purchaser)
    return _page(reconciliation.reconcile(current_books(), kept), offset_of(cursor))


@router.post(
    "/api/months/<month>/differences/<finding_id>",
    summary="Write a note on a difference, or mark it paid, accepted or written off",
    responses=answers("The ticket's line.", conflict="It has changed since it was seen.", refused="No note."),
    tags=TAGS,
)
def write_on_difference(month: str, finding_id: str, given: NoteOnDifference) -> Finding:
    books = current_books()
    kept = Statements(books.home).get(month, given.purchaser)
    finding = reconciliation.reconcile(books, kept).finding(finding_id)
    if (finding.difference_bbl, len(finding.notes)) != (given.difference_bbl, given.notes):
        raise ConflictError("this difference, or its notes, changed while you were writing. Look again")
    return reconciliation.write_note(books, kept, finding, given.resolution, current().by, given.note)


def _page(found: reconciliation.Reconciliation, start: int) -> Reconciled:
    kept, end = found.statement, start + _FINDINGS_A_PAGE
    return Reconciled(
        items=list(found.findings[start:end]),
        cursor=str(end) if len(found.findings) > end else None,
        statement=kept,
        replaced=Statements(current().home).history(kept.month, kept.purchaser)[:-1],
        original_url=current().link(kept.original, kept.name),
        columns=found.columns,
        warnings=list(found.warnings),
        totals=found.totals,
    )
