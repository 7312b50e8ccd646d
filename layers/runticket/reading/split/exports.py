"""A hauler's export: its rows grouped by ticket number, each group under its header."""

import re
from collections import defaultdict

from runticket.reading.attach.context import GAUGES, PAPER, SERIAL, TOTALIZERS
from runticket.reading.attach.page import Claim, Page, among
from runticket.reading.split.lines import line_numbers
from runticket.reading.text.tidy import cells

_LONGEST_SHARED_TEXT = 8_000
_TOTAL = re.compile(r"(?i)\W*(?:(?:grand|sub) ?)?totals?\b")
_DATE = re.compile(r"\d/\d\d?/\d\d|\b20\d\d\b")
_FIGURE = re.compile(r"\d+")
_MEASUREMENT = re.compile(r"\d{1,3}\.\d\d? ?%?")
_WORD = re.compile(r"[A-Za-z]+")


def split_export(lines: list[str], page: Page) -> list[str] | None:
    gauged = [claim for claim in among(page.claims, *GAUGES, *TOTALIZERS) if claim.line in page.layout.rows]
    numbered = _numbers_in_rows(page)
    if not numbered:
        return None
    keys = dict.fromkeys(line_numbers(lines, page, gauged), "")
    keys |= zip(line_numbers(lines, page, numbered), (claim.value.text for claim in numbered), strict=True)
    return _grouped(lines, _keys_by_cell(lines, page, numbered[0]) | keys)


def split_long_export(lines: list[str], opening: Page) -> list[str] | None:
    """Too long to read whole. Its opening shows which cell holds the ticket number."""
    keys = _keys_by_cell(lines, opening, numbered[0]) if (numbered := _numbers_in_rows(opening)) else {}
    return _grouped(lines, keys) if keys else None


def _numbers_in_rows(page: Page) -> list[Claim]:
    gauged = {claim.line for claim in among(page.claims, *GAUGES, *TOTALIZERS)} & page.layout.rows
    numbers = (
        [
            claim
            for claim in among(page.claims, field)
            if claim.line in gauged and _is_under_its_header(claim, page)
        ]
        for field in ("ticket_no", SERIAL, PAPER)
    )
    return next(filter(None, numbers), [])


def _is_under_its_header(claim: Claim, page: Page) -> bool:
    """A form may stand in columns too, but there the label is beside the number."""
    labels = ("ticket", "load", "paper", "number")
    is_headed = any(not cues.isdisjoint(labels) for _, cues in page.layout.evidence.get(claim.value, ()))
    return is_headed and not page.says(max(0, claim.at - 1), claim.at, *labels)


def _keys_by_cell(lines: list[str], page: Page, number: Claim) -> dict[int, str]:
    """Each row's ticket number, by the index of its line. A row cut short is a row too."""
    (first,), written = line_numbers(lines, page, [number]), page.quote(number)
    for mark in "\t|;,":
        row = _cells(lines[first], mark)
        if len(row) > 4 and written in row:
            column = row.index(written)
            rows = ((index, _cells(lines[index], mark)) for index in range(first, len(lines)))
            return {
                index: found[column].upper().removesuffix(".0")
                for index, found in rows
                if _is_a_row(found, column, written) and not _is_of_another_table(found, column, len(row))
            }
    return {}


def _cells(line: str, mark: str) -> list[str]:
    return [cell.strip(' "\r\n') for cell in cells(line.rstrip("\r\n"), mark)]


def _is_a_row(row: list[str], column: int, number: str) -> bool:
    figures = sum(bool(_FIGURE.search(cell)) for cell in row)
    return len(row) > column and (
        figures > 3 or (figures > 0 and len(row[column]) == len(number) and bool(_FIGURE.search(row[column])))
    )


def _is_of_another_table(row: list[str], column: int, width: int) -> bool:
    """As a table of tests below the gauges is, with a gravity where the ticket number stood."""
    return len(row) != width and bool(_MEASUREMENT.fullmatch(row[column]))


def _grouped(lines: list[str], keys: dict[int, str]) -> list[str] | None:
    """Each ticket's rows, between the lines above the table and those below it."""
    first, last = min(keys), max(keys)
    head = lines[:first]
    if len("".join(head)) > _LONGEST_SHARED_TEXT:
        return None
    parts: dict[object, list[str]] = defaultdict(list)
    heads: dict[object, list[str]] = {}
    key: object = next(filter(None, keys.values()), None)
    for index, line in enumerate(lines[first : last + 1], first):
        if (
            index not in keys
            and len(_FIGURE.findall(line)) < 2
            and len(_WORD.findall(line)) > 7
            and line not in head
        ):
            head = [line]
        elif not _TOTAL.match(line) and (index in keys or (_FIGURE.search(line) and line not in head)):
            # A row with a date but no number is a ticket of its own, and not a further tank of the last one.
            key = keys.get(index) or (index if index in keys and _DATE.search(line) else key)
            parts[key] += [] if heads.get(key) is head else head
            heads[key] = head
            parts[key].append(line if line.endswith(("\n", "\r")) else line + "\n")
    foot = "".join(line for line in lines[last + 1 :] if not _TOTAL.match(line))
    if len(parts) < 2:
        return None
    if len(foot) > _LONGEST_SHARED_TEXT:
        return [*map("".join, parts.values()), foot]
    return ["".join(part) + foot for part in parts.values()]
