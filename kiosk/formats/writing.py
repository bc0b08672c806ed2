"""Saving ink. The file's extension picks the format."""

from os import PathLike
from pathlib import Path

from kiosk.formats import iso, native
from kiosk.ink.errors import InkError, naming
from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Signature

SUFFIXES = (".csv", *iso.SUFFIXES, ".png", ".svg")


def encode(ink: Ink, suffix: str) -> bytes:
    """The content of a file with this extension, given with or without its dot."""
    suffix = "." + suffix.lower().removeprefix(".")
    if suffix not in SUFFIXES:
        raise InkError(f"cannot write this format: the name must end in {', '.join(SUFFIXES)}")
    if suffix == ".png":
        from kiosk.formats.drawings import png

        return png(ink)
    if not isinstance(ink, Signature):
        raise InkError("a scan has no pen samples, so it can only be written as .png")
    if suffix == ".svg":
        from kiosk.formats.drawings import svg

        return svg(ink)
    return native.encode(ink) if suffix == ".csv" else iso.encode(ink)


def write(ink: Ink, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Write the file and its folders. One that holds something else is kept, unless told."""
    file = Path(path)
    with naming(file):
        content = encode(ink, file.suffix)
    if file.exists():
        if not file.is_file():
            raise InkError(f"{file}: not a regular file")
        if file.stat().st_size == len(content) and file.read_bytes() == content:
            return
        if not overwrite:
            raise FileExistsError(f"{file}: already exists with other content")
    file.parent.mkdir(parents=True, exist_ok=True)
    # A full disk must leave neither half a signature nor a hole where the old file was.
    partial = file.with_name(f".{file.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
