"""Whole tickets in other layouts."""

import json

import pytest

from tests.reading.tickets import FIRST, READER, SECOND, doubts, figures, read


@pytest.mark.parametrize(
    "text",
    [
        '{"ticket": "55120", "date": "2026-10-03T14:22:00Z", "lease": {"id": "NM-204", "name": '
        '"Sand Creek 4 Battery"}, "tank": "SC4-2",\n'
        ' "open": {"ft": 12, "in": 4, "qtr": 2}, "close": {"ft": 3, "in": 2, "qtr": 1}, '
        '"tankTempF": 70, "gravity": {"observed": 36.5, "tempF": 68},\n'
        ' "bswPct": 0.2, "seals": {"off": "A10417", "on": "A10418"}, "grossBbl": 183.4}',
        '<ticket no="55120" date="2026-10-03"><lease>Sand Creek 4</lease><tank '
        'id="SC4-2"><open>148.5</open><close>38.25</close>\n'
        '<tankTemp>70</tankTemp><gravity temp="68">36.5</gravity><bsw>0.2</bsw><sealOff>A10417<'
        "/sealOff><sealOn>A10418</sealOn><gross>183.4</gross></tank></ticket>",
        """\
TKT|DATE|LEASE|TANK|OPEN|CLOSE|TT|API|OT|BSW|OFF|ON|BBL
55120|20261003|Okafor B|501|12-4-2|3-2-1|70|36.5|68|0.2|A10417|A10418|183.4""",
        """\
Ticket number
55120
Date
10/03/2026
Lease
Okafor B
Tank
501
Opening gauge
148.5 in
Closing gauge
38.25 in
Tank temperature
70
Observed gravity
36.5
Observed temperature
68
BS&W
0.2
Seal off
A10417
Seal on
A10418
Gross barrels
183.4""",
    ],
)
def test_exports_and_forms_are_read(text):
    reading = READER.read(text)
    assert (figures(reading), reading.doubts) == ([FIRST], ())
    assert (reading.value("ticket_no"), reading.value("haul_date")) == ("55120", "2026-10-03")


