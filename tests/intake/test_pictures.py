import io
import struct
import zlib

import pytest
from PIL import Image, ImageChops

from runticket import intake
from runticket.errors import TransientError
from runticket.intake import limits
from runticket.intake.ocr import Word
from tests.intake.files import OTHER_TICKET, TICKET, codes
from tests.intake.textract_stub import picture_of, response_for

FORM = """\
Ticket 7730824          Date 08/03/2026

GAUGES     FT   IN   1/4      Tank 61005
Opening    12   5    2
Closing    4         3        BS&W 0.2%
"""


class Witness:
    """An OCR that keeps the pictures that it is shown."""

    def __init__(self):
        self.shown = []

    def read(self, picture):
        self.shown.append(picture)
        return [Word("ticket", 50, 50, 60, 18)]


def saved(picture, kind, **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def fax(*texts):
    first, *rest = (Image.open(io.BytesIO(picture_of(text))).convert("1") for text in texts)
    return saved(first, "TIFF", compression="group4", save_all=True, append_images=rest)


def shown_for(content, rules):
    intake.split(content, "photo", rules, witness := Witness())
    return witness.shown[0]


def doubts_on(part, rules):
    return [(doubt.code, doubt.field, doubt.run) for doubt in intake.read_part(part, rules).doubts]


@pytest.mark.parametrize("turn", [0, 3.5, -12, 90, 184, 268])
def test_rows_and_columns_are_rebuilt_however_the_page_is_turned(split, turn):
    [part] = split(picture_of(FORM), response_for(FORM, turn=turn))
    assert part.text == FORM
    assert [part.text[box.start : box.end] for box in part.boxes] == FORM.split()
    first, last = part.boxes[0], part.boxes[-1]
    assert 0 < first.left < first.right < last.left < 1
    assert 0 < first.top < first.bottom < last.top < 1
    assert Image.open(io.BytesIO(part.pictures[0])).format == "JPEG"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PDF"])
def test_each_kind_of_picture_goes_to_ocr(split, rules, kind):
    [part] = split(picture_of(TICKET, kind), TICKET)
    reading = intake.read_part(part, rules)
    assert (reading.value("ticket_no"), reading.from_picture, reading.doubts) == ("7730824", True, ())


def test_a_heic_named_jpg_is_opened(data, rules):
    assert shown_for((data / "ticket-files/pictures/FT-069.jpg").read_bytes(), rules).size == (1489, 894)


def test_a_photo_is_turned_as_the_camera_was_held(rules):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert shown_for(saved(Image.linear_gradient("L").resize((300, 200)), "JPEG", exif=exif), rules).size == (
        200,
        300,
    )


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("dots", [(204, 98), (98, 204)])
def test_a_coarse_fax_gets_square_pixels_however_it_is_turned(rules, dots, orientation):
    inch = saved(Image.new("1", dots), "TIFF", dpi=dots, tiffinfo={274: orientation})
    assert shown_for(inch, rules).size == (204, 204)


def test_transparent_paper_is_white_and_sixteen_bit_greys_are_kept(rules):
    clear = Image.new("RGBA", (90, 90))
    clear.paste("black", (0, 0, 40, 40))
    assert shown_for(saved(clear, "PNG"), rules).getpixel((80, 80)) == (255, 255, 255)
    assert shown_for(saved(Image.new("I;16", (90, 90), 0x4000), "PNG"), rules).getpixel((0, 0)) == 0x40


def test_a_large_photo_is_scaled_down_for_ocr_and_again_for_keeping(rules):
    photo = saved(ImageChops.invert(Image.linear_gradient("L")).resize((4000, 3000)), "JPEG")
    [part] = intake.split(photo, "photo", rules, witness := Witness())
    assert Image.open(io.BytesIO(part.pictures[0])).width < witness.shown[0].width < 3000


def test_a_faxs_pages_become_tickets_that_keep_their_own_pictures(split, numbers):
    top, bottom = TICKET[: TICKET.index("Tank Temp")], TICKET[TICKET.index("Tank Temp") :]
    parts = split(fax(top, bottom, "", OTHER_TICKET), top, bottom, OTHER_TICKET)
    assert (numbers(parts), [len(part.pictures) for part in parts]) == (["7730824", "7730999"], [2, 1])
    assert {parts[0].text[box.start : box.end]: box.picture for box in parts[0].boxes}["45.6"] == 1


@pytest.mark.parametrize(
    ("page", "unsure", "kept"),
    [
        ("FAX COVER\nTo Production Accounting\n", (), False),
        ("LONE BUTTE\nTlck Hau1 ~ge\n", ("Tlck", "Hau1", "~ge"), True),
        ("Opening Gauge\nGravity\nBS&W\nSeal Off\n", (), True),
    ],
)
def test_a_page_that_ocr_only_half_read_is_kept_and_a_cover_is_not(split, page, unsure, kept):
    assert len(split(fax(page, TICKET), response_for(page, unsure=unsure), TICKET)) == 1 + kept


def test_two_tickets_on_one_page_each_keep_their_boxes(split, rules):
    page = f"{TICKET}\n{OTHER_TICKET}"
    first, second = split(picture_of(page), response_for(page, unsure={"43.1"}))
    assert [second.text[box.start : box.end] for box in second.boxes] == OTHER_TICKET.split()
    assert (doubts_on(first, rules), doubts_on(second, rules)) == ([], [("low_confidence", "gravity_api", 0)])


def test_an_unsure_value_is_doubted_and_an_unsure_label_is_not(split, rules):
    [part] = split(picture_of(TICKET), response_for(TICKET, unsure={"7730824", "F"}))
    assert doubts_on(part, rules) == [("low_confidence", "ticket_no", None)]


def test_handwriting_must_be_surer_than_print(split, rules):
    [part] = split(picture_of(TICKET), response_for(TICKET, handwritten={"45.6"}))
    assert doubts_on(part, rules) == [("low_confidence", "gravity_api", 0)]


def test_several_unsure_values_cast_doubt_on_the_whole_picture(split, rules):
    [part] = split(picture_of(TICKET), response_for(TICKET, unsure={"51", "53", "45.6"}))
    assert ("poor_picture", None, None) in doubts_on(part, rules)


@pytest.mark.parametrize(("written", "read", "field"), [("0.2%", "2%", "bsw_pct"), ("51 F", "5 F", "temp_f")])
def test_a_value_that_a_lost_point_or_minus_would_explain_is_doubted_on_a_picture(
    split, rules, written, read, field
):
    text = TICKET.replace(written, read)
    assert ("lost_mark", field, 0) in doubts_on(split(picture_of(text), text)[0], rules)
    assert ("lost_mark", field, 0) not in doubts_on(split(text.encode())[0], rules)


def test_a_line_that_became_nonsense_casts_doubt_on_the_picture(split, rules):
    text = TICKET + "Tnk Gl oo~ lZ-S\n"
    [part] = split(picture_of(text), response_for(text, unsure={"Tnk", "Gl", "oo~", "lZ-S"}))
    assert ("poor_picture", None, None) in doubts_on(part, rules)


def test_without_ocr_the_doubt_says_how_to_get_it_and_nothing_is_read(split):
    [part] = split(picture_of(TICKET))
    [doubt] = intake.read_part(part, reader=None).doubts
    assert doubt.retryable
    assert "runticket[ocr]" in doubt.message


@pytest.mark.parametrize(
    "error", [("ThrottlingException", 500), ("ProvisionedThroughputExceededException", 400)]
)
def test_a_throttle_is_raised_so_that_the_workflow_retries(split, error):
    with pytest.raises(TransientError):
        split(picture_of(TICKET), error)


@pytest.mark.parametrize(
    ("error", "retryable"), [("AccessDeniedException", True), ("BadDocumentException", False)]
)
def test_a_refusal_by_textract_spoils_only_its_page(split, error, retryable):
    refused, read = split(fax(TICKET, OTHER_TICKET), (error, 400), OTHER_TICKET)
    assert (codes([refused, read]), refused.doubts[0].retryable) == ([["ocr_failed"], []], retryable)


def test_too_many_pixels_are_refused_from_the_header(split, rules):
    content = bytearray(picture_of(TICKET))
    content[16:24] = struct.pack(">II", 60_000, 60_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    assert codes(intake.split(bytes(content), "huge.png", rules, Witness())) == [["too_large"]]


def test_too_many_pages_are_refused_before_any_ocr(rules, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURES", 2)
    assert codes(intake.split(fax("a", "b", "c"), "fax", rules, witness := Witness())) == [["too_large"]]
    assert not witness.shown


def test_a_picture_cut_short_is_a_doubt(rules):
    assert codes(intake.split(picture_of(TICKET, "JPEG")[:3000], "a", rules, Witness())) == [["damaged_file"]]
