from pathlib import Path

import click

from runticket.cli import options
from runticket.cli.output import note, say
from runticket.errors import UsageError


@click.command()
@click.argument("statement", type=options.PATH, help="The statement, as CSV or XLSX.")
@options.month
@click.option("--purchaser", required=True, metavar="NAME", help="As in the leases' `connection` column.")
@options.state_or_stack
@options.as_json
@click.option("--tolerance", default="0.01", metavar="BBL", help="The largest difference that matches.")
@click.option(
    "--map",
    "mapped",
    multiple=True,
    metavar="COLUMN=HEADING",
    help="Name a column, as in 'net_bbl=Sales Vol'.",
)
@options.by
def run(
    statement: Path,
    month: str,
    purchaser: str,
    state: Path | None,
    stack: str | None,
    as_json: bool,
    tolerance: str,
    mapped: tuple[str, ...],
    by: str | None,
) -> None:
    """Compare a purchaser's statement with the current records, ticket by ticket, and keep it."""
    from runticket.cli.month_output import reconciled, show_findings
    from runticket.codec import encode
    from runticket.monthend.books import Books
    from runticket.monthend.reconcile.headings import parse_mapping
    from runticket.monthend.reconcile.reconciliation import take_statement

    mapping, file = parse_mapping(mapped), (statement.name, _content(statement))
    with options.open_home(state, stack) as home:
        found = take_statement(
            Books(home), month, purchaser, file, options.signer(by), tolerance=tolerance, mapping=mapping
        )
    note(f"Columns: {', '.join(f'{column} from {heading!r}' for column, heading in found.columns.items())}")
    for warning in found.warnings:
        note(warning)
    if as_json:
        for finding in found.findings:
            print(encode(finding))
    else:
        show_findings(found.findings)
        say()
    for line in reconciled(found):
        (note if as_json else say)(line)


def _content(path: Path) -> bytes:
    from runticket.monthend.reconcile.statement import MAX_STATEMENT_BYTES

    try:
        with path.open("rb") as file:
            return file.read(MAX_STATEMENT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot open {path}: {error.strerror}") from error
