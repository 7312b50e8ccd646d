"""The real pipeline and ledger in a home whose every service is gated, and the people who use it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from evals.faults import services
from evals.faults.gate import Gate, Gated
from evals.faults.story import Story, operator_files
from runticket.ledger.corrections import Correction
from runticket.ledger.lists import RecordFilter
from runticket.ledger.postings import Posting
from runticket.ledger.rows import RecordRow
from runticket.ledger.tickets import Ticket
from runticket.ledger.uploads import Delivery
from runticket.settings import Settings
from runticket.wiring.local import LocalHome

Actor = Callable[[], object]


class GatedHome(LocalHome):
    patience = timedelta(minutes=15)

    def __init__(self, world: "World") -> None:
        """The base class would make a state folder, and nothing here is on disk."""
        self.settings, self.clock = Settings(model="copying"), world.clock

        def gated(target: object, service: str) -> Any:
            return Gated(target, world.gate, service)

        self.store, self.queue = gated(world.store, "store"), gated(world.queue, "queue")
        self.files = self.inbox = gated(world.bucket, "files")
        self.calls, self.ocr = gated(services.Calls(), "calls"), None
        self.provider = gated(services.CopyingModel(), "model")


@dataclass(frozen=True)
class Acknowledged:
    ticket_id: str
    note: str


class World:
    def __init__(self, story: Story, store: services.LaggingStore, gate: Gate, chance: random.Random) -> None:
        self.story, self.store, self.gate, self._chance = story, store, gate, chance
        self.bucket, self.queue = services.Bucket(operator_files()), services.Queue()
        self.clock = services.Clock()
        self.home = GatedHome(self)
        self.acknowledged: list[Acknowledged] = []
        # What each month held at the moment that it closed.
        self.closed: dict[str, list[Posting]] = {}
        self._notes = 0

    def deliver(self, delivery: Delivery, *, event_lost: bool = False) -> None:
        self.bucket.arrived[delivery] = self.story.files[delivery]
        if not event_lost:
            receipt = self.home.ledger.uploads.receive(delivery)
            if receipt.state == "waiting":
                self.home.workflow.start(receipt)

    def publish(self, prefix: str) -> None:
        self.home.publish(self.home.files, prefix)

    def sweep(self) -> None:
        """An hour on, by when the indexes have caught up."""
        self.clock.now += timedelta(hours=1)
        self.store.catch_up()
        self.home.recovery.sweep()

    def close_a_month(self) -> None:
        month = self._chance.choice(self.story.hauls)["haul_date"][:7]
        self.home.months.lock(month, "ann", "month end")
        self.closed[month] = list(self.home.months.postings(month))

    def decide(self, action: str) -> None:
        """An accountant acts on a record from a list, which may be out of date."""
        if rows := list(self.home.lists.all_records(RecordFilter())):
            row = self._chance.choice(rows)
            self._notes += 1
            note = f"note {self._notes}"
            ticket = getattr(self, f"_{action}")(row, note)
            if ticket:
                self.acknowledged.append(Acknowledged(ticket.id, note))

    def _confirm(self, row: RecordRow, note: str) -> Ticket | None:
        """A repeat is answered as a success and signs nothing, so it promises no note."""
        ticket = self.home.decisions.confirm(row.entry.id, row.entry.version, "ann", note)
        signed = any(entry.decided and entry.decided.note == note for entry in ticket.entries)
        return ticket if signed else None

    def _void(self, row: RecordRow, note: str) -> Ticket:
        return self.home.decisions.void(row.entry.id, row.entry.version, "bob", note)

    def _miscorrect(self, row: RecordRow, note: str) -> Ticket:
        revision = self.home.lists.ticket(row.ticket_id).revision
        change = Correction(runs={row.entry.record.run: {"temp_f": str(100 + int(note.split()[1]))}})
        return self.home.decisions.correct(row.ticket_id, revision, change, "bob", note)

    def actors(self) -> list[Actor]:
        """Deliveries, some repeated and some with their event lost, among everything else that goes on."""
        chance = self._chance
        actors: list[Actor] = []
        for delivery in self.story.files:
            lost = chance.random() < 0.1
            actors += [partial(self.deliver, delivery, event_lost=lost)] * chance.choice([1, 1, 2])
        actions = chance.choices(["confirm", "void", "miscorrect"], [5, 1, 2], k=chance.randint(3, 10))
        others: list[Actor] = [partial(self.decide, action) for action in actions]
        others.insert(chance.randint(1, len(others)), self.close_a_month)
        # Some of the desk's work overlaps the deliveries, and the rest overlaps itself.
        early = chance.randint(0, len(others) // 2)
        overlapping: list[Actor] = [*others[:early], partial(self.publish, "late/")]
        overlapping += [self.sweep] * chance.choice([1, 1, 6])
        # A sweep may also fall due at once, with the indexes still behind.
        overlapping += [self.home.recovery.sweep] * chance.choice([0, 1, 2])
        for other in overlapping:
            actors.insert(chance.randint(len(actors) // 3, len(actors)), other)
        actors += others[early:]
        return actors
