"""The short cut for lists of labels and values must never be told from the long way."""

import random

import pytest

from runticket.reading.grammar.scanner import Scanner
from runticket.reading.listing import ListingReader
from runticket.reading.rules import RulesReader
from tests.reading.tickets import FIRST, NAMES, READER, figures

LISTING = ListingReader(Scanner(NAMES))
LONG_WAY = RulesReader(NAMES, short_cut=False)

LISTED = """\
CRUDE OIL RUN TICKET
Ticket: 55120
Date: 10/3/2026
Lease: Sand Creek 4 Battery
Truck: 214
Tank: SC4-2
Opening gauge: 12' 4 1/2"
Closing gauge: 3' 2 1/4"
Tank temp: 70 F
Gravity: 36.5
Gravity temp: 68
BS&W: 0.2%
Seal off: A10417
Seal on: A10418
Gross barrels: 183.4
"""

HEADING = [
    ("Ticket|Ticket no.|Run ticket #|ticket_number|TKT", "55120|CB-118131|104-038001|7730946|A10999"),
    ("Date|Haul date|Pickup date|run_date|Ticket date", "10/3/2026|2026-07-04|1/2/2026|12/31/2026"),
    ("Lease|Lease name|Property|Lease no.", "Sand Creek 4 Battery|NM-204|Okafor B|Two Buttes Federal"),
    ("Carrier|Hauler|Transporter", "Red Mesa Trucking"),
    ("Driver|Gauger", "R. Alcorn|Lyle Brandt|Dee"),
]
RUN = [
    (
        "Opening gauge|Open|Top gauge|1st gauge|Start level|open_gauge",
        "12' 4 1/2\"|9 ft 0 in|14-11-3|11FT 03.75IN",
    ),
    ("Closing gauge|Close|Bottom gauge|End level|Final gauge", "3' 2 1/4\"|1 ft 11 3/4 in|10-4-0|0'06.5\""),
    ("Tank temp|Oil temperature|Temp. in tank|tank_temp_f|Opening temp", "70|60|39 F|104°F|22"),
    ("Gravity|Observed gravity|API|Obs. grav.|Hydrometer", "36.5|60.0|24.9|41.0"),
    ("Gravity temp|Sample temp|Observed temperature|obs_temp", "68|60|70 F|101"),
    ("BS&W|S&W|Grindout|bsw_pct|Sediment and water", "0.2%|0.05|1.50 %|trace|0.0"),
    ("Seal off|Old seal|Seal removed|seal_off", "A104{n}7"),
    ("Seal on|New seal|Seal installed|seal_on", "A104{n}8"),
    ("Gross barrels|Est. bbl|Barrels|Volume|gross_bbl", "183.4|99.75|210.00|36.5"),
    ("Net barrels|Net bbl", "181.2|60.0"),
]
ODD_LINES = [
    "Truck: 214",
    "Trailer no.: 88B",
    "RUN TICKET",
    "----------",
    "",
    "VOID",
    "Status: rejected",
    "Correction: 36.9",
    "BS&W is really 0.1",
    "Closing gauge: 1' 1\"",
    "Previous gauge: 9' 1\"",
    "Ambient temp: 91",
    "Printed date: 10/9/2026",
    "Tank: SC4-3",
    "Ticket: 55121",
    "Remarks: none",
    "12' 0\"",
]


def listed(chance):
    mark = chance.choice([": ", ":", " = ", "=", "\t", "      ", " ..... "])

    def lines(entries, **blanks):
        for labels, values in entries:
            if chance.random() < 0.97:
                value = chance.choice(values.split("|")).format(**blanks)
                yield chance.choice(labels.split("|")) + mark + value

    written = list(lines(HEADING))
    for number, tank in enumerate(
        chance.sample(["SC4-1", "T2", "3", "TK-7374", "North"], chance.choice([1, 1, 2]))
    ):
        run = list(lines(RUN, n=number))
        if chance.random() < 0.3:
            chance.shuffle(run)
        written += [chance.choice(["Tank", "Tank no.", "tank_id"]) + mark + tank, *run]
    for line in chance.sample(ODD_LINES, chance.choice([0, 0, 1, 2])):
        written.insert(chance.randrange(len(written) + 1), line)
    text = chance.choice(["\n", "\r\n", "\n\n"]).join(written) + "\n"
    return text.upper() if chance.random() < 0.1 else text


def said(reading):
    """A name's quote may end a word sooner, as before "Battery", so the ends are left out."""
    holders = [reading.fields, *(run.fields for run in reading.runs)]
    values = [{name: (found.value, found.start) for name, found in fields.items()} for fields in holders]
    return values, [run.kind for run in reading.runs], reading.doubts, reading.readers


def test_a_plain_list_takes_the_short_cut():
    assert LISTING.read(LISTED)
    assert figures(READER.read(LISTED)) == [FIRST]
    assert (READER.split(LISTED), READER.is_ticket(LISTED)) == ([LISTED], True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Truck: 214", "VOID"),
        ("Truck: 214", "Gravity: 35.6"),
        ("Truck: 214", "Actually the tank temp was 59."),
        ("Gravity: 36.5", "Gravity: 36.5 or 35.6"),
        ("Gravity: 36.5", "Corrected gravity: 36.5"),
        ("Tank temp", "Temp"),
        ("Date:", "Printed date:"),
        ("10/3/2026", "13/3/2026"),
        ("Seal on: A10418\n", ""),
        ("12' 4 1/2\"", "12' 14\""),
    ],
)
def test_anything_unusual_is_left_to_the_general_rules(old, new):
    assert LISTING.read(LISTED.replace(old, new)) is None


def test_the_short_cut_gives_the_long_ways_reading():
    chance = random.Random(1)
    texts = (listed(chance) for _ in range(3000))
    taken = [text for text in texts if LISTING.read(text)]
    assert len(taken) > 100
    for text in taken:
        assert said(READER.read(text)) == said(LONG_WAY.read(text)), text
        assert LONG_WAY.split(text) == [text], text
