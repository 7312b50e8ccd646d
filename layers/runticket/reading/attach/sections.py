"""A heading such as "BEFORE PUMPING" gives its side to the values below it."""

from runticket.reading.attach.layout import Layout, Line
from runticket.reading.attach.tokens import NO_CUES
from runticket.reading.vocabulary import MEASURED, Cues

_SIDES = frozenset({"open", "close"})
# Dearer than a value's own label or its column's, so that either overrules it.
_COST = 1.4
_MOST_WORDS, _MOST_LINES = 7, 5


def read_sections(layout: Layout) -> None:
    side, heading, last = NO_CUES, 0, 0
    for number, line in layout.lines.items():
        if not line.values:
            side, heading = _side_of(line), number
        elif side and number - heading <= _MOST_LINES and number - last <= (2 if last == heading else 1):
            if any(token.cues & _SIDES for cell in line.cells for token in cell.tokens):
                side = NO_CUES
            for value in line.values if side else ():
                layout.evidence[value].append((_COST, side))
        else:
            side = NO_CUES
        last = number


def _side_of(line: Line) -> Cues:
    """Of a short line that is no sentence and names one side."""
    tokens = line.cells[0].tokens
    is_a_sentence = tokens[-1].text == "?" or (tokens[-1].sort == "stop" and len(tokens) > 3)
    if len(line.cells) > 1 or len(tokens) > _MOST_WORDS or is_a_sentence:
        return NO_CUES
    # "Closing gauge" labels the one value below it.
    if any(token.cues & MEASURED for token in tokens):
        return NO_CUES
    sides = {token.cues & _SIDES for token in tokens if token.cues & _SIDES}
    return sides.pop() if len(sides) == 1 else NO_CUES
