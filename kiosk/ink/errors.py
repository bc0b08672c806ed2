"""Why ink cannot be used."""


class InkError(ValueError):
    """A bad file, the wrong kind of ink, or too little of it. The message names the cause."""


class TooLittleInk(InkError):
    """Sound data, but not enough of a signature to judge."""