@pytest.mark.parametrize(
    "text",
    [
        """\
Ticket 55120  10/3/2026  Two Buttes Federal
              North        South
Open          12-4-2       13-4-0
Close         3-2-1        4-2-3
Temp          70           74
Grav/temp     36.5/68      37.1/71
BS&W          .2           .35
Seals off/on  A10417/A10418  A10520/A10521
Bbls          183.4        181.9""",
        """\
Ticket 55120  10/3/2026  Sand Creek 4
TANK 2                       TANK 3
Open  12' 4 1/2"             Open  13' 4"
Close 3' 2 1/4"              Close 4' 2 3/4"
Temp 70                      Temp 74
Grav 36.5 @ 68               Grav 37.1 @ 71
BS&W 0.2%                    BS&W 0.35%
Off A10417 On A10418         Off A10520 On A10521
Est 183.4                    Est 181.9
Total 365.3 bbls""",
        """\
Ticket 55120 10/3/2026 Okafor B
Tank Open Close Temp Grav Temp BS&W Seal Off Seal On Bbls
501 12-4-2 3-2-1 70 36.5 68 0.2 A10417 A10418 183.4
502 13-4-0 4-2-3 74 37.1 71 0.35 A10520 A10521 181.9""",
        """\
Ticket 55120  10/3/2026  Sand Creek 4
        ---- OPEN ----   ---- CLOSE ---   TANK   OBSERVED            SEALS
TANK    FT   IN   1/4    FT   IN   1/4    TEMP   GRAV  TEMP   BS&W   OFF     ON      BBLS
2       12   4    2      3    2    1      70     36.5  68     0.2    A10417  A10418  183.4
3       13   4    0      4    2    3      74     37.1  71     0.35   A10520  A10521  181.9""",
        "Ticket 55120 for 10/3/2026 at Sand Creek 4, tanks 2 and 3. Number two went 12'4 1/2 to"
        " 3'2 1/4, 70 degrees, 36.5 at 68, .2 BS&W, cut A10417 hung A10418. Number three went "
        "13'4 to 4'2 3/4, 74 degrees, 37.1 at 71, .35 BS&W, cut A10520 hung A10521. I figure "
        "183.4 on tank 2 and 181.9 on tank 3.",
        """\
Ticket 55120  10/3/2026  Sand Creek 4
GAUGES
Tank    Open      Close
SC4-2   12-4-2    3-2-1
SC4-3   13-4-0    4-2-3
SC4-1   5-6-0     5-6-0

TESTS
Tank    Temp   Grav   Grav temp   BS&W
SC4-2   70     36.5   68          0.2
SC4-3   74     37.1   71          0.35

Tank    Seal off   Seal on   Bbls
SC4-2   A10417     A10418    183.4
SC4-3   A10520     A10521    181.9""",
        """\
ticket 55120 10/3/26 sand creek 4
| Item | SC4-2 | SC4-3 |
|---|---|---|
| **Opening** | 12 ft 4.5 in | 13 ft 4 in |
| **Closing** | 3 ft 2.25 in | 4 ft 2.75 in |
| Tank °F | 70 | 74 |
| API | 36.5 | 37.1 |
| API °F | 68 | 71 |
| BS&W | 0.2 | 0.35 |
| Seal off | A10417 | A10520 |
| Seal on | A10418 | A10521 |
| Gross | 183.4 | 181.9 |""",
        """\
ticket 55120 10/3/26 sand creek 4
Tank: 2 / 3
Open: 12-4-2 / 13-4-0
Close: 3-2-1 / 4-2-3
Tank temp: 70 / 74
Gravity: 36.5 / 37.1
Sample temp: 68 / 71
BS&W: .2 / .35
Seal off: A10417 / A10520
Seal on: A10418 / A10521
Bbls: 183.4 / 181.9""",
        "Ticket 55120, 10/3/2026, Sand Creek 4\n"
        "Opening 12-4-2, closing 3-2-1, tank temp 70, gravity 36.5 at 68, BS&W .2, seal off "
        "A10417, on A10418, 183.4 bbl. That was tank 2.\n"
        "Opening 13-4-0, closing 4-2-3, tank temp 74, gravity 37.1 at 71, BS&W .35, seal off "
        "A10520, on A10521, 181.9 bbl. That was tank 3.",
        "Ticket 55120, 10/3/2026, Sand Creek 4\n"
        "Load 1\n"
        " Tank SC4-2\n"
        " Opening 12-4-2, closing 3-2-1, tank temp 70, gravity 36.5 at 68, BS&W .2, seal off "
        "A10417, on A10418, 183.4 bbl\n"
        "Tank #2 on this ticket: SC4-3\n"
        " Opening 13-4-0, closing 4-2-3, tank temp 74, gravity 37.1 at 71, BS&W .35, seal off "
        "A10520, on A10521, 181.9 bbl",
        "Ticket 55120, 10/3/2026, Sand Creek 4\n"
        "TANK 1: SC4-2\n"
        " Opening 12-4-2, closing 3-2-1, tank temp 70, gravity 36.5 at 68, BS&W .2, seal off "
        "A10417, on A10418, 183.4 bbl\n"
        "TANK 2: SC4-3\n"
        " Opening 13-4-0, closing 4-2-3, tank temp 74, gravity 37.1 at 71, BS&W .35, seal off "
        "A10520, on A10521, 181.9 bbl",
        """\
ticket=55120&date=2026-10-03&lease=NM-204
tanks[0].id=SC4-2
tanks[0].open=148.5
tanks[0].close=38.25
tanks[0].temp=70
tanks[0].api=36.5
tanks[0].apiTemp=68
tanks[0].bsw=0.2
tanks[0].sealOff=A10417
tanks[0].sealOn=A10418
tanks[0].bbl=183.4
tanks[1].id=SC4-3
tanks[1].open=160
tanks[1].close=50.75
tanks[1].temp=74
tanks[1].api=37.1
tanks[1].apiTemp=71
tanks[1].bsw=0.35
tanks[1].sealOff=A10520
tanks[1].sealOn=A10521
tanks[1].bbl=181.9""",
        """\
Ticket 55120, 10/3/2026, Okafor B
Tank   Gauge   Ft  In  Qtr  Temp  Seal
501    Open    12  4   2    70    A10417
       Close   3   2   1          A10418
       Grav 36.5 @ 68  BS&W .2  Bbls 183.4
502    Open    13  4   0    74    A10520
       Close   4   2   3          A10521
       Grav 37.1 @ 71  BS&W .35  Bbls 181.9""",
        """\
Ticket 55120, 10/3/2026, Two Buttes
North: 12-4-2 to 3-2-1, 70F, 36.5/68, .2%, A10417/A10418, 183.4 bbl
South: 13-4-0 to 4-2-3, 74F, 37.1/71, .35%, A10520/A10521, 181.9 bbl""",
        "Ticket 55120, 10/3/2026, Two Buttes. I started on the north, opening 12-4-2 closing "
        "3-2-1 tank temp 70 gravity 36.5 at 68 BS&W .2 off A10417 on A10418 183.4 barrels then "
        "I moved over to the south one opening 13-4-0 closing 4-2-3 tank temp 74 gravity 37.1 "
        "at 71 BS&W .35 off A10520 on A10521 181.9 barrels",
        """\
Ticket 55120  10/3/2026  Sand Creek 4
Tank              2                3
              Ft  In  Qtr      Ft  In  Qtr
Opening       12   4   2       13   4   0
Closing        3   2   1        4   2   3
Tank temp         70               74
Gravity           36.5             37.1
Gravity temp      68               71
BS&W              .2               .35
Seal off          A10417           A10520
Seal on           A10418           A10521
Barrels           183.4            181.9""",
    ],
)
def test_each_tank_gets_its_own_values(text):
    reading = READER.read(text)
    assert (figures(reading), reading.doubts) == ([FIRST, SECOND], ())
    tanks = [run.value("tank_id") for run in reading.runs]
    assert tanks in (["2", "3"], ["SC4-2", "SC4-3"], ["North", "South"], ["501", "502"])


