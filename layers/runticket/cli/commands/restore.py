from pathlib import Path

import click

from runticket.cli import options
from runticket.cli.output import note


@click.command()
@click.argument("backup", type=options.PATH, help="A zip that `backup` wrote.")
@click.option("--state", type=options.PATH, required=True, metavar="DIR", help="A new or empty folder.")
def run(backup: Path, state: Path) -> None:
    """Unpack a backup into a new state folder, checking every file."""
    from runticket.adapters.backup import restore

    restore(backup, state)
    note(f"Restored to {state}")
