from pathlib import Path

import click

from runticket.cli import options
from runticket.cli.output import note, plural


@click.command()
@click.option("--state", type=options.PATH, required=True, metavar="DIR", help="The ledger's folder.")
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The zip to write.")
def run(state: Path, out: Path) -> None:
    """Copy a ledger, with its originals and snapshots, into one zip. Safe while `serve` runs."""
    from runticket.adapters.backup import back_up

    with options.open_home(state, None):
        note(f"{plural(back_up(state, out), 'file')} written to {out}")