@pytest.mark.parametrize(
    "heading",
    [
        """\
From: a@b.example
Sent: Sunday, October 4, 2026 7:00 AM
Subject: ticket 55120

Hauled the north tank at Two Buttes yesterday.""",
        """\
Date: Mon, 5 Oct 2026
Subject: ticket 55120

This is for the load on 10/3 from Okafor B, tank 501.""",
        "ticket fifty five one twenty, October third twenty twenty six, Okafor B tank five oh one",
        "Run 55120 - 3 Oct 26 - Sand Crk 4 - #2",
        """\
Ticket: 55120
Tank: Sand Creek 4 #2
Date: 10.03.26""",
        "Tkt#55120 10-3-26 SC4-2 NM204",
        "this is Joe with Red Mesa on October the third twenty twenty-six I'm at the Sand Creek"
        " number four, S C four dash two, ticket is double five one two zero",
        """\
55120
Sat Oct 3rd, 2026
sand creek, no. 2 tank""",
        """\
Date: 10/05/2026
Ticket 55120   Date of haul: 10/03/2026   Okafor "B" Lease  Tank No. 501 (300 bbl)""",
        "Load ID 55120  Pickup 2026-10-03 07:10  Dropoff 2026-10-04 01:10  Well: Sand Creek 4  Tk SC4-2",
    ],
)
def test_the_heading_is_read_however_it_is_written(heading):
    reading = read(heading=heading)
    assert (figures(reading), reading.doubts) == ([FIRST], ())
    assert (reading.value("ticket_no"), reading.value("haul_date")) == ("55120", "2026-10-03")
    assert reading.value("lease_id") in ("NM-204", "NM-311", "7702")
    assert reading.runs[0].value("tank_id") in ("2", "SC4-2", "North", "501")


@pytest.mark.parametrize(
    "text",
    [
        """\
Ticket 55120, 10/3/2026, Sand Creek 4. We pulled SC4-2 and SC4-3.
They opened at 12' 4 1/2" and 13' 4" respectively, and closed at 3' 2 1/4" and 4' 2 3/4".
Tank temps were 70 and 74. Gravity 36.5 at 68 and 37.1 at 71. BS&W 0.2% and 0.35%.
Seals off were A10417 and A10520, and seals on A10418 and A10521.
Gross 183.4 bbl for the first and 181.9 bbl for the second.""",
        """\
Ticket 55120, 10/3/2026, Sand Creek 4

OPENING GAUGES
  SC4-2   12' 4 1/2"
  SC4-3   13' 4"

CLOSING GAUGES
  SC4-2   3' 2 1/4"
  SC4-3   4' 2 3/4"

  SC4-2   tank temp 70, gravity 36.5 at 68, BS&W 0.2%, seal off A10417 on A10418, 183.4 bbl
  SC4-3   tank temp 74, gravity 37.1 at 71, BS&W 0.35%, seal off A10520 on A10521, 181.9 bbl""",
    ],
)
def test_tanks_told_reading_by_reading_each_get_their_own(text):
    reading = READER.read(text)
    assert (figures(reading), reading.doubts) == ([FIRST, SECOND], ())


def test_one_temperature_said_of_both_tank_and_sample_is_both():
    run = read(tests="The tank was 70 degrees and so was my sample. Gravity 36.5, BS&W 0.2%").runs[0]
    assert (run.value("temp_f"), run.value("gravity_temp_f")) == ("70", "70")


def test_the_sent_lines_of_a_long_chain_are_no_haul_dates():
    chain = "".join(
        f"From: Gwen\nSent: October {day}, 2026\nSubject: pickup\n\nAny news?\n\n" for day in (2, 1)
    )
    reading = read(
        heading="From: Al\nSent: October 4, 2026\nSubject: pickup\n\nTicket 55120, hauled 10/3/2026, SC4-2",
        remark=f"\n{chain}",
    )
    assert (reading.value("haul_date"), reading.doubts) == ("2026-10-03", ())


@pytest.mark.parametrize("indent", [None, 2])
def test_json_objects_that_give_each_value_before_its_kind(indent):
    def listed(name, *pairs):
        return json.dumps({name: [{"value": value, "type": kind} for value, kind in pairs]}, indent=indent)

    reading = read(
        gauges=listed("gauges", ("3-2-1", "closing"), ("12-4-2", "opening")),
        tests=listed("temps", (68, "sample"), (70, "tank")) + "\ngravity 36.5, BS&W 0.2",
        seals=listed("seals", ("A10418", "on"), ("A10417", "off")),
    )
    assert (figures(reading), doubts(reading)) == ([FIRST], [])


def test_xml_elements_that_give_each_value_before_its_kind():
    reading = read(
        tests='<temp value="68" type="sample"/><temp value="70" type="tank"/>\ngravity 36.5, bsw 0.2'
    )
    assert (figures(reading), doubts(reading)) == ([FIRST], [])
