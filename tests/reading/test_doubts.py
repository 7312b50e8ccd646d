import pytest

from tests.reading.tickets import FIRST, READER, doubts, figures, read, ticket


@pytest.mark.parametrize(
    "opening",
    [
        "12",
        "12.4",
        "12' 14\"",
        "12-4-5",
        "12' l1\"",
        '124"2/4',
        "12' 4 1/8\"",
        "twelve foot and a half",
        "12' \"",
    ],
)
def test_a_gauge_that_could_mean_two_things_is_doubted(opening):
    assert ("unclear_value", "opening_gauge_in") in doubts(read(gauges=f"Open {opening} close 3' 2 1/4\""))


@pytest.mark.parametrize(
    ("parts", "doubt"),
    [
        ({"remark": "5' 6\""}, ("unexplained_gauge", None)),
        ({"remark": "Also A10999"}, ("unexplained_value", None)),
        ({"remark": "Tank temp 72"}, ("two_values", "temp_f")),
        ({"remark": "Ticket 55121"}, ("two_values", "ticket_no")),
        (
            {"heading": "Ticket one zero four zero three eight one eight six, 10/3/2026, tank 2"},
            ("unclear_value", "ticket_no"),
        ),
        (
            {"heading": "Ticket two zero two six... four zero zero, 10/3/2026, tank 2"},
            ("unclear_value", "ticket_no"),
        ),
        ({"remark": "Tank: 3"}, ("unclear_tank", "tank_id")),
        ({"barrels": "Fits 183.4"}, ("unexplained_value", "driver_bbl")),
        ({"barrels": "Gross 18340 bbl"}, ("unclear_value", "driver_bbl")),
        ({"gauges": "Open 12 ft\n4 1/2 in. Close 3' 2\""}, ("unexplained_value", "opening_gauge_in")),
        (
            {"gauges": "      FT  IN  QTR\nOPEN  12       2\nCLOSE  3   2   1"},
            ("unclear_value", "opening_gauge_in"),
        ),
        ({"gauges": "(ft-in-16ths) open 12-4-2 close 3-2-1"}, ("unclear_value", "opening_gauge_in")),
        ({"gauges": "Open 377 cm close 97 cm"}, ("metric_units", None)),
        ({"tests": "Tank temp 21 C, gravity 36.5 at 68, BS&W .2"}, ("metric_units", None)),
        ({"tests": "Tank temp 70-72, gravity 36.5 at 68, BS&W .2"}, ("unclear_value", "temp_f")),
        ({"tests": "Tank temp 70, gravity 36 5 at 68, BS&W .2"}, ("unexplained_value", "gravity_api")),
        ({"tests": "Tank temp 70, gravity 36.5 at 68, BS&W <0.1%"}, ("unclear_value", "bsw_pct")),
        ({"tests": "Tank temp 70, gravity 36.5 at 68\nBS&W........2%"}, ("unclear_value", "bsw_pct")),
        ({"heading": "Ticket 55120, 23/10/2026, tank 2"}, ("unclear_value", "haul_date")),
        ({"heading": "Ticket 55120, 2/30/2026, tank 2"}, ("unclear_value", "haul_date")),
        ({"heading": "Sent: 10/4/2026\nTicket 55120, tank 2"}, ("unclear_value", "haul_date")),
        (
            {"heading": "Date 10/4/2026\nTicket 55120, tank 2, hauled yesterday"},
            ("unclear_value", "haul_date"),
        ),
        (
            {"heading": "Ticket K seven seven one three two, 10/3/2026, tank 2"},
            ("unclear_value", "ticket_no"),
        ),
        (
            {"heading": "Ticket twenty-six, zero four five six six, 10/3/2026, tank 2"},
            ("unclear_value", "ticket_no"),
        ),
        ({"heading": "Ticket 55120, 10/3/2026, Sand Creek 4, Okafor B, tank 2"}, ("two_values", "lease_id")),
    ],
)
def test_what_is_unsure_is_doubted(parts, doubt):
    assert doubt in doubts(read(**parts))


def test_a_doubt_quotes_both_values_and_names_its_run():
    (doubt,) = read(remark="Tank temp 72 F").doubts
    assert (doubt.message, doubt.run) == ("The ticket gives the tank temperature as both “70” and “72 F”.", 0)


def test_a_value_that_is_not_there_is_absent_and_left_to_the_recheck():
    reading = read(tests="Tank temp 70\nGravity: smeared\nGravity temp 68\nBS&W 0.2%\nTruck 41")
    assert ("gravity_api" in reading.runs[0].fields, reading.doubts) == (False, ())


def test_reversed_gauges_stay_reversed():
    reading = read(gauges="Open 3' 2 1/4\" close 12' 4 1/2\"")
    assert (figures(reading)[0][:2], reading.doubts) == (FIRST[1::-1], ())


def test_one_run_written_twice_under_two_tanks_is_doubted():
    text = ticket() + "\n" + ticket(heading="Tank 3")
    assert ("repeated_run", "tank_id") in doubts(READER.read(text))


def test_readings_before_any_of_several_tanks_are_doubted():
    text = "Gross 170.1 bbl\n" + ticket(barrels="") + "\nTank 3 open 13-4-0 close 4-2-3 gravity 37.1"
    assert ("unclear_tank", "driver_bbl") in doubts(READER.read(text))


def test_a_radio_call_sign_is_not_taken_for_a_reading():
    turns = ticket(tests="Tank 70. Gravity 36.5 at 68, BS&W 0.2%").splitlines()
    lines = [f"110{minute}  U-31  {said}" for minute, said in enumerate(turns)]
    lines.insert(2, "1101  BASE  Copy. Temps?")
    assert figures(READER.read("\n".join(lines))) == [FIRST]


def test_a_number_that_keeps_recurring_with_no_label_is_doubted_as_a_reading():
    tests = "Go ahead, 31. Copy, 31. Temps?\nThis is 31 again. Gravity 36.5 at 68, BS&W 0.2%"
    reading = read(tests=tests, remark="Thanks, 31.")
    assert reading.runs[0].value("temp_f") == "31"
    assert ("unclear_value", "temp_f") in doubts(reading)


@pytest.mark.parametrize("motto", ["since", "proudly yours from"])
def test_a_year_in_a_letterhead_is_not_quietly_the_ticket_number(motto):
    reading = read(
        heading=f"RED MESA     55120\nHauling {motto} 1987     TICKET\n10/3/2026, Sand Creek 4, tank 2"
    )
    assert reading.value("ticket_no") == "55120" or ("unclear_value", "ticket_no") in doubts(reading)


def test_later_lines_cannot_quietly_swap_the_gauges_in_a_form():
    gauges = "         FT   IN  1/4\nOPEN      3    2    1\nCLOSE    12    4    2"
    reading = read(gauges=gauges, remark="opening gauge: 148.50 in\nclosing gauge: 38.25 in")
    assert ("two_values", "opening_gauge_in") in doubts(reading)


@pytest.mark.parametrize("label", ["quarter of an inch count", "extra bit", "quarters over that"])
def test_quarters_under_a_strange_label_are_not_quietly_dropped(label):
    reading = read(gauges=f"Open feet: 12, inches: 4, {label}: 2\nClose 3' 2 1/4\"")
    assert reading.doubts or figures(reading) == [FIRST]


def test_inches_beside_both_gauges_are_not_taken_for_what_the_tank_held():
    reading = read(gauges="Open 12 in, also 4.5\nClose 3 in, also 2.25")
    assert {code for code, _ in doubts(reading)} - {"second_opinion"}
