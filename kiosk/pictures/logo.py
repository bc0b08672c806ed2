"""Opens the branch's logo, for the kiosk and for the teller's page."""

from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

MAX_PIXELS = 25_000_000


def open_logo(path: Path) -> Image.Image:
    """Upright, as RGBA. Raises ValueError, naming the setting and the cause."""
    try:
        with Image.open(path) as file:
            if file.width * file.height > MAX_PIXELS:
                raise ValueError(f"larger than the limit of {MAX_PIXELS:,} pixels")
            return ImageOps.exif_transpose(file).convert("RGBA")
    except UnidentifiedImageError:
        raise ValueError(f"branch.logo: {path}: not a picture: save it as PNG or JPEG") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"branch.logo: {path}: {cause}") from None
