"""A short cut for a ticket that is only a list of `label: value` lines, as apps and web forms write.

It has no words of its own: the general rules say once what each label means, and the answer is kept. It
raises no doubt either. Whatever is the least bit unusual is left to the general rules, whole.
"""

import datetime
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from runticket.reading.attach.claims import read_page
from runticket.reading.attach.context import OTHER
from runticket.reading.attach.page import Page
from runticket.reading.grammar.known import tank_tail
from runticket.reading.grammar.scanner import Scanner
from runticket.ticket.fields import REQUIRED, TICKET_FIELDS
from runticket.ticket.readings import Reading, Run

_LINE = re.compile(
    r"^ {0,8}([A-Za-z][A-Za-z&./#_ ]{0,40}?)(?: {0,30}[:=] {0,30}|\t| {2,40}| ?\.{3,40} ?)(\S(?:.{0,60}\S)?)"
    r"[ \r]*$|^.*\S.*",
    re.M,
)
_UNUSUAL = re.compile(r"[^ -~°\t\r\n]|\r(?!\n)")
_GAUGE = re.compile(
    r"""([0-3]?\d) ?(?:'|ft|feet) ?(1[01]|0?\d)(?:[ -]([0-3]/4|1/2)|(\.(?:[27]5|[05]0?)))? ?(?:"|in|inches)"""
    r"|([0-3]?\d)-(1[01]|0?\d)-([0-3])",
    re.I,
)
_QUARTERS = {None: 0, "1/2": 2, ".0": 0, ".00": 0, ".25": 1, ".5": 2, ".50": 2, ".75": 3}
_QUARTERS |= {f"{count}{mark}": count for count in range(4) for mark in ("", "/4")}
_DATE = re.compile(r"(20[2-6]\d)-(\d\d)-(\d\d)|(\d\d?)/(\d\d?)/(20[2-6]\d)")
_TEMPERATURE = re.compile(r"([2-9]\d|1[0-5]\d)(?: ?°?F)?")
_GRAVITY = re.compile(r"([1-7]\d\.\d)")
_PERCENT = re.compile(r"(\d\.\d\d?)(?: ?%)?")
_BARRELS = re.compile(r"([2-9]\d\.\d\d?|[1-9]\d\d\.\d\d?)")
_TICKET_NUMBER = re.compile(r"(?:[A-Z]{1,2}-?|[1-9]\d{0,2}-)?\d{5,9}")
_PERSON = re.compile(r"(?:[A-Z]\. )?[A-Z][a-z]{2,20}(?: [A-Z][a-z]{2,20})?")

# A label with any other cue may change what the rest of the ticket means.
_QUIET_CUES = frozenset(
    {
        "filler",
        "gauge",
        "temp",
        "gravity",
        "bsw",
        "seal",
        "barrels",
        "ticket",
        "date",
        "lease",
        "tank",
        "open",
    }
    | {"close", "off", "on", "sample", "oil", "gross", "net", "number", "load", "haul", "sold", "carrier"}
    | {"gauger", "thing"}
)
_OF_A_TITLE = frozenset({"filler", "ticket", "oil", "load", "haul", "sold", "thing", "number"})
_WHOLE_RUN = frozenset({*REQUIRED["tank"], "seal_off", "seal_on"})
_MOST_LINES, _MOST_OTHER_LINES, _LONGEST_LINE, _NEAR = 120, 8, 120, 0.6


@dataclass(frozen=True, slots=True)
class _Entry:
    field: str
    # Its label holds this.
    cue: str
    # What is put after a label to ask the general rules whether it is this field's.
    example: str | None
    read: Callable[[str], str | None]


