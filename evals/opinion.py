"""Trains the rules reader's second opinion on the keyed tickets under data/, and writes its weights."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from runticket.leasebook import open_folder
from runticket.reading.attach.claims import read_page
from runticket.reading.attach.context import OTHER
from runticket.reading.grammar.scanner import Scanner
from runticket.reading.opinion.features import View, features
from runticket.reading.opinion.scorer import MEANINGS, WEIGHTS, Scorer
from runticket.reading.rules import RulesReader
from runticket.ticket.readings import TicketReading

DATA = Path(__file__).parents[1] / "data"
Example = tuple[list[str], str]

_INVERSE_PENALTY, _FOLDS, _EVERY = 3, 5, 6
# In hundredths. A feature with no weight this large is left out.
_SMALLEST_WEIGHT = 5


def examples(operator: Path) -> Iterator[Example]:
    """A key has no spans, so the rules place the values. Tests hold each undoubted reading to its key."""
    names = open_folder(operator).names
    reader, scanner = RulesReader(names, scorer=Scorer("")), Scanner(names)
    for index, text in enumerate(_texts(operator)):
        if (reading := reader.read(text)).doubts:
            continue
        yield from _labelled(text, reading, scanner)
        if index % _EVERY == 0 and (again := reader.read(rounded := _rounded(text, reading))).runs:
            is_alike = [run.fields.keys() for run in again.runs] == [
                run.fields.keys() for run in reading.runs
            ]
            yield from _labelled(rounded, again, scanner) if is_alike and not again.doubts else ()


def _rounded(text: str, reading: TicketReading) -> str:
    """The facts behind the tickets seldom have a whole gravity or whole barrels, but drivers often do."""
    for run in reading.runs:
        for found in filter(None, map(run.fields.get, ("gravity_api", "driver_bbl"))):
            text = text.replace(found.value, found.value.partition(".")[0])
    return text


def _texts(operator: Path) -> list[str]:
    return [file.read_text(encoding="utf-8") for file in sorted((operator / "corpus").iterdir())]


def _labelled(text: str, reading: TicketReading, scanner: Scanner) -> Iterator[Example]:
    holders = (reading.fields, *(run.fields for run in reading.runs))
    found = [(name, each) for fields in holders for name, each in fields.items() if name in MEANINGS]
    by_start, used = {each.start: name for name, each in found}, {each.value for _, each in found}
    page = read_page(text, scanner)
    corrects = not page.cues.isdisjoint(("fix", "hesitation", "not", "struck"))
    view = View(page)
    for claim in view.claims:
        meaning = by_start.get(page.plain.span(claim.value.start, claim.value.end)[0])
        # A value that is said again, or a slip that is then corrected, teaches nothing either way.
        may_be_a_slip = corrects and claim.field in MEANINGS[1:]
        if meaning or not (claim.value.text in used or may_be_a_slip):
            yield [name for sight in view.sights(claim) for name in features(sight)], meaning or OTHER


def train(taught: Iterable[Example]) -> str:
    """The text of a weights file."""
    seen, meanings = zip(*taught, strict=True)
    counter = CountVectorizer(analyzer=list, min_df=2)
    model = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, max_iter=500)
    model.fit(counter.fit_transform(seen), [MEANINGS.index(meaning) for meaning in meanings])
    rows = zip(
        counter.get_feature_names_out(), (model.coef_.T * 100).round().astype(int).tolist(), strict=True
    )
    return "".join(
        f"{name}\t{' '.join(map(str, row))}\n" for name, row in rows if max(map(abs, row)) >= _SMALLEST_WEIGHT
    )


def objections(operator: Path, scorer: Scorer) -> Iterator[str]:
    """One for each ticket that only the scorer doubts, and an empty one for each that nothing doubts."""
    reader = RulesReader(open_folder(operator).names, scorer=scorer)
    for doubts in (reader.read(text).doubts for text in _texts(operator)):
        if all(doubt.code == "second_opinion" for doubt in doubts):
            yield " ".join(doubt.message for doubt in doubts)


def cross_validate(taught: dict[Path, list[Example]]) -> None:
    found = []
    for fold in range(_FOLDS):
        unseen = list(taught)[fold::_FOLDS]
        scorer = Scorer(
            train(each for operator in taught if operator not in unseen for each in taught[operator])
        )
        found += [objection for operator in unseen for objection in objections(operator, scorer)]
    print(*filter(None, found), sep="\n")
    print(f"Needless doubts on sets left out of training: {sum(map(bool, found))} of {len(found)} tickets")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cross-validate", action="store_true", help="count needless doubts; write nothing")
    operators = [DATA / "cardinal", DATA / "mesquite", *sorted(DATA.glob("fresh-*/*"))]
    is_a_trial = parser.parse_args().cross_validate
    by_operator = {operator: list(examples(operator)) for operator in operators}
    if is_a_trial:
        cross_validate(by_operator)
    else:
        WEIGHTS.write_text(
            train(each for taught in by_operator.values() for each in taught), encoding="utf-8"
        )
