"""What can go wrong with a store. No message holds stored data or a password."""


class StoreError(Exception):
    """The store cannot be used as asked. The message names the cause."""


class Unavailable(StoreError):
    """The database is locked, full or out of reach. Trying later may help."""


class Damaged(StoreError):
    """Stored bytes are not what was written."""


class WrongKey(StoreError):
    """The master key is missing, or is not this store's."""
