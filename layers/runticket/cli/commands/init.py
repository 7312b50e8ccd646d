from pathlib import Path

import click

from runticket.errors import UsageError

_STARTER = {
    "measurement.json": '{"method": "mpms-2004"}\n',
    "leases.csv": (
        "lease_id,name,connection,bsw_tolerance_pct,seal_ranges\n"
        "EX-1,Example Battery,Example Purchaser,1.0,A1000 to A1999\n"
    ),
    "tanks.csv": "tank_id,lease_id,nominal_bbl,aliases\nEX-1-T1,EX-1,400,North\n",
    "strapping.csv": "tank_id,gauge_in,barrels,effective_from\nEX-1-T1,0,0,\nEX-1-T1,240,400.80,\n",
    "dispatch.csv": (
        "source,ticket_no,lease_id,logged_date,carrier,tank_id,pumper_gauge_in,seal_in_place\n"
        ",1001,EX-1,2026-01-15,Example Hauling,EX-1-T1,168.5,A1041\n"
    ),
    "gauges.csv": "tank_id,date,gauge_in\n",
    "dispositions.csv": "lease_id,date,kind,barrels\n",
    "meters.csv": (
        "meter_id,lease_id,meter_factor,effective_from,"
        "temperature_compensated,composite_factor,rollover_bbl,pressure_psig\n"
    ),
    "vocabulary.csv": "field,label\n",
}


@click.command()
@click.argument(
    "folder", type=click.Path(file_okay=False, path_type=Path), help="Where to write it.", metavar="DIR"
)
def run(folder: Path) -> None:
    """Write a starter operator folder, with one example lease to replace."""
    from runticket.leasebook import OperatorFolder, table_of

    folder.mkdir(parents=True, exist_ok=True)
    files = OperatorFolder(folder)
    if present := [key for key in files.keys("") if table_of(key)]:
        raise UsageError(f"{folder} already holds {present[0]}, so nothing was written")
    for name, text in _STARTER.items():
        files.put(name, text.encode())
    print(f"Wrote {', '.join(_STARTER)} in {folder}.")
    print(f"Replace the example rows with your own, then run: runticket check {folder}")
