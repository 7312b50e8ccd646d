"""What a workbook's cells look like, which calamine omits: 0.01 shown as 1%, 88 as 088, a line through a row.

One module a format, each with `looks`, which gives a `Look` by the title of each sheet.
"""

import re
from dataclasses import dataclass, field

# calamine fills the whole rectangle, so one stray cell in the far corner would take all memory.
MAX_CELLS = 6_000_000


class TooManyCellsError(Exception):
    """Its message completes a sentence that starts with the file's name."""


@dataclass(slots=True)
class Look:
    """Of one sheet. Rows and columns count from 0."""

    # A cell's number format, where that changes what the number means.
    formats: dict[tuple[int, int], str] = field(default_factory=dict)
    # The rows in which any of a filled cell is struck out.
    struck: set[int] = field(default_factory=set)


def telling_format(code: str) -> str | None:
    """An Excel number format, if it shows a percentage or leading zeros."""
    # A quoted or escaped % is only a label, and does not scale the number.
    code = re.sub(r'"[^"]*"|\\.', "'", code)
    return code if "%" in code or re.fullmatch("00+", code) else None


def check_size(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise TooManyCellsError(
            f"has a sheet of {height:,} rows by {width:,} columns, over the limit of {MAX_CELLS:,} cells"
        )
