import tomllib
from pathlib import Path

import pytest

from runticket.ticket.fields import TICKET_FIELDS, same_value
from tests.reading.tickets import READER, ticket

TRAPS = tomllib.loads(Path(__file__).with_name("traps.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_is_read_rightly_or_doubted(name):
    trap = TRAPS[name]
    reading = READER.read(trap.get("text") or ticket(**trap["parts"]))
    assert "reader_failed" not in [doubt.code for doubt in reading.doubts]
    for field, right in () if reading.doubts else trap["right"].items():
        holders = [reading] if field in TICKET_FIELDS else reading.runs
        for holder, value in zip(holders, right, strict=True):
            # The recheck doubts any absent field but the barrels.
            is_left_to_the_recheck = holder.value(field) is None and field != "driver_bbl"
            assert is_left_to_the_recheck or same_value(field, holder.value(field), value or None)
