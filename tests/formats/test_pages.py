"""Images and PDFs, decoded to the grey page that was saved."""

import base64
import contextlib
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps, TiffImagePlugin

import kiosk
from kiosk.formats import pdf_drawing
from kiosk.formats.images import pages_of
from kiosk.formats.reading import open_pages, read_page
from kiosk.ink.raster import draw_page
from kiosk.synthetic import Signer
from tests.formats.reading import read_text, refusal

PAGE = draw_page(Signer(1).genuine(0))
OTHER = draw_page(Signer(2).genuine(0))
BLANK = Image.new("L", PAGE.size, 255)
LOCKED_PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 0/Kids[]>>endobj
3 0 obj<</Filter/Standard/V 1/R 2/P -4/O(KEY)/U(KEY)>>endobj
trailer<</Root 1 0 R/Encrypt 3 0 R/ID[(a)(a)]>>
""".replace(b"KEY", b"x" * 32)


def saved(kind, first, *others, **options):
    # Pillow leaves an encoder's settings on the images that it saves.
    first, *others = (image.copy() for image in (first, *others))
    first.save(file := io.BytesIO(), kind, save_all=bool(others), append_images=others, **options)
    return file.getvalue()


def labelled_tiff(*images_and_roles):
    with TiffImagePlugin.AppendingTiffWriter(file := io.BytesIO()) as writer:
        for image, role in images_and_roles:
            image.save(writer, "TIFF", tiffinfo={254: role})
            writer.newFrame()
        return file.getvalue()


def decoded(content, page=None):
    with pages_of(io.BytesIO(content)) as pages:
        return np.asarray(pages.image(page), int)


def on_transparent(shade):
    return Image.merge("LA", [Image.new("L", PAGE.size, shade), ImageOps.invert(PAGE)])


def with_empty_corner():
    image = PAGE.convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 20, 20))
    return image


def turned(kind, orientation, turn):
    exif = Image.Exif()
    exif[274] = orientation
    return saved(kind, PAGE.transpose(turn), exif=exif, quality=95 if kind == "JPEG" else None)


def as_lab():
    neutral = Image.new("L", PAGE.size, 128)
    return Image.merge("LAB", [PAGE, neutral, neutral])


def turned_pdf():
    document = pdfium.PdfDocument(saved("PDF", PAGE.rotate(90, expand=True)))
    document[0].set_rotation(90)
    document.save(file := io.BytesIO())
    return file.getvalue()


SAVED = {
    "black on transparent": lambda: saved("PNG", on_transparent(0).convert("RGBA")),
    "white on transparent": lambda: saved("PNG", on_transparent(255)),
    "transparent palette": lambda: saved("PNG", on_transparent(0).convert("RGBA").quantize()),
    "transparent corner": lambda: saved("PNG", with_empty_corner()),
    "16 bits": lambda: saved("PNG", Image.fromarray(np.asarray(PAGE, np.uint16) * 200)),
    "webp": lambda: saved("WEBP", on_transparent(0).convert("RGBA")),
    "bmp": lambda: saved("BMP", PAGE),
    "gif": lambda: saved("GIF", PAGE),
    "turned jpeg": lambda: turned("JPEG", 6, Image.Transpose.ROTATE_90),
    "mirrored png": lambda: turned("PNG", 2, Image.Transpose.FLIP_LEFT_RIGHT),
    "turned tiff": lambda: turned("TIFF", 8, Image.Transpose.ROTATE_270),
    "damaged exif": lambda: saved("PNG", PAGE, exif=b"Exif\0\0not a TIFF header"),
    "lab colour": lambda: saved("TIFF", as_lab()),
    "resolution of zero": lambda: saved("PNG", PAGE, dpi=(0, 0)),
    "absurd resolution": lambda: saved("PNG", PAGE, dpi=(300, 1)),
    "big tiff": lambda: saved("TIFF", PAGE, big_tiff=True),
    "big-endian tiff": lambda: saved("TIFF", PAGE.convert("I").convert("I;16B")),
    "thumbnail first": lambda: labelled_tiff((PAGE.reduce(4), 1), (PAGE, 0)),
    "thumbnail last": lambda: labelled_tiff((PAGE, 0), (PAGE.reduce(4), 1)),
    "pdf at 72 dpi": lambda: saved("PDF", PAGE),
    "pdf at 200 dpi": lambda: saved("PDF", PAGE.convert("RGB"), resolution=200),
    "turned pdf": turned_pdf,
}


@pytest.mark.parametrize("make", SAVED.values(), ids=SAVED)
def test_a_page_is_decoded_as_it_looks(make, tmp_path):
    (tmp_path / "scan").write_bytes(make())
    page = decoded(make())
    assert np.array_equal(read_page(tmp_path / "scan"), page)
    assert page.shape == (PAGE.height, PAGE.width)
    assert abs(page - PAGE).mean() < 0.25 * abs(np.asarray(BLANK, int) - PAGE).mean()
    assert (page[:20, :20] > 240).all()


@pytest.mark.parametrize("dpi", [(204, 98), (204, 196), (204, 391), (200, 300), (98, 204)])
@pytest.mark.parametrize(
    ("kind", "mode", "orientation"),
    [("TIFF", "1", 1), ("TIFF", "L", 6), ("PNG", "L", 6), ("JPEG", "RGB", 1), ("BMP", "1", 1)],
)
def test_a_square_inch_at_two_resolutions_is_square(kind, mode, orientation, dpi):
    exif = Image.Exif()
    exif[274] = orientation
    height, width = decoded(saved(kind, Image.new(mode, dpi), dpi=dpi, exif=exif)).shape
    assert (height, width) == pytest.approx((max(dpi), max(dpi)), abs=1)


def test_a_tiff_may_give_two_resolutions_without_a_unit():
    fax = saved("TIFF", Image.new("1", (200, 100)), tiffinfo={282: 2, 283: 1, 296: 1})
    assert decoded(fax).shape == (200, 200)


def test_a_large_page_shrinks_to_get_square_pixels():
    assert decoded(saved("TIFF", Image.new("1", (5000, 2500)), dpi=(600, 300))).shape == (2500,) * 2


def test_a_pdf_page_with_more_than_a_scan_is_drawn_at_300_dpi_or_less():
    document = pdfium.PdfDocument.new()
    document.new_page(144, 72)
    document.new_page(14_400, 7_200)
    document.save(file := io.BytesIO())
    assert decoded(file.getvalue(), 1).shape == (300, 600)
    assert decoded(file.getvalue(), 2).shape == (3000, 6000)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: f"data:image/png;base64,{text}\r\n",
        lambda text: f"data:image/png;base64,{quote(text)}".encode("utf-16"),
        lambda text: f"data:image/png;base64,{text.replace('+', ' ').rstrip('=')}",
        lambda text: json.dumps(f"data:image/png;base64,{text}"),
        lambda text: json.dumps({"signature": f"data:image/png;base64,{text}"}),
        lambda text: text,
    ],
)
def test_a_data_url_is_its_picture(wrap):
    png = saved("PNG", PAGE)
    assert np.array_equal(read_text(wrap(base64.b64encode(png).decode())).ink, read_text(png).ink)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_as_one_signature_a_file_must_have_one_page_with_ink(kind):
    alone = read_text(saved(kind, PAGE)).ink
    for pages in ((PAGE, BLANK), (BLANK, PAGE), (PAGE, PAGE.reduce(4))):
        assert np.array_equal(read_text(saved(kind, *pages)).ink, alone)
    assert "several pages (1, 3)" in refusal(saved(kind, PAGE, BLANK, OTHER))
    assert "several pages (1, 2)" in refusal(saved(kind, PAGE, OTHER.reduce(2)))
    assert "several pages (5)" in refusal(saved(kind, PAGE, *[BLANK] * 4))
    assert "blank" in refusal(saved(kind, BLANK, BLANK))


@pytest.mark.parametrize(
    ("kind", "options"), [("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"}), ("PDF", {})]
)
def test_pages_are_read_in_any_order(kind, options, tmp_path):
    cards = [Image.new("L", (20 + n, 20), 16 * n) for n in range(1, 10)]
    (file := tmp_path / "cards").write_bytes(saved(kind, *cards, **options))
    with open_pages(file) as pages:
        assert pages.count == 9
        for n in (9, 1, 5, 5, 2, 8, 3):
            assert (pages.image(n).width, pages.image(n).getpixel((5, 5))) == (20 + n, 16 * n)
    for page, cause in ((0, "no page 0"), (10, "no page 10: the file has 9"), (None, "which")):
        with pytest.raises(kiosk.InkError, match=f"cards: .*{cause}"):
            read_page(file, page)


def test_a_pdf_is_opened_again_when_it_has_been_much_used_or_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf_drawing, "_PAGES_PER_OPENING", 2)
    (file := tmp_path / "cards.pdf").write_bytes(saved("PDF", PAGE, OTHER))
    assert [pdf_drawing.draw_page(file, n % 2).size for n in range(6)] == [
        PAGE.size,
        OTHER.size,
    ] * 3
    assert pdf_drawing.count_pages(file) == 2
    file.write_bytes(saved("PDF", OTHER))
    assert pdf_drawing.count_pages(file) == 1
    pdf_drawing.close_file(file)


def test_convert_takes_one_page(cli, tmp_path):
    (file := tmp_path / "cards.tif").write_bytes(saved("TIFF", OTHER, PAGE))
    assert cli("convert", file, tmp_path / "2.png", "--page", 2).status == 0
    assert cli("convert", file, tmp_path / "1.png", "--page", 1).status == 0
    assert kiosk.read(tmp_path / "2.png").ink.shape != kiosk.read(tmp_path / "1.png").ink.shape
    assert np.array_equal(kiosk.read(file, page=2).ink, read_text(saved("PNG", PAGE)).ink)


def test_threads_read_pdfs_at_once():
    content = saved("PDF", PAGE)
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(decoded, [content] * 40))
    assert all(np.array_equal(page, pages[0]) for page in pages)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: LOCKED_PDF, "password-protected"),
        (lambda: saved("PDF", PAGE)[:3000], "PDF is damaged"),
        (lambda: b"%PDF-1.7\n", "PDF is damaged"),
        (lambda: saved("PNG", PAGE)[:500], "damaged"),
        (lambda: saved("TIFF", PAGE, OTHER)[: PAGE.width * PAGE.height + 99], "damaged"),
        (lambda: saved("PNG", PAGE, BLANK), "animation"),
        (lambda: saved("PNG", Image.new("RGBA", (50, 50))), "blank"),
    ],
)
def test_what_cannot_be_decoded_gets_one_line(content, cause):
    assert cause in refusal(content())


def test_reading_an_image_loads_no_pdf_library_and_filters_no_pillow_warning(tmp_path):
    PAGE.save(tmp_path / "page.png")
    script = (
        "import kiosk, sys, warnings; kiosk.read(sys.argv[1]);"
        "print('pypdfium2' in sys.modules, 'PIL' in str(warnings.filters))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "page.png"])
    assert printed.split() == [b"False", b"False"]


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
@settings(max_examples=60)
@given(st.data())
def test_damage_gives_a_page_or_an_ink_error(kind, data):
    sound = saved(kind, *[Image.new("L", (4, 4), 200)] * 2)
    start = data.draw(st.integers(0, len(sound)))
    patch = data.draw(st.binary(min_size=1, max_size=2))
    with contextlib.suppress(kiosk.InkError):
        assert decoded(sound[:start] + patch + sound[start + len(patch) :], 2).ndim == 2
