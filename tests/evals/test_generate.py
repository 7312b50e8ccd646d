import csv
import json
import subprocess
import sys
from collections import Counter

import pytest

from evals.corpus.hauls import CASES, hauls
from evals.corpus.operators import invent
from evals.corpus.registers import REGISTERS
from evals.fresh import prepare
from evals.generate import generate


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def keys(folder):
    return [json.loads(line) for line in (folder / "gold.jsonl").read_text().splitlines()]


def test_the_shipped_corpus_rebuilds_byte_for_byte(data, tmp_path):
    subprocess.run([sys.executable, "-m", "evals.generate", "--out", tmp_path], cwd=data.parent, check=True)
    assert contents(tmp_path) == contents(data / "generated")


def test_the_shipped_corpus_has_every_case_in_every_register(data):
    pairs = {(key["case"], key["register"]) for key in keys(data / "generated/tallgrass")}
    assert pairs == {(case, register) for case in CASES for register in REGISTERS}
    assert (len(CASES), len(REGISTERS)) == (25, 5)


@pytest.mark.parametrize("seed", range(12))
def test_each_case_has_the_status_that_its_name_promises(seed):
    promised = {
        "bsw_high": {"HOLD_BSW"},
        "bsw_hundredth_over": {"HOLD_BSW"},
        "continuity_quarter_over": {"HOLD_CONTINUITY"},
        "continuity_three_inches": {"HOLD_CONTINUITY"},
        "gauge_quarter_below": {"HOLD_GAUGE"},
        "gauges_reversed": {"HOLD_GAUGE"},
        "seal_off_mismatch": {"HOLD_SEAL"},
        "seal_one_past_range": {"HOLD_SEAL"},
        "seal_other_lease": {"HOLD_SEAL"},
        "several_holds": {"HOLD_SEAL", "HOLD_CONTINUITY"},
        "instruction_in_text": {"HOLD_SEAL", "HOLD_CONTINUITY", "HOLD_BSW"},
        "wrong_tank": {"REJECT_TANK"},
    }
    for haul in hauls(invent(seed), 96):
        for record in haul.key()["records"]:
            assert record["status"] in promised.get(haul.case, {"ACCEPTED"}), haul.case
            assert record["verify"] == (haul.case in ("wrong_tank", "driver_wrong")), haul.case


def test_a_crowded_corpus_repeats_no_ticket_number_no_draw_and_no_seal_on_one_ticket():
    many = list(hauls(invent(208, tanks=5), 8000))
    draws = Counter((run.tank, haul.day, run.opening, run.closing) for haul in many for run in haul.runs)
    assert len({haul.ticket_no for haul in many}) == len(many)
    assert max(draws.values()) == 1
    for haul in many:
        assert len({seal for run in haul.runs for seal in (run.seal_off, run.seal_on)}) == 2 * len(haul.runs)


@pytest.mark.parametrize("seed", range(11))
def test_a_large_operator_repeats_no_name(seed):
    leases = invent(seed, tanks=3000).leases
    tanks = [tank for lease in leases for tank in lease.tanks]
    names = [tank.tank_id for tank in tanks] + [tank.alias for tank in tanks if tank.alias]
    assert len(tanks) == 3000
    assert len(set(names)) == len(names)
    assert len({lease.lease_id for lease in leases}) == len({lease.name for lease in leases}) == len(leases)


def test_the_benchmark_options_give_one_layout_and_quarter_inch_tables(tmp_path):
    folder = generate(tmp_path, 40, tanks=7, quarter_inch=True, plain=True)
    rows = list(csv.DictReader((folder / "strapping.csv").read_text().splitlines()))
    assert len({row["tank_id"] for row in rows}) == 7
    assert float(rows[1]["gauge_in"]) - float(rows[0]["gauge_in"]) == 0.25
    lines = [line for path in (folder / "corpus").iterdir() for line in path.read_text().splitlines()]
    assert all(": " in line for line in lines)


def test_a_writers_facts_hold_the_readings_and_never_a_status(tmp_path):
    folder = prepare(3, 64, tmp_path)
    blocks = (folder / "facts.txt").read_text().split("== ")[1:]
    for key, block in zip(keys(folder), blocks, strict=True):
        assert key["ticket_no"] in block
        assert not any(word in block for word in ("HOLD_", "ACCEPTED", "REJECT", "also show"))
        assert ("ASK: leave the" in block) == ("missing" in key)
        assert all(f"= {record['closing_gauge_in']} in" in block for record in key["records"])


def test_rich_facts_add_other_figures_and_change_no_key(tmp_path):
    plain, rich = prepare(3, 64, tmp_path / "plain"), prepare(3, 64, tmp_path / "rich", rich=True)
    assert keys(plain) == keys(rich)
    assert 12 < (rich / "facts.txt").read_text().count("also show") < 40


def test_written_tickets_are_never_given_a_new_key(tmp_path):
    (prepare(3, 4, tmp_path) / "corpus/F3-001.txt").write_text("a writer's work")
    with pytest.raises(FileExistsError, match="already holds tickets"):
        prepare(3, 8, tmp_path)
