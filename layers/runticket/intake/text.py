"""Text in whatever encoding it was saved."""

import codecs
import re
from contextlib import suppress

from runticket.intake import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Most tickets hold nothing else, and so need neither a guess at their encoding nor tidying.
_PLAIN = b"\t\n" + bytes(range(32, 127))
_LINE_END = re.compile("\r*\n|[\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
_UNSEEN = re.compile("[\x00\x1a\u200b-\u200f\u202a-\u202c\u2060\ufeff]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
# What a ticket holds beyond ASCII. These three share the same bytes but put these signs in different places.
_SIGNS = re.compile("[°º¼½¾‘’“”–—•·─-╬]|(?<=[a-zA-Z])[áéíóúñ]")
_CODE_PAGES = ("cp1252", "cp437", "mac_roman")


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that an email names. Mailers often name the wrong one."""
    return "\n".join(decode_pages(data, declared))


def decode_pages(data: bytes, declared: str | None = None) -> list[str]:
    """A report printed to a file has a form feed between its pages."""
    if len(data) > limits.MAX_TEXT_BYTES:
        raise limits.text_too_large()
    if not data.translate(None, _PLAIN):
        return [data.decode()]
    text = _decoded(data, declared).rstrip("\x00")
    if len(_CONTROL.findall(text)) > max(4, len(text) // 20):
        raise limits.unsupported("a kind of file")
    return [tidy(page) for page in text.split("\f", limits.MAX_PAGES - 1)]


def tidy(text: str) -> str:
    """One kind of line end and of space, and nothing that cannot be seen or stored."""
    text = _ODD_SPACE.sub(" ", _UNSEEN.sub("", _LINE_END.sub("\n", text)))
    return _CONTROL.sub("\ufffd", text)


def _decoded(data: bytes, declared: str | None) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark) and encoding != "utf-8":
            return data.decode(encoding, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    if wide := _unmarked_utf16(data[:2000]):
        return data.decode(wide, "replace")
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8")
    if declared and not re.match("(us-)?ascii|iso.?8859.?1$|latin.?1$", declared, re.IGNORECASE):
        with suppress(LookupError, ValueError):
            return data.decode(declared)
    # A file that two programs wrote to may have lines in each encoding.
    lines = data.splitlines(keepends=True)
    code_page = _code_page(b"".join(line for line in lines if not _is_utf8(line))[:100_000])
    return "".join(line.decode("utf-8" if _is_utf8(line) else code_page, "replace") for line in lines)


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) * 0.3 and min(even, odd) < len(head) * 0.05:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _is_utf8(line: bytes) -> bool:
    return line.isascii() or "\ufffd" not in line.decode("utf-8", "replace")


def _code_page(data: bytes) -> str:
    """Windows-1252, unless that makes nonsense of most signs and DOS or old Mac text makes sense of them all.

    A statistical detector has too little to go on in a ticket, and a wrong guess turns ½ into a letter.
    """
    high = sum(byte > 127 for byte in data)
    signs = {name: len(_SIGNS.findall(data.decode(name, "replace"))) for name in _CODE_PAGES}
    if signs["cp1252"] * 2 >= high:
        return "cp1252"
    return next((name for name in _CODE_PAGES if signs[name] == high), "cp1252")
