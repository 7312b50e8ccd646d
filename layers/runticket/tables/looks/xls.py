"""Excel 97."""

import io

import xlrd

from runticket.tables.looks import Look, check_size, telling_format


def looks(data: bytes) -> dict[str, Look]:
    with xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    ) as book:
        return {sheet.name: _look(sheet, book) for sheet in book.sheets()}


def _look(sheet: xlrd.sheet.Sheet, book: xlrd.Book) -> Look:
    struck_fonts = {index for index, font in enumerate(book.font_list) if font.struck_out}
    codes = {key: telling_format(known.format_str or "") for key, known in book.format_map.items()}
    look, height, width = Look(), 0, 0
    for row in range(sheet.nrows):
        for column, value in enumerate(sheet.row_values(row)):
            if value == "":
                continue
            height, width = row + 1, max(width, column + 1)
            style = book.xf_list[sheet.cell_xf_index(row, column)]
            if code := codes.get(style.format_key):
                look.formats[row, column] = code
            runs = sheet.rich_text_runlist_map.get((row, column), ())
            if struck_fonts & {style.font_index, *(font for _, font in runs)}:
                look.struck.add(row)
    check_size(height, width)
    return look
