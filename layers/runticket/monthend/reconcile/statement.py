"""A purchaser's statement, as they sent it, to its lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import zip_longest

from runticket.errors import BadTableError, Problem
from runticket.monthend.books import ZERO
from runticket.monthend.reconcile.headings import Header, match_header, words
from runticket.tables.sheets import STRUCK, Sheet, ways_to_read
from runticket.tables.spelling import Spelling
from runticket.tables.table import HEADER_ROWS, MAX_PROBLEMS
from runticket.tables.values import clean

MAX_STATEMENT_BYTES = 20_000_000

_TOTAL = re.compile(r"\b(?:(?:sub|grand)[- ]?)?(?:totals?|ttl)\b|^sum\b|\b(?:carried|brought) forward", re.I)
# Beside a ticket's number, "Total Transport" is a carrier.
_SURE_TOTAL = re.compile(r"\btotals?(?::?$| for\b)|\b(?:sub|grand)[- ]?total", re.I)
_SUBTOTAL = re.compile(r"(?:sub|grand|lease)[- ]?totals?:?", re.I)
# What a statement's foot says where the ticket numbers were.
_FOOT = re.compile(
    r"\b(?:price|amount|due|tax(?:es)?|count|check|average|avg|value|payment|tickets|loads)\b", re.I
)
# An accountant's number format shows zero as a dash.
_NOTHING = re.compile(r"[-–—]|void(?:ed)?|cancell?ed|turn(?:ed)?[- ]?down", re.I)
_TICKET = re.compile(
    r"(?!page )(?:(?:[a-z#.]{1,4}|[0-9]+) ){0,2}[\w#./-]*[0-9][\w./-]*(?: [a-z]{1,3})?", re.I
)
_FROM_NUMBER = re.compile(r"([1-9][0-9]{0,2}(?:[,. ][0-9]{3})+|[0-9]+)(?:[.,]00?)?")
_LOST_DIGITS = re.compile(r"[0-9](?:[.,][0-9]+)?e\+[0-9]+", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    row: int
    ticket_no: str | None
    net_bbl: Decimal
    gross_bbl: Decimal | None = None
    date: str | None = None
    lease: str = ""
    lease_name: str = ""
    tank: str = ""
    carrier: str = ""
    gravity: Decimal | None = None
    bsw_pct: Decimal | None = None
    price: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Statement:
    lines: tuple[Line, ...]
    # The heading that each column was read from.
    columns: dict[str, str]
    warnings: tuple[str, ...] = ()


def read_statement(data: bytes, name: str, mapping: Mapping[str, str] | None = None) -> Statement:
    """Raises BadTableError with every row that is at fault."""
    if len(data) > MAX_STATEMENT_BYTES:
        raise BadTableError([Problem(name, None, f"is over the limit of {MAX_STATEMENT_BYTES // 10**6} MB")])
    nearest = (0, Problem(name, None, "has no row of headings with a ticket number and net barrels"))
    for sheets in ways_to_read(data, name):
        readers = [_SheetReader(sheet, mapping or {}).read() for sheet in sheets]
        if any(reader.header for reader in readers):
            return _joined(readers)
        nearest = max(
            [nearest, *(reader.nearest for reader in readers if reader.nearest)], key=lambda n: n[0]
        )
    raise BadTableError([nearest[1]])


def _joined(readers: list["_SheetReader"]) -> Statement:
    problems = [problem for reader in readers for problem in reader.problems]
    if errors := [problem for problem in problems if not problem.warning]:
        raise BadTableError(errors[:MAX_PROBLEMS])
    header = next(reader.header for reader in readers if reader.header)
    skipped = [f"{r.sheet.place}: skipped, as it has no ticket lines" for r in readers if not r.header]
    return Statement(
        tuple(line for reader in readers for line in reader.lines),
        {column: header.heading(column) for column in header.positions},
        tuple([*skipped, *map(str, problems)][:MAX_PROBLEMS]),
    )


class _SheetReader:
    def __init__(self, sheet: Sheet, mapping: Mapping[str, str]) -> None:
        self.sheet = sheet
        self.header: Header | None = None
        self.lines: list[Line] = []
        self.problems: list[Problem] = []
        # The row that came nearest to being the header, and how near.
        self.nearest: tuple[int, Problem] | None = None
        self._mapping = mapping
        self._spelling = Spelling(sheet)
        self._row = 0
        self._raw: list[str] = []
        self._cells: list[str] = []
        self._above: list[str] = []
        # The running total after each line. A subtotal is the gap between the last and an earlier one.
        self._running = ZERO
        self._earlier_totals: set[Decimal] = set()

    def read(self) -> "_SheetReader":
        try:
            for number, raw in self.sheet.rows():
                self._row, self._raw = number, raw
                self._above, self._cells = self._cells, [clean(cell) for cell in raw]
                if self.header and any(self._cells):
                    self._take_row(self.header)
                elif not self.header and self._row > HEADER_ROWS:
                    break
                elif any(self._cells):
                    self._try_header()
        except BadTableError as error:
            self.problems += error.problems
            self.nearest = self.nearest or (1, error.problems[0])
        return self

    def _try_header(self) -> None:
        """Headings may run over two rows, and a later section may bring new ones."""
        stacked = [" ".join(pair).strip() for pair in zip_longest(self._above, self._cells, fillvalue="")]
        tries = [match_header(cells, self._mapping) for cells in (self._cells, stacked)]
        header = max(tries, key=lambda tried: (not tried.fault, len(tried.positions)))
        if not header.fault:
            if not self.header:
                self._spelling = Spelling(self.sheet, self._row)
            if "net" not in words(header.heading("net_bbl")) and "net_bbl" not in self._mapping:
                self._report(f"{header.heading('net_bbl')!r} was taken for net barrels", warning=True)
            self.header = header
            return
        shown = list(filter(None, self._cells))
        nearness = 100 * len(tries[0].positions) + sum(not re.search("[0-9]", cell) for cell in shown)
        if len(shown) > 1 and nearness > (self.nearest[0] if self.nearest else 0):
            cause = (
                f"{tries[0].fault}. Its headings are {', '.join(shown)[:300]}. "
                "Say which heading to take (on the command line, as in --map 'net_bbl=Sales Vol')"
            )
            self.nearest = (nearness, Problem(self.sheet.place, self._row, cause))

    def _take_row(self, header: Header) -> None:
        ticket = self._id("ticket_no")
        numbered = bool(_TICKET.fullmatch(ticket[:80])) and "total" not in ticket.lower()
        try:
            net = self._net()
        except ValueError as error:
            if numbered:
                self._lacks_barrels(ticket, error)
            else:
                self._try_header()
            return
        if self._is_total(net, numbered):
            return
        if self.sheet.separator and any(self._cells[len(header.cells) :]):
            self._report(f"has more cells than the header; quote a value that holds {self.sheet.separator!r}")
        elif _LOST_DIGITS.fullmatch(ticket):
            self._report(f"ticket {ticket!r} has lost digits to a spreadsheet; ask for the column as text")
        elif not numbered and _FOOT.search(ticket[:80]) and not self._date():
            self._report(f"{ticket[:60]!r} is no ticket, and was skipped", warning=True)
        elif self._is_money(line := self._line(ticket, net), header):
            self._report(f"{header.heading('net_bbl')!r} holds money, not barrels; map the right column")
        else:
            self._add(line)
            if self._row - 1 in self.sheet.struck:
                self._report(STRUCK, warning=True)

    def _is_money(self, line: Line, header: Header) -> bool:
        """A heading of "Net" alone may be over dollars, which show by their sign or by their size."""
        is_large = bool(line.gross_bbl and abs(line.net_bbl) > 5 * abs(line.gross_bbl) + 100)
        is_sign = "$" in self._text("net_bbl")
        return (is_large or is_sign) and not words(header.heading("net_bbl")) & {"bbl", "volume"}

    def _lacks_barrels(self, ticket: str, error: ValueError) -> None:
        """A blank is never zero. But a lease's id alone on a row is only the heading of its section."""
        assert self.header
        details = any(self._text(column) for column in ("net_bbl", "gross_bbl", "date", "price"))
        if details or len(self._cells) == len(self.header.cells) == 2:
            self._report(f"the net barrels of ticket {ticket[:60]} {error}")
        else:
            self._report(f"{ticket[:60]!r} has no barrels, and was skipped", warning=True)

    def _is_total(self, net: Decimal, numbered: bool) -> bool:
        adds_up = self._running - net in self._earlier_totals
        # A lease's id may stand in the tickets' column of its subtotal.
        if numbered and not _SUBTOTAL.fullmatch(next(filter(None, self._cells))[:200]):
            return adds_up and any(_SURE_TOTAL.search(cell[:200]) for cell in self._cells)
        if any(_TOTAL.search(cell[:200]) for cell in self._cells):
            if not adds_up:
                self._report(f"the total {net} is not the sum of the lines above it", warning=True)
            return True
        if net and adds_up and not self._text("tank") and not self._date():
            self._report(f"{net} is the sum of the lines above it, and was taken for a total", warning=True)
            return True
        return not net

    def _line(self, ticket: str, net: Decimal) -> Line:
        price, value = self._figure("price"), self._figure("value")
        if not price and value and net:
            price = round(value / net, 4)
        return Line(
            row=self._row,
            ticket_no=ticket[:80] or None,
            net_bbl=net,
            gross_bbl=self._figure("gross_bbl"),
            date=self._date(),
            lease=self._id("lease"),
            lease_name=self._text("lease_name"),
            tank=self._id("tank"),
            carrier=self._text("carrier"),
            gravity=self._figure("gravity"),
            bsw_pct=self._figure("bsw_pct"),
            price=abs(price) if price else None,
        )

    def _add(self, line: Line) -> None:
        above = self.lines[-1] if self.lines and self.lines[-1].row == line.row - 1 else None
        if above and not line.ticket_no and (part := self._part_of(above, line)):
            self._report(f"was taken for {part} of ticket {above.ticket_no}", warning=True)
            line = replace(line, ticket_no=above.ticket_no, date=above.date, lease=line.lease or above.lease)
        self.lines.append(line)
        self._earlier_totals.add(self._running)
        self._running += line.net_bbl

    def _part_of(self, above: Line, line: Line) -> str | None:
        """What a line with no number is to the ticket above it, where the number is printed only once."""
        if not above.ticket_no or line.date not in (None, above.date):
            return None
        if line.tank not in ("", above.tank):
            return "another tank"
        if above.net_bbl > 0 and line.net_bbl == -above.net_bbl:
            return "the reversal"
        return "the correction" if above.net_bbl < 0 < line.net_bbl else None

    def _position(self, column: str) -> int | None:
        position = self.header.positions.get(column) if self.header else None
        return position if position is not None and position < len(self._cells) else None

    def _text(self, column: str) -> str:
        position = self._position(column)
        return "" if position is None else self._cells[position]

    def _id(self, column: str) -> str:
        text = self._text(column)
        return re.sub("[,. ]", "", mended[1]) if (mended := _FROM_NUMBER.fullmatch(text)) else str(text)

    def _net(self) -> Decimal:
        position, text = self._position("net_bbl"), self._text("net_bbl")
        if position is not None and _NOTHING.fullmatch(self._raw[position].strip()):
            return ZERO
        if position is None or not text:
            raise ValueError("are blank")
        try:
            net, assumed = self._spelling.number(text, position)
        except ValueError as error:
            raise ValueError(f"cannot be read: {text[:60]!r} {error}") from None
        if assumed:
            self._report(f"{text!r} was read as {net}", warning=True)
        return net + ZERO

    def _figure(self, column: str) -> Decimal | None:
        """These only explain or price a difference, so a bad one does not stop the statement."""
        position, text = self._position(column), self._text(column)
        try:
            return (
                self._spelling.number(text, position, percent=True)[0]
                if text and position is not None
                else None
            )
        except ValueError as error:
            self._report(f"{column} {text[:60]!r} {error}, and was left out", warning=True)
            return None

    def _date(self) -> str | None:
        try:
            return self._spelling.date(self._text("date")).isoformat()
        except ValueError:
            return None

    def _report(self, cause: str, *, warning: bool = False) -> None:
        self.problems.append(Problem(self.sheet.place, self._row, cause, warning))
