"""Month end: the summary, the close, stock, breaks and the audit pack."""

import io
from typing import Annotated

from aws_lambda_powertools.event_handler.api_gateway import Router
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import BaseModel, Field

from runticket.ledger.postings import Month
from runticket.monthend import audit, closing, stock
from runticket.monthend.books import Books
from runticket.monthend.breaks import Gap, gaps
from runticket.monthend.spreadsheet import Format
from runticket.monthend.summary import Summary, month_in_hand, summarize
from runticket.review.request import current
from runticket.review.schemas import Closed, Cursor, Lease, PageOf, answers, offset_of

router = Router()  # type: ignore[no-untyped-call]

TAGS = ["month end"]
# A request on AWS has 30 seconds, and its function holds the whole pack in memory.
SECONDS = 24.0
_MAX_PACK_BYTES = 150_000_000
_LEASES_A_PAGE = 25

Kind = Annotated[Format, Query(alias="format")]


class Link(BaseModel):
    url: str = Field(description="Where the file can be fetched. On AWS it is presigned, and takes no token.")


class Closing(Closed):
    note: str = Field("", description="Carries forward what is still open.")
    blockers: int = Field(0, description="How many open tickets and uploads the note was written for.")


class Reopening(Closed):
    reason: str


def current_books() -> Books:
    return Books(current().home, SECONDS)


@router.get("/api/months/in-hand", summary="The month that is most likely being worked on", tags=TAGS)
def read_month_in_hand() -> Month:
    home = current().home
    return home.months.get(month_in_hand(home))


@router.get("/api/months/<month>", summary="Totals, holds, adjustments and what blocks the close", tags=TAGS)
def read_month(month: str) -> Summary:
    return summarize(current_books(), month)


@router.post(
    "/api/months/<month>/close",
    summary="Lock a month",
    responses=answers(
        "The month.",
        conflict="It is closed, or more is open than the note was written for.",
        refused="Something is open, and there is no note.",
    ),
    tags=TAGS,
)
def close_month(month: str, given: Closing) -> Month:
    seen = given.blockers if given.note.strip() else None
    return closing.close(current_books(), month, current().by, given.note, seen)


@router.post(
    "/api/months/<month>/reopen",
    summary="Unlock a month",
    responses=answers("The month.", conflict="It is not closed.", refused="No reason."),
    tags=TAGS,
)
def reopen_month(month: str, given: Reopening) -> Month:
    return closing.reopen(current_books(), month, current().by, given.reason)


@router.get("/api/months/<month>/stock", summary="Each lease's stock balance", tags=TAGS)
def list_balances(month: str, lease: Lease = None) -> list[stock.Balance]:
    return list(stock.balances(current_books(), month, lease))


@router.get("/api/months/<month>/worksheet", summary="The stock balance as a file", tags=TAGS)
def read_worksheet(month: str, kind: Kind = "xlsx") -> Link:
    data = stock.worksheet(month, stock.balances(current_books(), month), kind)
    return Link(url=current().download(data, f"stock-{month}.{kind}"))


@router.get(
    "/api/months/<month>/breaks",
    summary="Breaks in a chain of tickets, where one may be missing",
    description=f"A page looks at {_LEASES_A_PAGE} leases, so it may be empty and still have a cursor.",
    tags=TAGS,
)
def list_breaks(month: str, cursor: Cursor = None) -> PageOf[Gap]:
    book, start = current().home.operator.current(), offset_of(cursor)
    names, end = book.names.leases, start + _LEASES_A_PAGE
    leases = filter(None, (book.lease(name.lease_id) for name in names[start:end]))
    return PageOf[Gap](
        items=list(gaps(current_books(), month, leases)), cursor=str(end) if names[end:] else None
    )


@router.get("/api/months/<month>/audit", summary="One lease's audit pack, as a ZIP", tags=TAGS)
def read_audit_pack(month: str, lease: str) -> Link:
    pack = io.BytesIO()
    audit.write_pack(current_books(), month, lease, pack, _MAX_PACK_BYTES)
    return Link(url=current().download(pack.getvalue(), f"audit-{lease}-{month}.zip"))
