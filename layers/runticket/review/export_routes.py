"""A month's postings as files, and the batches that go to accounting."""

from decimal import Decimal

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import BaseModel, Field

from runticket.monthend.exports import Batch, Export, Exports
from runticket.monthend.spreadsheet import Format
from runticket.review.month_routes import TAGS, Kind, Link, current_books
from runticket.review.request import current
from runticket.review.schemas import Closed, answers

router = Router()  # type: ignore[no-untyped-call]


class Batches(BaseModel):
    items: list[Batch]
    waiting: int = Field(description="How many lines the next batch would have.")


class NewBatch(Closed):
    format: Format = "csv"


class Exported(Link):
    lines: int
    net_bbl: Decimal
    batch: Batch | None


@router.get("/api/months/<month>/export", summary="The whole month as a file. It is no batch", tags=TAGS)
def read_export(month: str, kind: Kind = "csv") -> Exported:
    return _exported(Exports(current_books(), month).preview(kind), month, kind)


@router.get("/api/months/<month>/batches", summary="The batches that have been exported", tags=TAGS)
def list_batches(month: str) -> Batches:
    exports = Exports(current_books(), month)
    return Batches(items=exports.batches(), waiting=exports.waiting())


@router.post(
    "/api/months/<month>/batches",
    summary="Make the next batch, of what no earlier batch had",
    description="Fetch its file, then say so at `delivered`. Until then no further batch can be made.",
    responses=answers("`batch` is null if nothing is new.", conflict="An earlier batch is not delivered."),
    tags=TAGS,
)
def make_batch(month: str, given: NewBatch) -> Exported:
    return _exported(
        Exports(current_books(), month).since_last(given.format, current().by), month, given.format
    )


@router.get("/api/months/<month>/batches/<number>", summary="A batch's file again", tags=TAGS)
def read_batch(month: str, number: int, kind: Kind = "csv") -> Exported:
    return _exported(Exports(current_books(), month).again(number, kind), month, kind)


@router.post("/api/months/<month>/batches/<number>/delivered", summary="A batch's file arrived", tags=TAGS)
def note_delivery(month: str, number: int) -> Batch:
    return Exports(current_books(), month).note_delivery(number, current().by)


def _exported(export: Export, month: str, kind: Format) -> Exported:
    url = current().link(export.key, f"runs-{export.batch.name if export.batch else month}.{kind}")
    return Exported(url=url, lines=export.lines, net_bbl=export.net_bbl, batch=export.batch)
