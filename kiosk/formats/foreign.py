"""Formats that are recognised only so that the refusal can name them."""

import re

from kiosk.ink.errors import InkError

JSIGNATURE = "jSignature data"

HEAD_BYTES = 4096
# Each pattern matches the start of a file, in UTF-8 if it is text.
_FORMATS = {
    "InkML": rb"(?=\s*<).*?<(\w+:)?ink[\s>]",
    "SVG": rb"(?=\s*<).*?<(\w+:)?svg[\s>]",
    "XML or HTML": rb"\s*<(\?xml|!DOCTYPE|html)",
    JSIGNATURE: rb'[\s\["]*(data:)?image\\?/jsignature',
    # A .sig file counts its points and strokes, then lists x and y. A SigString is that in hex.
    "a Topaz signature": rb'\d+\r?\n\d+\r?\n(\d+ \d+\r?\n){2}|"?(3\d)+0[Dd]0[Aa](3\d)+0[Dd]0[Aa]',
    # "RlP" is the start of the binary form in base64.
    "a Wacom signature (FSS)": rb'FS[\xc0-\xff][^\n]*?[\0-\x08]|"?RlP[\w+/]{20}',
    "Wacom ink (UIM)": rb"RIFF....UINK",
    "a HEIC or AVIF photo": rb"....ftyp(hei|mif1|avif)",
    "a JPEG 2000 image": rb"....jP  \r\n|\xff\x4f\xff\x51",
    "a PNM image": rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
    "a workbook, a Word file or a ZIP archive": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
}


def refusal(name: str) -> InkError:
    return InkError(
        f"this is {name}, which is not read: export the pen data as CSV or ISO 19794-7, "
        "or the picture as PNG"
    )


def refuse_if_known(content: bytes) -> None:
    for name, pattern in _FORMATS.items():
        if re.match(pattern, content[:HEAD_BYTES], re.DOTALL):
            raise refusal(name)
