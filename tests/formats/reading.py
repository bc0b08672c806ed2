"""Shorthand for the tests of every reader."""

import pytest

from kiosk.formats.reading import read_bytes
from kiosk.ink.errors import InkError


def read_text(text, name="sample.txt"):
    return read_bytes(text if isinstance(text, bytes) else text.encode(), name)


def refusal(text, name="sample.txt"):
    """The message, checked to be one line that starts with the file's name."""
    with pytest.raises(InkError) as refused:
        read_text(text, name)
    message = str(refused.value)
    assert message.startswith(f"{name}: ")
    assert "\n" not in message
    return message


def samples(signature):
    return {name: values.tolist() for name, values in signature.channels.items()}


def stroke_lengths(signature):
    return [stroke.stop - stroke.start for stroke in signature.strokes]
