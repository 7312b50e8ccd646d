"""Evidence from a ticket's layout: the header over a value, or the caption under it."""

import re
from itertools import groupby, pairwise, takewhile

from runticket.reading.attach.context import Evidence
from runticket.reading.attach.labels import as_evidence, share_out
from runticket.reading.attach.layout import SIDES, UNITS, Cell, Layout, Line
from runticket.reading.attach.rows import is_a_word, read_row_label
from runticket.reading.attach.tokens import Token
from runticket.reading.grammar.codes import Shapes
from runticket.reading.text.plain import Plain
from runticket.reading.vocabulary import MEASURED

# What each source of evidence costs, beside a label that stands right before its value at 0.
_HEADER, _UPPER_HEADER = 0.5, 0.25
_BLANK_LINE_NEXT = re.compile(r"[^\n]{0,20}(?:\n *\r?\n|\n?\Z)")
_RULE = re.compile(r"[-_─‾]{4,}")
_COLUMN_CUES = MEASURED | {
    "open",
    "close",
    "off",
    "on",
    "tank",
    "ticket",
    "date",
    "lease",
    "feet",
    "sample",
    "gross",
    "net",
    "thing",
    "meter",
    "number",
    "elsewhere",
}


def read_layout(tokens: list[Token], plain: Plain, seals: Shapes) -> Layout:
    lines = {number: _line(list(group), plain) for number, group in groupby(tokens, lambda token: token.line)}
    layout = Layout(lines={number: line for number, line in lines.items() if line.cells})
    header: list[Line] = []
    used = 0
    for last, number in pairwise([-1, *layout.lines]):
        line, gap = layout.lines[number], number - last
        is_header = _is_header(line)
        if is_header and _captions_the_line_above(number, last, layout, plain):
            _read_row(layout, [line], layout.lines[last], seals)
            layout.settled.update(layout.lines[last].values)
            header = []
        elif is_header and ((header and not used) or not _is_bracketed(line, plain)):
            header = [*header[-2:], line] if gap <= 2 and not used else [line]
            layout.headers.add(number)
            used = 0
        elif header and _continues(header[-1], line, gap, used):
            _read_row(layout, header, line, seals)
            layout.rows.add(number)
            used += 1
        else:
            header = []
        if len(line.values) > 1 or (line.values and line.bars > 1):
            read_row_label(layout, line, seals, number in layout.rows)
    layout.headers = {
        number for number in layout.headers if not layout.rows.isdisjoint(range(number, number + 5))
    }
    return layout


def _line(tokens: list[Token], plain: Plain) -> Line:
    line = Line([], [token.text for token in tokens].count("|"), [])
    cell, has_content = Cell([], 0, [], plain), False
    for token in tokens:
        if token.sort == "line" or (token.sort == "cell" and (line.bars < 3 or token.text == "|")):
            cell, has_content = Cell([], cell.index + (token.text == "|"), [], plain), False
            continue
        cell.tokens.append(token)
        if token.value:
            cell.values.append(token.value)
            line.values.append(token.value)
        if not has_content and token.sort in ("value", "cue", "word", "filler"):
            line.cells.append(cell)
            has_content = True
    return line


def _is_header(line: Line) -> bool:
    if line.values and (
        len(line.values) != len(line.cells) or any(value.form != "time" for value in line.values)
    ):
        return False
    labelled = [cell for cell in line.cells if any(token.cues & _COLUMN_CUES for token in cell.tokens)]
    if len(line.cells) > 1:
        return len(labelled) > 1 or (len(labelled) == 1 and sum(cell.has_cues for cell in line.cells) > 1)
    tokens = line.cells[0].tokens
    cues = sum(bool(token.cues & _COLUMN_CUES) for token in tokens)
    is_a_sentence = (
        any(token.sort in ("stop", "comma") for token in tokens)
        and sum(token.sort == "filler" for token in tokens) > 3
    )
    return cues > 1 and cues >= sum(token.sort == "word" for token in tokens) and not is_a_sentence


