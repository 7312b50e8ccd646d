import csv
import io
import re
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from runticket.cli import options
from runticket.errors import BadTableError, UsageError

if TYPE_CHECKING:
    from runticket.engine.strapping import Strapping


@click.command()
@click.option("--tank", required=True, help="The tank's id.")
@click.argument(
    "chart",
    type=click.Path(dir_okay=False, path_type=Path),
    required=False,
    help="The chart, as CSV or a workbook.",
)
@click.option(
    "--data", type=options.PATH, help="Add the table to this operator folder. Without it, print the table."
)
@click.option("--effective-from", help="The first haul date that it applies to.")
@click.option("--nominal-bbl", help="The tank's size, if the folder does not give it.")
@click.option("--bbl-per-inch", help="In place of a chart: a flat rate, with --height.")
@click.option("--height", help="The top of a flat table: 240, or 20ft.")
def run(
    tank: str,
    chart: Path | None,
    data: Path | None,
    effective_from: str | None,
    nominal_bbl: str | None,
    bbl_per_inch: str | None,
    height: str | None,
) -> None:
    """Convert a strapping chart into rows of gauge and cumulative barrels."""
    from runticket.leasebook.charts import flat_chart, read_chart
    from runticket.tables.sheets import MAX_TABLE_BYTES

    start = _date(effective_from) if effective_from else ""
    nominal = _number("--nominal-bbl", nominal_bbl) if nominal_bbl else None
    if chart and not (bbl_per_inch or height):
        if not chart.is_file():
            raise UsageError(f"{chart} does not exist")
        with chart.open("rb") as file:
            table, warnings = read_chart(file.read(MAX_TABLE_BYTES + 1), str(chart), tank, nominal)
    elif bbl_per_inch and height and not chart:
        table, warnings = flat_chart(_number("--bbl-per-inch", bbl_per_inch), _height(height), tank, nominal)
    else:
        raise UsageError("give either a chart, or both --bbl-per-inch and --height")
    for warning in warnings:
        print(warning, file=sys.stderr)
    text = _as_csv(tank, table, start)
    if data is None:
        sys.stdout.write(text)
    else:
        print(f"Wrote {_add_to_folder(data, f'{tank} {start}', text)}")
    *_, (top, total) = table.rows()
    print(f"{len(table)} rows, from {table.bottom_in} in to {top} in and {total} bbl.", file=sys.stderr)


def _number(option: str, text: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,6}", text) or not 0 < Decimal(text) < 10**6:
        raise UsageError(f"{option} must be a number above zero, not {text!r}")
    return Decimal(text)


def _height(text: str) -> Decimal:
    from runticket.leasebook.strapping import MAX_GAUGE_IN
    from runticket.tables.values import parse_gauge

    try:
        inches = parse_gauge(text)
    except ValueError as error:
        raise UsageError(f"--height {text!r} {error}") from None
    if not 0 < inches <= MAX_GAUGE_IN:
        raise UsageError(f"--height must be above 0 and at most {MAX_GAUGE_IN} in")
    return inches


def _date(text: str) -> str:
    from runticket.tables.values import date_readings

    dates = date_readings(text)
    if not dates:
        raise UsageError(f"--effective-from must be a date such as 2026-09-01, not {text!r}")
    return str(next(iter(dates.values())))


def _as_csv(tank: str, table: "Strapping", start: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["tank_id", "gauge_in", "barrels", *(["effective_from"] if start else [])])
    writer.writerows([tank, gauge, barrels, *([start] if start else [])] for gauge, barrels in table.rows())
    return text.getvalue()


def _add_to_folder(root: Path, name: str, text: str) -> Path:
    """Under strapping/, and only if the folder's check has no error about the new file."""
    from runticket.leasebook import OperatorFolder, check_folder

    folder = OperatorFolder(root)
    key = "strapping/" + re.sub(r"[^\w-]+", "_", name.strip()) + ".csv"
    if folder.exists(key):
        raise UsageError(
            f"{root / key} exists; give the new table an --effective-from date, or remove that file"
        )
    _, problems = check_folder(root, proposed={key: text.encode()})
    own = [replace(problem, row=None) for problem in problems if problem.file == key]
    if any(not problem.warning for problem in own):
        raise BadTableError(own)
    for warning in own:
        print(warning, file=sys.stderr)
    folder.put(key, text.encode())
    return root / key
