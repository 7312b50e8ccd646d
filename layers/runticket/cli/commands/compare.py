import json
from dataclasses import asdict
from pathlib import Path

import click

from runticket.cli import options

_ROW = "{:>4}  {:>12}  {:>14}  {:>13}  {:>9}  {}".format


@click.command()
@click.argument(
    "runs", type=options.PATH, nargs=-1, required=True, help="Folders from `eval --out`, or their summaries."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a run.")
def run(runs: tuple[Path, ...], as_json: bool) -> None:
    """Rank eval runs of one corpus: the most right, then the cheapest, then the fastest."""
    from runticket.scoring import words
    from runticket.scoring.ranking import rank

    entries = rank(runs)
    if not as_json:
        print(_ROW("rank", "silent_wrong", "right", "cost a ticket", "median", "run"))
    for place, entry in enumerate(entries, 1):
        if as_json:
            print(json.dumps({"rank": place} | asdict(entry), default=str))
            continue
        right, cost = f"{entry.right} of {entry.tickets}", words.dollars(entry.cost_usd_per_ticket)
        median = "" if entry.median_ms is None else words.duration(entry.median_ms)
        print(_ROW(place, entry.silent_wrong, right, cost, median, f"{entry.run} ({entry.arm})"))
