"""Scans and photos, decoded to grey pages."""

import math
import re
import struct
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from kiosk.formats import tiff
from kiosk.formats.page_limits import TOO_LARGE, check_page_count, check_size
from kiosk.formats.pages import Pages
from kiosk.ink.errors import InkError
from kiosk.ink.paper import Form
from kiosk.ink.scan import Scan

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_TIFF = rb"II[*+]\0|MM\0[*+]"
_BITMAP = re.compile(rb"\x89PNG|\xff\xd8\xff|BM|RIFF....WEBP|GIF8[79]a|" + _TIFF, re.DOTALL)
_HEAD_BYTES = 1024
_SIDEWAYS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
# Pillow gives resolutions that have no unit under another key for each of TIFF, PNG and JPEG.
_RESOLUTION_KEYS = ("dpi", "resolution", "aspect", "jfif_density")
_MAX_PIXEL_ASPECT = 4.5  # The most that a fax has is 408 by 98 dpi.
_STRIP_ROWS = 128
# Decoding takes 5 to 16 bytes a pixel, so threads take turns at images larger than this.
_LARGE_PIXELS = 10_000_000
_LARGE_IMAGE_LOCK = threading.Lock()


def is_image(content: bytes) -> bool:
    """Whether the content starts as a bitmap or a PDF does."""
    return _BITMAP.match(content) is not None or b"%PDF-" in content[:_HEAD_BYTES]


def parse(content: bytes, forms: Sequence[Form] = ()) -> Scan:
    with pages_of(BytesIO(content)) as pages:
        return pages.scan(forms=forms)


@contextmanager
def pages_of(stream: BinaryIO) -> Iterator[Pages]:
    head = stream.read(_HEAD_BYTES)
    if not is_image(head):
        raise InkError("not an image or a PDF")
    if _BITMAP.match(head):
        yield _BitmapPages(stream, head)
        return
    from kiosk.formats.pdf import PdfPages  # slow to import

    with closing(PdfPages(stream)) as pages:
        check_page_count(pages.count)
        yield pages


class _BitmapPages(Pages):
    def __init__(self, stream: BinaryIO, head: bytes) -> None:
        self._stream = stream
        with _decoding():
            self._headers = (re.match(_TIFF, head) and tiff.page_headers(stream)) or [b""]
        self.count = len(self._headers)

    def _decode(self, index: int) -> Image.Image:
        with _decoding():
            image = Image.open(tiff.with_header(self._stream, self._headers[index]), "r", _FORMATS)
            check_size(*image.size)
            # A phone's JPEG holds previews and depth maps as extra frames, which are ignored.
            if image.format not in ("TIFF", "MPO") and getattr(image, "is_animated", False):
                raise InkError("the image is an animation: save one frame by itself")
            if image.width * image.height <= _LARGE_PIXELS:
                return _page(image)
            # The C allocator keeps freed memory for the thread that used it, and passes it on only
            # when that thread ends. On the callers' own threads, each would keep an image's worth.
            with _LARGE_IMAGE_LOCK, ThreadPoolExecutor(1) as thread:
                return thread.submit(_page, image).result()


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (InkError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InkError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InkError("the image is damaged, or of a rare kind: save it again as PNG") from None
    except Exception as error:  # a damaged file can make a decoder raise almost anything
        raise InkError("the image is damaged or cut short") from error


def _page(source: Image.Image) -> Image.Image:
    """The image in grey, turned as its EXIF says, and with square pixels."""
    with closing(source):
        aspect = _pixel_aspect(source)
        # Decoding turns a TIFF and drops its orientation, but leaves its resolutions as they were.
        if source.format == "TIFF" and _orientation(source) in _SIDEWAYS:
            aspect = 1 / aspect
        page = _grey(source)
        orientation = _orientation(source)
    page = _with_square_pixels(page, aspect)
    page.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(page, in_place=True)
    return page


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, struct.error):
        return 1  # Viewers also show a picture whose EXIF is damaged as it is stored.


def _pixel_aspect(image: Image.Image) -> float:
    """A pixel's height over its width. Faxes and some scanners have two resolutions."""
    stated = (image.info[key] for key in _RESOLUTION_KEYS if key in image.info)
    across, down = map(float, next(stated, (1, 1)))
    is_credible = 0 < across < _MAX_PIXEL_ASPECT * down and down < _MAX_PIXEL_ASPECT * across
    return across / down if is_credible else 1


def _with_square_pixels(page: Image.Image, aspect: float) -> Image.Image:
    if math.isclose(aspect, 1, rel_tol=0.02):
        return page
    # Stretching the coarser side keeps all detail, but a large page must not grow further.
    stretch = page.width * page.height <= _LARGE_PIXELS
    if (aspect > 1) == stretch:
        return page.resize((page.width, math.ceil(page.height * aspect)))
    return page.resize((math.ceil(page.width / aspect), page.height))


def _grey(image: Image.Image) -> Image.Image:
    """Convert a strip at a time, so that a large image is never copied whole."""
    image.draft("L", None)  # A JPEG can be decoded straight to grey.
    page = Image.new("L", image.size)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them.
        brightest = max(float(np.asarray(strip).max()) for _, strip in _strips(image)) or 1
        for corner, strip in _strips(image):
            levels = np.asarray(strip, np.float32) * (255 / brightest)
            page.paste(Image.fromarray(levels).convert("L"), corner)
    elif image.has_transparency_data:
        paper, is_light_ink = _paper_behind(image)
        page.paste(paper, (0, 0, *page.size))
        for corner, grey, opacity in _transparent_strips(image):
            page.paste(ImageOps.invert(grey) if is_light_ink else grey, corner, opacity)
    else:
        for corner, strip in _strips(image):
            page.paste(strip.getchannel("L") if image.mode == "LAB" else strip.convert("L"), corner)
    return page


def _paper_behind(image: Image.Image) -> tuple[int, bool]:
    """The shade to put behind transparent pixels, and whether the ink must be made dark."""
    opaque = np.zeros(256, np.int64)
    for _, grey, opacity in _transparent_strips(image):
        opaque += grey.histogram(opacity.point([0] * 128 + [255] * 128))
    if 2 * opaque.sum() > image.width * image.height:
        # The image has paper of its own, as a straightened scan with empty corners does.
        return int(np.searchsorted(opaque.cumsum(), opaque.sum() / 2)), False
    return 255, bool(opaque[:128].sum() < 0.002 * opaque.sum())


def _strips(image: Image.Image) -> Iterator[tuple[tuple[int, int], Image.Image]]:
    for top in range(0, image.height, _STRIP_ROWS):
        yield (0, top), image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))


def _transparent_strips(
    image: Image.Image,
) -> Iterator[tuple[tuple[int, int], Image.Image, Image.Image]]:
    """Each strip's top left corner, shades and opacity."""
    for corner, strip in _strips(image):
        coloured = strip.convert("RGBA")
        yield corner, coloured.convert("L"), coloured.getchannel("A")