class ListingReader:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._entry_of = lru_cache(maxsize=2_000)(self._find_entry)
        self._is_inert = lru_cache(maxsize=2_000)(self._says_nothing)
        self._entries = [
            _Entry("ticket_no", "ticket", "5512077", self._ticket_number),
            _Entry("haul_date", "date", None, _date),
            _Entry("lease_id", "lease", None, self._named("lease")),
            _Entry("carrier", "carrier", None, self._named("carrier")),
            _Entry("gauger", "gauger", None, lru_cache(maxsize=2_000)(self._person)),
            _Entry("tank_id", "tank", None, self._named("tank")),
            _Entry("opening_gauge_in", "open", "12' 4\"", _gauge),
            _Entry("closing_gauge_in", "close", "12' 4\"", _gauge),
            _Entry("temp_f", "temp", "70", _figure(_TEMPERATURE)),
            _Entry("gravity_temp_f", "temp", "70", _figure(_TEMPERATURE)),
            _Entry("gravity_api", "gravity", "36.5", _figure(_GRAVITY)),
            _Entry("bsw_pct", "bsw", "0.2", _sediment),
            _Entry("seal_off", "seal", "5512077", self._seal),
            _Entry("seal_on", "seal", "5512077", self._seal),
            _Entry("driver_bbl", "barrels", "183.4", _figure(_BARRELS)),
            _Entry("driver_net_bbl", "barrels", "183.4", _figure(_BARRELS)),
        ]

    def read(self, text: str) -> tuple[dict[str, Reading], list[Run]] | None:
        """The ticket's own fields and its runs, or None unless every line is accounted for."""
        if not len(_WHOLE_RUN) < text.count("\n") < _MOST_LINES:
            return None
        heading: dict[str, Reading] = {}
        runs: list[dict[str, Reading]] = []
        others: list[str] = []
        for line in _LINE.finditer(text):
            entry = self._entry_of(line[1]) if line[1] else None
            if entry is None:
                others.append(line[0])
                if len(others) > _MOST_OTHER_LINES or len(line[0]) > _LONGEST_LINE:
                    return None
                continue
            if entry.field == "tank_id":
                runs.append({})
            fields = heading if entry.field in TICKET_FIELDS else runs[-1] if runs else None
            if fields is None or entry.field in fields or (value := entry.read(line[2])) is None:
                return None
            fields[entry.field] = Reading(value, line[2], *line.span(2))
        if not _is_whole(heading, runs) or _UNUSUAL.search(text) or not all(map(self._is_inert, others)):
            return None
        return heading, [Run("tank", fields) for fields in runs]

    def _page(self, text: str) -> Page:
        return read_page(text, self._scanner)

    def _find_entry(self, label: str) -> _Entry | None:
        words = self._page(label)
        if words.claims or not words.cues <= _QUIET_CUES or any(each.sort == "word" for each in words.tokens):
            return None
        return next((entry for entry in self._entries if self._labels(label, words, entry)), None)

    def _labels(self, label: str, words: Page, entry: _Entry) -> bool:
        if entry.cue not in words.cues:
            return False
        if entry.example is None:
            beside = {"haul", "ticket"} if entry.field == "haul_date" else {"number"}
            return all(token.cues & {entry.cue, *beside} for token in words.tokens)
        claims = self._page(f"{label}: {entry.example}").claims
        return [claim.field for claim in claims if claim.cost < _NEAR] == [entry.field]

    def _says_nothing(self, line: str) -> bool:
        """A title, a rule, or a truck's number."""
        page = self._page(line)
        return page.cues <= _OF_A_TITLE and all(
            claim.field == OTHER and claim.cost < _NEAR and len(claim.value.text) < 5 for claim in page.claims
        )

    def _named(self, form: str) -> Callable[[str], str | None]:
        generic_names = self._scanner.vocabulary.generic_names - {"tank"}

        @lru_cache(maxsize=10_000)
        def read(written: str) -> str | None:
            page = self._page(f"{form}: {written}")
            if len(page.claims) != 1 or page.claims[0].value.form != form:
                return None
            value, rest = page.claims[0].value, written.replace(page.quote(page.claims[0]), "", 1)
            is_sure = value.known or (form == "tank" and len(tank_tail(value.text)) < 3)
            is_all = not rest or (form != "tank" and rest.strip().lower() in generic_names)
            return value.text if is_sure and is_all else None

        return read

    def _person(self, written: str) -> str | None:
        page = self._page(written)
        return written if _PERSON.fullmatch(written) and not (page.claims or page.cues) else None

    def _ticket_number(self, written: str) -> str | None:
        scanner = self._scanner
        is_plain = (
            _TICKET_NUMBER.fullmatch(written)
            and scanner.tickets.written(written) in (None, written)
            and not scanner.seals.written(written)
            and not scanner.known.is_an_id(written)
        )
        return written if is_plain else None

    def _seal(self, written: str) -> str | None:
        is_plain = self._scanner.seals.written(written) == written
        return written if is_plain and not self._scanner.known.is_an_id(written) else None


def _is_whole(heading: dict[str, Reading], runs: list[dict[str, Reading]]) -> bool:
    """Every reading is there, and nothing that marks one run is told twice."""
    if not (runs and "ticket_no" in heading and "haul_date" in heading):
        return False
    if not all(run.keys() >= _WHOLE_RUN for run in runs):
        return False
    marks = [mark for run in runs for mark in _marks(run, len(runs) > 1)]
    return len(set(marks)) == len(marks)


def _marks(run: dict[str, Reading], among_others: bool) -> Iterator[object]:
    yield from (run["seal_off"].value, run["seal_on"].value)
    if among_others:
        yield "tank", tank_tail(run["tank_id"].value)
        yield run["opening_gauge_in"].value, run["closing_gauge_in"].value


def _figure(pattern: re.Pattern[str]) -> Callable[[str], str | None]:
    return lambda written: (found := pattern.fullmatch(written)) and found[1]


def _sediment(written: str) -> str | None:
    return "0" if written.lower() == "trace" else (found := _PERCENT.fullmatch(written)) and found[1]


def _gauge(written: str) -> str | None:
    if not (found := _GAUGE.fullmatch(written)):
        return None
    feet, inches, part = (found[1], found[2], found[3] or found[4]) if found[1] else found.group(5, 6, 7)
    whole = int(feet) * 12 + int(inches)
    return f"{whole}.{_QUARTERS[part] * 25:02}" if whole else None


def _date(written: str) -> str | None:
    if not (found := _DATE.fullmatch(written)):
        return None
    try:
        return datetime.date(
            *map(int, found.group(1, 2, 3) if found[1] else found.group(6, 4, 5))
        ).isoformat()
    except ValueError:
        return None
