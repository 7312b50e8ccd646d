from pathlib import Path

import click

from runticket.cli import options
from runticket.cli.output import note, plural, say
from runticket.cli.saving import saving

_month = click.argument("month", metavar="YYYY-MM")
_any_lease = click.option("--lease", metavar="ID", help="Only this lease.")


@click.group()
def run() -> None:
    """A month's totals, stock balance, close and audit pack."""


@run.command()
@_month
@options.state_or_stack
@options.as_json
def summary(month: str, state: Path | None, stack: str | None, as_json: bool) -> None:
    """Barrels by lease, holds, prior-period adjustments, and what blocks the close."""
    from runticket.cli.month_output import show_summary
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.summary import summarize

    with options.open_home(state, stack) as home:
        found = summarize(Books(home), month)
    if as_json:
        print(encode(found))
    else:
        show_summary(found)


@run.command()
@_month
@options.state_or_stack
@_any_lease
@click.option("--out", type=options.PATH, metavar="FILE", help="Also save it, as .csv or .xlsx.")
@options.as_json
def stock(
    month: str, state: Path | None, stack: str | None, lease: str | None, out: Path | None, as_json: bool
) -> None:
    """Each lease's stock balance, and the production that follows from it."""
    from runticket.cli.month_output import show_balances
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.spreadsheet import format_of
    from runticket.monthend.stock import balances, worksheet

    with options.open_home(state, stack) as home:
        found = list(balances(Books(home), month, lease))
    if out:
        with saving(out) as file:
            file.write(worksheet(month, found, format_of(out.name)))
    if as_json:
        for balance in found:
            print(encode(balance))
    else:
        show_balances(found)


@run.command()
@_month
@options.state_or_stack
@_any_lease
@options.as_json
def breaks(month: str, state: Path | None, stack: str | None, lease: str | None, as_json: bool) -> None:
    """Breaks in a tank's or a meter's chain of tickets, where one may be missing."""
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.breaks import gaps
    from runticket.monthend.stock import chosen_leases

    with options.open_home(state, stack) as home:
        found = list(gaps(Books(home), month, chosen_leases(home.operator.current(), lease)))
    for gap in found:
        if as_json:
            print(encode(gap))
        else:
            say(f"{gap.lease_id} {gap.vessel}: {gap.message}")
    note(plural(len(found), "possible missing ticket"))


@run.command()
@_month
@options.state_or_stack
@click.option("--carry-forward", metavar="NOTE", help="Close in spite of what is open, and say why.")
@options.by
def close(
    month: str, state: Path | None, stack: str | None, carry_forward: str | None, by: str | None
) -> None:
    """Lock a month. Later tickets and corrections are then posted in the next open month."""
    from runticket.monthend import closing
    from runticket.monthend.books import Books

    with options.open_home(state, stack) as home:
        carried = (
            closing.close(Books(home), month, options.signer(by), carry_forward or "").events[-1].carried
        )
    say(f"{month} is closed{f', with {carried:,} carried forward' if carried else ''}")


@run.command()
@_month
@click.option("--reason", required=True, metavar="TEXT", help="Kept in the month's history.")
@options.state_or_stack
@options.by
def reopen(month: str, reason: str, state: Path | None, stack: str | None, by: str | None) -> None:
    """Unlock a closed month."""
    from runticket.monthend import closing
    from runticket.monthend.books import Books

    with options.open_home(state, stack) as home:
        closing.reopen(Books(home), month, options.signer(by), reason)
    say(f"{month} is open")


@run.command()
@_month
@options.state_or_stack
@options.as_json
def batches(month: str, state: Path | None, stack: str | None, as_json: bool) -> None:
    """The batches that have been exported for a month."""
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.exports import Exports

    with options.open_home(state, stack) as home:
        exports = Exports(Books(home), month)
        made, waiting = exports.batches(), exports.waiting()
    for batch in made:
        if as_json:
            print(encode(batch))
        else:
            size = f"{plural(batch.lines, 'line')}, {batch.net_bbl:,} bbl"
            fate = "" if batch.delivered else ", and never saved"
            say(f"Batch {batch.number}: {size}, made by {batch.made.by} at {batch.made.at[:16]} UTC{fate}")
    note(f"{plural(waiting, 'line')} in no batch yet")


@run.command()
@_month
@click.option("--lease", required=True, metavar="ID", help="The lease to audit.")
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The ZIP file to write.")
@options.state_or_stack
def audit(month: str, lease: str, out: Path, state: Path | None, stack: str | None) -> None:
    """Pack one lease's originals, tables, arithmetic and history."""
    from runticket.monthend.audit import write_pack
    from runticket.monthend.books import Books

    with options.open_home(state, stack) as home, saving(out) as file:
        tickets = write_pack(Books(home), month, lease, file)
    note(f"{out}: {plural(tickets, 'ticket')}")
