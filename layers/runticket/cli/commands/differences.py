import json
from pathlib import Path
from typing import Literal, get_args

import click

from runticket.cli import options
from runticket.cli.output import note, say

Resolution = Literal["paid", "accepted", "written_off", "open"]


@click.group()
def run() -> None:
    """Differences from purchasers' statements, until they are resolved."""


@run.command("list")
@options.state_or_stack
@options.any_month
@click.option("--resolved", is_flag=True, help="The resolved ones too.")
@options.as_json
def list_differences(
    state: Path | None, stack: str | None, month: str | None, resolved: bool, as_json: bool
) -> None:
    """The open differences of every kept statement, against the records as they now stand."""
    from runticket.cli.month_output import reconciled, show_findings
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.reconcile.kept import Statements
    from runticket.monthend.reconcile.reconciliation import reconcile

    with options.open_home(state, stack) as home:
        statements = Statements(home).in_force(month)
        for kept in statements:
            found = reconcile(Books(home), kept)
            listed = [f for f in found.findings if f.resolution == "open" or (resolved and f.notes)]
            if as_json:
                whose = {"month": kept.month, "purchaser": kept.purchaser}
                for finding in listed:
                    print(json.dumps(whose | json.loads(encode(finding))))
            elif listed:
                say(". ".join(reconciled(found)))
                show_findings(listed)
                say()
            else:
                note(f"{kept.purchaser}, {kept.month}: nothing is open")
    if not statements:
        note("No statement has been kept. `runticket reconcile` takes one")


@run.command()
@click.argument("ticket", help="The ticket's number, or the difference's id.")
@options.month
@click.option("--purchaser", required=True, metavar="NAME", help="Whose statement.")
@click.option(
    "--as",
    "resolution",
    type=click.Choice(get_args(Resolution)),
    required=True,
    help="`open` adds a note, or opens it again.",
)
@click.option("--note", "text", required=True, metavar="TEXT", help="Kept with the difference.")
@options.state_or_stack
@options.by
def resolve(
    ticket: str,
    month: str,
    purchaser: str,
    resolution: Resolution,
    text: str,
    state: Path | None,
    stack: str | None,
    by: str | None,
) -> None:
    """Mark a difference paid, accepted or written off, or keep it open with a note."""
    from runticket.cli.month_output import show_findings
    from runticket.monthend.books import Books
    from runticket.monthend.reconcile.kept import Statements
    from runticket.monthend.reconcile.reconciliation import known_purchaser, reconcile, write_note

    with options.open_home(state, stack) as home:
        books = Books(home)
        kept = Statements(home).get(month, known_purchaser(books, month, purchaser))
        finding = reconcile(books, kept).finding(ticket)
        show_findings([write_note(books, kept, finding, resolution, options.signer(by), text)])
