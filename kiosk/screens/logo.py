"""The branch's logo, as the kiosk shows it."""

import io
from pathlib import Path

from PIL import Image

from kiosk.pictures.logo import open_logo
from kiosk.screens.drawing import theme
from kiosk.screens.pages import Logo

_LARGEST_SHOWN = (720, 200)  # Its place is about this large on a 4K monitor.


def read_logo(path: Path) -> Logo:
    """The logo on the page's background."""
    image = open_logo(path)
    image = image.crop(image.getbbox())  # Clear margins would only make it look smaller.
    image.thumbnail(_LARGEST_SHOWN)
    png = io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", image.size, theme.BACKGROUND), image).save(png, "PNG")
    return Logo(png.getvalue(), image.width / image.height)