def _captions_the_line_above(number: int, last: int, layout: Layout, plain: Plain) -> bool:
    """Some forms print each label under its blank: in brackets, below a rule, or with a blank line after."""
    line, above = layout.lines[number], layout.lines.get(last)
    if above is None or not above.values or not len(above.cells) == len(line.cells) > 1:
        return False
    if line.bars or _is_bracketed(line, plain):
        return _is_bracketed(line, plain)
    labels = MEASURED | {"gross", "net", "open", "close"}
    is_labelled = any(
        token.cues & labels for cell in above.cells for token in takewhile(is_a_word, cell.tokens)
    )
    if is_labelled or last - 1 in layout.headers:
        return False
    if number == last + 1:
        return bool(_BLANK_LINE_NEXT.match(plain.source, plain.span(0, line.cells[-1].tokens[-1].end)[1]))
    between = plain.quote(above.cells[-1].tokens[-1].end - 1, line.cells[0].tokens[0].start + 1)
    return number == last + 2 and len(_RULE.findall(between)) == len(line.cells)


def _is_bracketed(line: Line, plain: Plain) -> bool:
    return len(line.cells) > 1 and all(
        plain.text[cell.tokens[0].start - 1] == "(" and cell.tokens[0].text != "x" for cell in line.cells
    )


def _continues(header: Line, line: Line, gap: int, used: int) -> bool:
    """Whether a line is a row of the table, so many lines below the last one."""
    if header.values and line.cells[0].values and line.cells[-1].has_cues and not line.cells[-1].values:
        # "On 11:19  Off 12:31" heads no line that has its label after its value.
        return False
    if len(header.cells) == 1:
        labels = MEASURED if len(line.values) > 3 else _COLUMN_CUES - {"feet"}
        has_labels = any(token.cues & labels for cell in line.cells for token in cell.tokens)
        return len(line.values) > 1 and gap <= 2 and not has_labels and (not used or len(line.values) > 3)
    if used and len(line.values) > 1 and _is_all_labelled(line) and _is_boxed_form(header):
        return False
    if line.bars > 1 and line.bars == header.bars:
        return gap <= 4
    if (header.bars > 2 and not line.bars) or (used and _is_another_kind(header, line)):
        return False
    if len(line.cells) == 1:
        return gap == 1 and (not used or len(line.values) > 3 or line.cells[0].left > 8)
    return gap == 1 or (gap <= 4 and (not used or len(line.cells) == len(header.cells)))


def _is_all_labelled(line: Line) -> bool:
    return not any(cell.tokens[0].value for cell in line.cells)


def _is_boxed_form(header: Line) -> bool:
    """A few boxes of a form, with one entry each, and no table that further rows may continue."""
    return len(header.cells) < 5 and all(cell.has_cues for cell in header.cells) and not _is_sided(header)


def _is_sided(header: Line) -> bool:
    return all(any(token.cues & {"open", "close"} for token in cell.tokens) for cell in header.cells[-2:])


def _is_another_kind(header: Line, line: Line) -> bool:
    """A line such as "Gross 145.6" ends a table whose columns name kinds of their own."""
    label = () if line.cells[0].values else line.cells[0].tokens
    kinds = {cue for cell in header.cells for token in cell.tokens for cue in token.cues & MEASURED}
    if len(kinds) > 1:
        return any(token.cues & (MEASURED - {"gauge"} | {"gross", "net"}) for token in label)
    # Gravity and BS&W have no opening and closing.
    return _is_sided(header) and any(
        token.cues & {"gravity", "bsw"} for cell in line.cells for token in cell.tokens
    )


def _read_row(layout: Layout, header: list[Line], line: Line, seals: Shapes) -> None:
    lowest = header[-1]
    if len(lowest.cells) == 1 or (
        len(line.cells) == 1 and len(line.values) > 1 and not line.cells[0].has_cues
    ):
        words = [token for cell in lowest.cells for token in cell.tokens]
        for value, evidence in zip(line.values, share_out(words, line.values, seals, _HEADER), strict=True):
            layout.evidence[value] += evidence
        return
    if line.bars > 3 and not layout.rows:
        filled = {cell.index for cell in line.cells}
        layout.unfilled += [cell for cell in lowest.cells if cell.index not in filled]
    for before, cell, above in zip([None, *line.cells], line.cells, _aligned(lowest, line), strict=False):
        upper = [
            token
            for each in header[:-1]
            if (over := _over(each, lowest, above, cell))
            for token in over.tokens
        ]
        for value, evidence in zip(
            cell.values, _shares(cell, above.tokens if above else [], upper, seals), strict=True
        ):
            layout.evidence[value] += evidence
        if above and not cell.values:
            layout.captions.append((above, cell))
        # In a wide table, the words of the cell before are a name or a remark, and no label.
        follows_a_name = before and (before.values or any(token.sort == "word" for token in before.tokens))
        is_wide = len(lowest.cells) > 4 or (line.bars > 2 and before and before.values)
        if above and follows_a_name and is_wide and cell.tokens[0].value:
            layout.settled.add(cell.tokens[0].value)


