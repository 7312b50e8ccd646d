"""The learned scorer: it can only add a doubt, and its weights are what the trainer makes."""

from evals.opinion import examples, train
from runticket.reading.attach.claims import read_page
from runticket.reading.grammar.scanner import Scanner
from runticket.reading.opinion.features import View
from runticket.reading.opinion.scorer import MEANINGS, Scorer, likeliest, shipped
from runticket.reading.rules import RulesReader
from tests.reading.corpus import DATA
from tests.reading.tickets import NAMES, READER, doubts, read, ticket

ALONE = RulesReader(NAMES, scorer=Scorer(""))
IN_ORDER = [*MEANINGS[1:]]


def meanings(scorer):
    view = View(read_page(ticket(), Scanner(NAMES)))
    return [likeliest(scorer.score(view.sights(claim))) for claim in view.claims]


def test_the_shipped_weights_name_each_value_of_a_plain_ticket():
    assert meanings(shipped()) == IN_ORDER


def test_a_scorer_trained_on_the_sample_operators_names_them_too():
    weights = train([*examples(DATA / "cardinal"), *examples(DATA / "mesquite")])
    assert meanings(Scorer(weights)) == IN_ORDER


def test_barrels_that_the_rules_pass_over_are_doubted():
    text = ticket(barrels="Load weight 183.4 gross barrels")
    alone, seconded = ALONE.read(text), READER.read(text)
    assert (alone.runs[0].value("driver_bbl"), alone.doubts) == (None, ())
    assert doubts(seconded) == [("second_opinion", "driver_bbl")]
    assert seconded.runs == alone.runs


def test_a_scorer_that_objects_to_everything_changes_no_value():
    only_sediment = " ".join("900" if meaning == "bsw_pct" else "0" for meaning in MEANINGS)
    contrary = RulesReader(NAMES, scorer=Scorer(f"is number0:7\t{only_sediment}\n")).read(ticket())
    assert doubts(contrary) == [("second_opinion", "temp_f")]
    assert (contrary.fields, contrary.runs) == (read().fields, read().runs)
