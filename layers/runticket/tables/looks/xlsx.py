"""Office Open XML. A sheet is searched rather than parsed, since it may hold a million cells."""

import re
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from runticket.tables.looks import Look, check_size, telling_format

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*[^>/])>")
_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)""")
_STYLE = re.compile(rb"""\bs=["'](\d+)""")
_SHARED = re.compile(rb"""[^>]*\bt=["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d+)""")
_STRIKE = re.compile(rb"""<(?:\w+:)?strike\b(?!\s+val=["'](?:0|false))""")


def looks(archive: ZipFile) -> dict[str, Look]:
    styles, strings = _part(archive, "xl/styles.xml"), _struck_strings(archive)
    formats, struck = _formats(styles), _struck_styles(styles)
    return {title: _look(archive.read(path), formats, struck, strings) for title, path in _sheets(archive)}


def _look(xml: bytes, formats: dict[int, str], struck_styles: set[int], struck_strings: set[int]) -> Look:
    look, height, width = Look(), 0, 0
    has_own_strikes = b"strike" in xml
    for cell in _CELL.finditer(xml):
        if not (reference := _REFERENCE.search(cell[1])):
            continue
        row, column = int(reference[2]), 0
        for letter in reference[1]:
            column = column * 26 + letter - ord("A") + 1
        height, width = max(height, row), max(width, column)
        style = int(found[1]) if (formats or struck_styles) and (found := _STYLE.search(cell[1])) else 0
        if style in formats:
            look.formats[row - 1, column - 1] = formats[style]
        shared = _SHARED.match(xml, cell.start()) if struck_strings else None
        if (
            style in struck_styles
            or (shared and int(shared[1]) in struck_strings)
            or (has_own_strikes and _STRIKE.search(xml, cell.end(), xml.find(b"c>", cell.end())))
        ):
            look.struck.add(row - 1)
    check_size(height, width)
    return look


def _part(archive: ZipFile, member: str) -> Element:
    try:
        return fromstring(archive.read(member))
    except (KeyError, zlib.error):
        return Element("missing")


def _sheets(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = _part(archive, "xl/_rels/workbook.xml.rels").iterfind("{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in _part(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        path = target[1:] if target.startswith("/") else f"xl/{target}"
        if path in archive.namelist():
            yield sheet.get("name", ""), path


def _formats(styles: Element) -> dict[int, str]:
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {each.get("numFmtId", ""): each.get("formatCode", "") for each in custom}
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {index: code for index, code in enumerate(map(telling_format, used)) if code}


def _struck_styles(styles: Element) -> set[int]:
    fonts = {str(index) for index, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {index for index, style in cell_styles if style.get("fontId") in fonts}


def _struck_strings(archive: ZipFile) -> set[int]:
    """A strike through only some of a cell's characters is kept with its text."""
    member = "xl/sharedStrings.xml"
    if member not in archive.namelist() or not _STRIKE.search(archive.read(member)):
        return set()
    return {index for index, text in enumerate(_part(archive, member).iterfind("{*}si")) if _is_struck(text)}


def _is_struck(element: Element) -> bool:
    return any(strike.get("val") not in ("0", "false") for strike in element.iterfind(".//{*}strike"))
