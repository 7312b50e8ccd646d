import json
from dataclasses import asdict
from pathlib import Path

import click

from runticket.cli import options
from runticket.cli.output import plural
from runticket.errors import UsageError


@click.command()
@click.argument("folder", type=options.PATH, help="The operator folder.", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="One object a problem.")
def run(folder: Path, as_json: bool) -> None:
    """Report every problem in an operator folder."""
    from runticket.leasebook import check_folder

    book, problems = check_folder(folder)
    for problem in problems:
        print(json.dumps(asdict(problem)) if as_json else problem)
    if book is None:
        errors = sum(not problem.warning for problem in problems)
        raise UsageError(f"{folder} cannot be used: it has {plural(errors, 'error')}")
    if not as_json:
        summary = book.summary()
        shown = ("leases", "tanks", "meters", "dispatch_rows", "method", "snapshot")
        print(
            f"{folder} can be used. "
            + ", ".join(f"{name.replace('_', ' ')} {summary[name]}" for name in shown).capitalize()
        )
