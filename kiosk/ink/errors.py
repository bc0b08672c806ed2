"""Why ink cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager


class InkError(ValueError):
    """A bad file, the wrong kind of ink, or too little of it. The message names the cause."""


class TooLittleInk(InkError):
    """Sound data, but not enough of a signature to judge."""


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Start the message of any InkError with the file that the ink came from."""
    try:
        yield
    except InkError as error:
        raise type(error)(f"{file}: {error}") from None
