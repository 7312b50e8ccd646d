"""What passes between the workflow's states: pointers, never a ticket's text."""

from dataclasses import dataclass

from runticket.ledger import keys
from runticket.ticket.readings import TicketReading
from runticket.ticket.results import TicketResult

# The doubt of a reading made after the day's model calls were used up.
MODEL_CAP = "model_cap"


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """One part on its way through parse, recheck, persist and flag."""

    receipt: str
    upload: str
    part: int
    parts: int
    part_key: str
    snapshot: str
    # The stored Work, once the part has been parsed.
    work: str | None = None

    @property
    def ticket_id(self) -> str:
        return keys.ticket_id(self.upload, self.part)


@dataclass(frozen=True, slots=True)
class Work:
    origin: str
    reading: TicketReading
    result: TicketResult | None = None
