"""A clean 300 dpi scan, saved again in the ways that people bring it."""

import io
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from kiosk.matching.published.kalera_drawing import drawn, strokes_of

BLUE, CREAM = (30, 50, 160), (240, 228, 190)
EXIF_ORIENTATION = 0x0112


def scan_of(signature):
    return drawn(strokes_of(signature))


def page_of(scan):
    return ImageOps.expand(Image.fromarray(~scan.ink).convert("L"), 30, 255)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def bitmap(page):
    return page.point(lambda level: 255 * (level > 170)).convert("1")


def resized(page, across, down=None):
    size = round(page.width * across), round(page.height * (down or across))
    return page.resize(size, Image.Resampling.BICUBIC)


def tinted(page, ink=BLUE, paper=CREAM):
    return ImageOps.colorize(page, ink, paper)


def transparent(page):
    image = Image.new("RGBA", page.size)
    image.putalpha(ImageOps.invert(page))
    return image


def on_sheet(page):
    sheet = Image.new("L", (2480, 3508), page.getpixel((0, 0)))
    sheet.paste(page, (1400, 2700))
    return sheet


def with_line(page, height=0.8, dash=None):
    """The line passes through the signature, at this share of the page's height."""
    sheet = ImageOps.expand(page, (120, 20), page.getpixel((0, 0)))
    y, pen = round(20 + height * page.height), ImageDraw.Draw(sheet)
    for x in range(20, sheet.width - 20, 2 * (dash or 1)):
        pen.rectangle((x, y, x + (dash or 2) - 1, y + 2), fill=20)
    return sheet


def with_box(page):
    sheet = ImageOps.expand(page, 60, page.getpixel((0, 0)))
    ImageDraw.Draw(sheet).rectangle((40, 40, sheet.width - 40, sheet.height - 40), None, 20, 3)
    return sheet


def photo(page, degrees=3):
    """Skewed, dim on one side, noisy, and stored on its side with an EXIF note."""
    paper = page.getpixel((0, 0))
    page = resized(ImageOps.expand(page, 100, paper), 1.5)
    page = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
    y, x = np.ogrid[0 : 1 : page.height * 1j, 0 : 1 : page.width * 1j]
    light = 0.95 - 0.4 * x * x - 0.15 * y
    noise = np.random.default_rng(0).standard_normal(light.shape, np.float32) * 4
    colours = np.asarray(tinted(page)) * light[..., None] + noise[..., None]
    image = Image.fromarray(colours.clip(0, 255).astype(np.uint8))
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=80)


VARIANTS = {
    "JPEG": lambda page: saved(page, "JPEG", quality=60),
    "TIFF": lambda page: saved(page, "TIFF", compression="tiff_lzw"),
    "fax TIFF, group 4": lambda page: saved(bitmap(page), "TIFF", compression="group4"),
    "fax TIFF, 204 x 98 dpi": lambda page: saved(
        bitmap(resized(page, 204 / 300, 98 / 300)), "TIFF", compression="group3", dpi=(204, 98)
    ),
    "BMP": lambda page: saved(page.convert("RGB"), "BMP"),
    "WebP": lambda page: saved(page, "WEBP"),
    "palette": lambda page: saved(tinted(page).quantize(16)),
    "16-bit": lambda page: saved(Image.fromarray(np.asarray(page).astype(np.uint16) * 257)),
    "transparent": lambda page: saved(transparent(page)),
    "blue on cream": lambda page: saved(tinted(page), "JPEG"),
    "faint on grey": lambda page: saved(tinted(page, (150,) * 3, (205,) * 3), "JPEG"),
    "150 dpi": lambda page: saved(resized(page, 0.5), dpi=(150, 150)),
    "150 dpi, 1-bit": lambda page: saved(bitmap(resized(page, 0.5))),
    "200 dpi, unstated": lambda page: saved(resized(page, 2 / 3)),
    "600 dpi": lambda page: saved(resized(page, 2), dpi=(600, 600)),
    "on an A4 sheet": lambda page: saved(on_sheet(page), "TIFF"),
    "printed line": lambda page: saved(with_line(page)),
    "a line on an A4 sheet": lambda page: saved(on_sheet(with_line(page)), "TIFF"),
    "dotted line": lambda page: saved(with_line(page, dash=5)),
    "printed box": lambda page: saved(with_box(page)),
    "photo, 3° left": photo,
    "photo, 5° right": partial(photo, degrees=-5),
    "photo with a line": lambda page: photo(with_line(page)),
}
