"""OpenDocument, where one element stands for any number of like rows, columns or cells."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import product
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from runticket.tables.looks import Look, check_size

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_DEFAULT_STYLE = f"{_TABLE}default-cell-style-name"


def looks(archive: ZipFile) -> dict[str, Look]:
    content = fromstring(archive.read("content.xml"))
    shared = [fromstring(archive.read("styles.xml"))] if "styles.xml" in archive.namelist() else []
    struck = _struck_styles(style for part in (*shared, content) for style in part.iter(f"{_STYLE}style"))
    return {table.get(f"{_TABLE}name", ""): _look(table, struck) for table in content.iter(f"{_TABLE}table")}


def _look(table: Element, struck: set[str]) -> Look:
    look, width = Look(), 0
    defaults = list(_repeated(table.iter(f"{_TABLE}table-column"), "columns"))
    for rows, row in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
        for columns, cell in _repeated(row, "columns"):
            lines, kind = cell.findall(f"{_TEXT}p"), cell.get(f"{_OFFICE}value-type")
            if not (lines or kind):
                continue
            check_size(rows.stop, width := max(width, columns.stop))
            shown = "".join(text for line in lines for text in line.itertext())
            if kind == "percentage" or (kind == "float" and re.fullmatch(r"0\d+", shown)):
                code = "%" if kind == "percentage" else "0" * len(shown)
                look.formats |= dict.fromkeys(product(rows, columns), code)
            own = cell.get(f"{_TABLE}style-name") or row.get(_DEFAULT_STYLE)
            styles = {own} if own else _column_styles(defaults, columns)
            styles |= {span.get(f"{_TEXT}style-name") for line in lines for span in line.iter()}
            if struck & styles:
                look.struck.update(rows)
    return look


def _repeated(elements: Iterable[Element], kind: str) -> Iterator[tuple[range, Element]]:
    start = 0
    for element in elements:
        stop = start + int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
        yield range(start, stop), element
        start = stop


def _column_styles(defaults: list[tuple[range, Element]], columns: range) -> set[str | None]:
    first, last = (
        bisect_right(defaults, column, key=lambda default: default[0].stop)
        for column in (columns.start, columns.stop - 1)
    )
    return {column.get(_DEFAULT_STYLE) for _, column in defaults[first : last + 1]}


def _struck_styles(styles: Iterable[Element]) -> set[str]:
    """A style that says nothing of a line through its text is as its parent."""
    parents, lines = {}, {}
    for style in styles:
        name = style.get(f"{_STYLE}name", "")
        parents[name] = style.get(f"{_STYLE}parent-style-name", "")
        for text in style.iterfind(f"{_STYLE}text-properties"):
            if said := {text.get(f"{_STYLE}text-line-through-{how}") for how in ("style", "type")} - {None}:
                lines[name] = said != {"none"}
    struck = {name for name, has_line in lines.items() if has_line}
    while heirs := {name for name, parent in parents.items() if parent in struck} - lines.keys() - struck:
        struck |= heirs
    return struck