def _shares(cell: Cell, words: list[Token], upper: list[Token], seals: Shapes) -> list[Evidence]:
    """What a header, and any header over that, says of each value in a cell."""
    stack = as_evidence(upper, _HEADER + _UPPER_HEADER)
    if sum({"cue": 1, "word": 1, "filler": 0.5}.get(token.sort, 0) for token in cell.tokens) > 2:
        # A sentence in a cell labels its own values.
        return [[]] * len(cell.values)
    if len(cell.values) < 2:
        has_its_own_label = cell.tokens[0].sort == "cue"
        return [as_evidence(words, _HEADER + has_its_own_label) + stack] * len(cell.values)
    units = [token for token in words if token.cues & UNITS]
    if len(units) < 2 or not cell.values[0].is_whole:
        return share_out(upper + words, cell.values, seals, _HEADER)
    rest = as_evidence([token for token in words if token not in units], _HEADER) + stack
    parts = [[(_HEADER, frozenset({unit})), *rest] for unit in ("feet", "inch", "quarter")]
    return (parts + [[]] * len(cell.values))[: len(cell.values)]


def _aligned(header: Line, line: Line) -> list[Cell | None]:
    """The header cell over each cell of a row."""
    if header.bars != line.bars and min(header.bars, line.bars) > 1 and len(header.cells) == len(line.cells):
        return [*header.cells]
    by_index = {cell.index: cell for cell in header.cells}
    is_ruled = header.bars and header.bars == line.bars and len(by_index) == len(header.cells)
    if is_ruled or min(header.bars, line.bars) > 3:
        return [by_index.get(cell.index) for cell in line.cells]
    by_place = [_nearest(header.cells, cell, 3) for cell in line.cells]
    lines_up = all(by_place) and len({id(cell) for cell in by_place}) == len(by_place)
    if lines_up or line.cells[0].left > header.cells[0].right:
        return by_place
    rest = by_place[1:]
    first = line.cells[0]
    has_a_side = (
        any(token.cues & SIDES for token in first.tokens) and not first.values and by_place[0] in rest
    )
    is_numbered = by_place[0] is None and len(first.tokens) == 1 and first.tokens[0].text in "123456789"
    if (has_a_side or is_numbered) and all(rest) and len({id(cell) for cell in rest}) == len(rest):
        return [None, *rest]
    # Where the columns do not line up, as in OCR, a full row is taken in order, after a label if it has one.
    spare = len(line.cells) - len(header.cells)
    has_a_label = not line.cells[0].values
    is_a_form = len(header.cells) < 5 and any(cell.has_cues and not cell.values for cell in line.cells[1:-1])
    if is_a_form or not ((spare == 1 and has_a_label) or (spare == 0 and (by_place[0] or not has_a_label))):
        return by_place
    return [*([None] * spare), *header.cells]


def _over(upper: Line, lowest: Line, above: Cell | None, cell: Cell) -> Cell | None:
    """The cell of an upper header line that spans this one."""
    if len(upper.cells) == 1 or (upper.values and upper.bars != lowest.bars):
        return None
    if upper.bars > 1 and upper.bars == lowest.bars:
        return next((over for over in reversed(upper.cells) if over.index <= cell.index), None)
    spans_several = len(upper.cells) < len(lowest.cells) - 1
    return _nearest(upper.cells, above or cell, 6 if spans_several else 1)


def _nearest(cells: list[Cell], cell: Cell, reach: int) -> Cell | None:
    left, right = cell.left, cell.right
    distances = [max(other.left, left) - min(other.right, right) for other in cells[:64]]
    return cells[distances.index(min(distances))] if min(distances) <= reach else None
