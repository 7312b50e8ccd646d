import pytest

from tests.leasebook.folders import DISPATCH, FILES, book
from tests.recheck.tickets import doubts, record, result, run, visit


def row(source="", number="", date="2026-09-10", tank="WD-14-T1", lease="WD-14", gauge="154"):
    return f"{source},{number},{lease},{date},Two Forks,{tank},{gauge},CB-441010\n"


def dispatched(*rows):
    return book(dispatch=DISPATCH + "".join(rows))


def test_any_name_that_the_file_arrived_under_finds_its_row_before_the_ticket_number_does():
    both = dispatched(row("FT-7"), row(number="T-100", gauge="100"))
    assert record(book=both, sources=["inbox/scan.pdf", "inbox/sept/ft-7.TXT"]).status == "ACCEPTED"
    assert record(book=both).status == "HOLD_CONTINUITY"


def test_a_ticket_number_matches_in_any_case_or_spacing_and_without_its_zeros():
    assert record(book=dispatched(row(number="t 0100"))).status == "ACCEPTED"
    assert record(book=dispatched(row(number="104-0382")), ticket_no="1040382").status == "ACCEPTED"


def test_a_source_that_contradicts_the_ticket_number_is_a_doubt():
    found = result(book=dispatched(row("FT-7", "T-101")), sources=["FT-7.txt"])
    assert doubts(found) == [("dispatch_ticket_no", "ticket_no")]


@pytest.mark.parametrize("match", [{"source": "FT-7"}, {"number": "T-100"}])
@pytest.mark.parametrize(
    ("date", "doubted"), [("2026-10-11", False), ("2026-10-12", True), ("2026-08-09", True)]
)
def test_a_row_over_31_days_from_the_haul_is_a_doubt(match, date, doubted):
    found = result(book=dispatched(row(date=date, **match)), sources=["FT-7.txt"])
    assert doubts(found) == [("dispatch_date", "haul_date")] * doubted


def test_a_number_used_again_next_year_or_on_another_lease_finds_its_own_row():
    rows = (
        row(number="T-100"),
        row(number="T-100", date="2025-09-10"),
        row("", "T-100", tank="40117", lease="08812"),
    )
    found = result(book=dispatched(*rows))
    assert (found.doubts, found.records[0].status, len(found.dispatch_keys)) == ((), "ACCEPTED", 1)


@pytest.mark.parametrize(
    ("haul", "status"),
    [
        ("2026-09-27", "HOLD_CONTINUITY"),
        ("2026-09-28", "ACCEPTED"),
        ("2026-10-01", "ACCEPTED"),
        ("2026-10-02", "HOLD_CONTINUITY"),
    ],
)
def test_a_row_that_names_no_ticket_is_found_up_to_three_days_after_the_haul(haul, status):
    assert record(book=dispatched(row(date="2026-10-01")), haul_date=haul).status == status


def test_a_row_for_another_ticket_is_not_borrowed():
    found = result(ticket_no="T-101")
    assert (found.doubts, found.records[0].status, found.dispatch_keys) == ((), "HOLD_CONTINUITY", ())
    assert found.lease_id == found.records[0].lease_id == "WD-14"


@pytest.mark.parametrize("number", ["T-100", ""])
def test_two_rows_for_one_tank_are_a_doubt_and_neither_is_picked(number):
    found = result(book=dispatched(row(number=number), row(number=number, date="2026-09-11", gauge="90")))
    assert (doubts(found), found.records[0].status) == ([("dispatch_rows", None)], "HOLD_CONTINUITY")


def test_a_scheduled_tank_with_no_run_is_a_doubt():
    two = dispatched(row(number="T-100"), row(number="T-100", tank="WD-14-T2"))
    assert doubts(result(book=two)) == [("dispatch_tank_not_read", None)]
    assert result(run(), run(tank_id="T2"), book=two).dispatch_keys == tuple(
        r.key for r in two.scheduled("2026-09")
    )


@pytest.mark.parametrize(
    ("number", "date", "doubted"),
    [("T-100", "2026-09-10", False), ("T-101", "2026-09-10", True), ("T-100", "2026-09-09", True)],
)
def test_a_scheduled_tank_that_came_in_another_file_of_the_ticket_is_no_doubt(number, date, doubted):
    two = dispatched(row(number="T-100"), row(number="T-100", tank="WD-14-T2"))
    found = result(book=two, visits=[visit(number, haul_date=date)])
    assert doubts(found) == [("dispatch_tank_not_read", None)] * doubted


def test_another_tank_of_dispatchs_lease_is_held_and_is_no_doubt():
    assert record(tank_id="T2").why == "Dispatch has no row for tank WD-14-T2 (LCM-4.3)."


def test_a_short_reference_belongs_to_the_lease_that_the_ticket_names():
    found = record(lease_id="Hartwell", tank_id="117", seal_off="931260")
    assert (found.tank_id, found.lease_id, found.status, found.verify) == (
        "40117",
        "WD-14",
        "REJECT_TANK",
        True,
    )
    assert found.seal_off == "0931260"


def test_a_short_reference_belongs_to_dispatchs_lease_when_the_ticket_names_none():
    assert record(lease_id=None, tank_id="#1").tank_id == "WD-14-T1"


@pytest.mark.parametrize(
    "changes",
    [
        {"lease_id": "Smith Ranch", "tank_id": "1"},
        {"lease_id": None, "ticket_no": "T-101", "tank_id": "T1"},
        {"lease_id": "Hartwell", "tank_id": "7"},
    ],
)
def test_a_short_reference_that_cannot_be_placed_is_a_doubt(changes):
    found = result(**changes)
    assert (doubts(found), found.records, found.vessels) == ([("ambiguous_tank", "tank_id")], (), (None,))


@pytest.mark.parametrize(
    ("written", "kept"), [("99999", "99999"), ("ZZ-9-T1", "ZZ-9-T1"), ("T9", "WD-14-T9")]
)
def test_an_unknown_tank_is_rejected_and_is_no_doubt(written, kept):
    found = record(tank_id=written)
    assert (found.tank_id, found.status, found.verify, found.net_bbl) == (kept, "REJECT_TANK", True, None)


def test_with_no_row_a_tank_on_another_lease_than_the_ticket_names_is_a_doubt():
    found = result(ticket_no="T-101", tank_id="40117")
    assert (doubts(found), found.lease_id) == ([("other_lease", "lease_id")], "WD-14")
    assert (found.records[0].lease_id, found.records[0].status) == ("08812", "HOLD_CONTINUITY")


def test_bare_digits_that_two_series_could_claim_are_a_doubt():
    two = book(leases=FILES["leases.csv"].replace("CB-441399", "CB-441399; XY-441000 to XY-441399"))
    found = result(book=two, seal_on="441011")
    assert (doubts(found), found.records[0].status) == ([("ambiguous_seal", "seal_on")], "HOLD_SEAL")
