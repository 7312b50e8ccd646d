"""All that the page shows of one ticket."""

from typing import Any

from pydantic import BaseModel, Field

from runticket.engine.steps import Step
from runticket.ledger import keys
from runticket.ledger.guards import Twin, twins_span
from runticket.ledger.paging import page
from runticket.ledger.rows import ticket_row
from runticket.ledger.tickets import Entry, Ticket
from runticket.pipeline.archive import StoredPart, original_key
from runticket.reading.model.calls import Call, text_sha256
from runticket.review.history import Happening, happenings
from runticket.review.request import Request
from runticket.review.schemas import DoubtJson, TicketJson
from runticket.ticket.fields import RunKind
from runticket.ticket.parts import Box, Part
from runticket.ticket.readings import Reading
from runticket.wiring.home import Home

# A reply may have 6 MB on AWS. Past these, the original file has the rest.
_MAX_TEXT = 60_000
_MAX_BOXES = 2_000
_MAX_TWINS = 5
_MAX_CALLS = 20


class RunJson(BaseModel):
    kind: RunKind
    fields: dict[str, Reading]
    vessel: str | None = Field(description="The tank or meter that it resolved to.")
    record_id: str | None
    copy_of: str | None = Field(description="The ticket that already counts this run.")
    set_aside: bool
    steps: tuple[Step, ...]
    table_in: tuple[str, str] | None = Field(description="The first and last gauge of the tank's table.")


class Measured(TicketJson):
    fields: dict[str, Reading] = Field(description="`start` and `end` count code points of the text.")
    runs: list[RunJson]
    open_doubts: list[DoubtJson] = Field(description="The doubts that no person has answered.")
    readers: tuple[str, ...]


class Shown(Measured):
    origin: str
    parts: int
    text: str
    text_cut: bool
    boxes: list[Box]
    pictures: list[str] = Field(description="Links to the pages that OCR read, which the boxes index.")
    original: str | None = Field(description="A link to the file. On AWS, links last 15 minutes.")


class TicketDetail(Shown):
    twins: list[Shown] = Field(description="Copies and suspected duplicates, earlier and later.")
    history: list[Happening]
    calls: list[Call]
    current_snapshot: str | None


def measured(home: Home, ticket: Ticket) -> Measured:
    row: dict[str, Any] = ticket_row(ticket).as_json()
    return Measured(
        **row,
        fields=ticket.reading.fields,
        runs=[_run(home, ticket, index) for index in range(len(ticket.reading.runs))],
        open_doubts=[DoubtJson.model_validate(doubt.as_json()) for doubt in ticket.open_doubts],
        readers=ticket.reading.readers,
    )


def in_full(request: Request, ticket: Ticket) -> TicketDetail:
    home = request.home
    stored = _stored(home, ticket)
    twins = (home.lists.ticket(twin) for twin in _twin_ids(home, ticket))
    return TicketDetail(
        **dict(_shown(request, ticket, stored)),
        twins=[_shown(request, twin, _stored(home, twin)) for twin in twins],
        history=happenings(home.lists.history(ticket.id), ticket),
        calls=home.calls.calls_for(text_sha256(stored.part.text))[-_MAX_CALLS:] if stored.part.text else [],
        current_snapshot=home.operator.in_force().snapshot,
    )


def _stored(home: Home, ticket: Ticket) -> StoredPart:
    key = ticket.source.part_key
    return home.archive.part(key) if key else StoredPart(Part(""))


def _shown(request: Request, ticket: Ticket, stored: StoredPart) -> Shown:
    source = ticket.source
    kept = source.upload and request.home.files.exists(original_key(source.upload))
    return Shown(
        **dict(measured(request.home, ticket)),
        origin=source.origin,
        parts=source.parts,
        text=stored.part.text[:_MAX_TEXT],
        text_cut=len(stored.part.text) > _MAX_TEXT,
        boxes=list(stored.part.boxes[:_MAX_BOXES]),
        pictures=[request.link(key, f"page-{n}.jpg") for n, key in enumerate(stored.pictures, 1)],
        original=request.link(original_key(source.upload or ""), source.names[0]) if kept else None,
    )


def _twin_ids(home: Home, ticket: Ticket) -> list[str]:
    later = page(home.store, [twins_span(ticket.id)], Twin, None, _MAX_TWINS).items
    ids = [*ticket.twins, *ticket.lasting_twins, *ticket.disputes, *(twin.ticket_id for twin in later)]
    return list(dict.fromkeys(ids))[:_MAX_TWINS]


def _run(home: Home, ticket: Ticket, index: int) -> RunJson:
    run = ticket.reading.runs[index]
    entry = next((entry for entry in ticket.entries if entry.record.run == index), None)
    vessel = ticket.result.vessels[index] if index < len(ticket.result.vessels) else None
    return RunJson(
        kind=run.kind,
        fields=run.fields,
        vessel=entry.record.vessel if entry else vessel,
        record_id=entry.id if entry else None,
        copy_of=keys.ticket_of(ticket.copies[index]) if index in ticket.copies else None,
        set_aside=index in ticket.set_aside,
        steps=entry.record.steps if entry else (),
        table_in=_table_ends(home, ticket, entry, vessel) if vessel and run.kind == "tank" else None,
    )


def _table_ends(home: Home, ticket: Ticket, entry: Entry | None, tank: str) -> tuple[str, str] | None:
    snapshot = entry.record.snapshot if entry else ticket.result.snapshot
    table = home.operator.book(snapshot).table(tank, ticket.result.haul_date) if snapshot else None
    return (str(table.bottom_in), str(table.top_in)) if table else None
