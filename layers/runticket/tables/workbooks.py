"""A workbook's sheets as the text that its cells show."""

import datetime
import io
import zipfile
from collections import defaultdict
from decimal import Decimal
from functools import partial

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from runticket.errors import BadTableError, Problem
from runticket.tables.looks import Look, TooManyCellsError, ods, xlsx
from runticket.tables.sheets import MAX_TABLE_BYTES, Rows, Sheet
from runticket.tables.values import Stored


def read_workbook(data: bytes, name: str) -> list[Sheet]:
    try:
        looks = defaultdict(Look, _looks(data, name))
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            shown = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            sheets = {title: book.get_sheet_by_name(title) for title in shown}
    except TooManyCellsError as error:
        raise BadTableError([Problem(name, None, str(error))]) from error
    except (BadTableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust is no Exception.
        cause = f"cannot be opened as a workbook; it may be damaged or have a password ({error})"
        raise BadTableError([Problem(name, None, cause)]) from error
    filled = {title: sheet for title, sheet in sheets.items() if sheet.start is not None}
    return [
        Sheet(
            f"{name}, sheet {title}" if len(filled) > 1 else name,
            partial(_rows, sheet, looks[title]),
            struck=frozenset(looks[title].struck),
        )
        for title, sheet in filled.items()
    ]


def _rows(sheet: CalamineSheet, look: Look) -> Rows:
    # calamine yields the empty rows above the first cell, but not the empty columns to its left.
    left = sheet.start[1] if sheet.start else 0
    for row, cells in enumerate(sheet.iter_rows()):
        yield (
            row + 1,
            [_text(cell, look.formats.get((row, column))) for column, cell in enumerate(cells, left)],
        )


def _text(cell: object, shown_as: str | None) -> str:
    if isinstance(cell, str | bool):
        return str(cell)
    if isinstance(cell, int | float):
        # A spreadsheet keeps 15 digits. The rest is binary noise.
        number = Decimal(f"{cell:.15g}")
        if shown_as and "%" in shown_as:
            return Stored(f"{number.scaleb(2):f}%")
        return Stored(f"{number:f}".zfill(len(shown_as or "")))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell)


def _looks(data: bytes, name: str) -> dict[str, Look]:
    """It also refuses a workbook that is too large to load."""
    if not data.startswith(b"PK"):
        from runticket.tables.looks import xls

        return xls.looks(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
            cause = f"unpacks to over {MAX_TABLE_BYTES // 10**6} MB; save it as CSV"
            raise BadTableError([Problem(name, None, cause)])
        if "xl/workbook.bin" in archive.namelist():
            # Its number formats cannot be read, so 0.2% would pass for 0.002.
            raise BadTableError([Problem(name, None, "is an Excel binary workbook; save it as .xlsx")])
        return ods.looks(archive) if "content.xml" in archive.namelist() else xlsx.looks(archive)
