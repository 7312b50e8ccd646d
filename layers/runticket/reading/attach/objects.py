"""Evidence from the JSON object or XML element that holds a value: {"value": 68, "type": "sample"}."""

import re
from bisect import bisect_left

from runticket.reading.attach.labels import as_evidence
from runticket.reading.attach.layout import Layout
from runticket.reading.attach.tokens import Token
from runticket.reading.text.plain import Plain

_OBJECT = re.compile(
    r"""(?:(?P<key>"\w{1,40}")\s{0,4}:\s{0,40}\[\s{0,40})?"""
    r"(?P<body>\{[^{}]{1,300}\}|<\w{1,40} [^<>]{1,300}/>)"
)
_SAYS_ITS_KIND = re.compile(r"""(?i)(?:type|kind|action|side|when|role|phase|event|label|name)"? ?[:=]""")
# What the words inside cost, and the key of the list that it is in.
_INSIDE, _LIST = 0.1, 0.3


def read_objects(tokens: list[Token], plain: Plain, layout: Layout) -> None:
    """Where an object holds one value, the key that names it may come after it."""
    if "{" not in plain.source and "/>" not in plain.source:
        return
    starts = [plain.span(token.start, token.end)[0] for token in tokens]

    def within(start: int, end: int) -> list[Token]:
        return tokens[bisect_left(starts, start) : bisect_left(starts, end)]

    key: list[Token] = []
    last = 0
    for found in _OBJECT.finditer(plain.source):
        if found["key"] or plain.source[last : found.start()].strip() != ",":
            key = within(*found.span("key"))
        last, inside = found.end(), within(*found.span("body"))
        values = [token for token in inside if token.value]
        if len(values) == 1 and (value := values[0].value):
            end = plain.span(value.start, value.end)[1]
            if _SAYS_ITS_KIND.search(plain.source, end, found.end()):
                layout.evidence[value] += as_evidence(inside, _INSIDE) + as_evidence(key, _LIST)
                layout.settled.add(value)
