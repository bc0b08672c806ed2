"""The keys under the master key: the store's own, and one for each owner."""

import hmac
from collections.abc import Sequence
from contextlib import suppress

from templates_store.errors import Damaged, WrongKey
from templates_store.sealing import SEALED_KEY_BYTES, seal, unseal

# Erasing overwrites a key in place, because SQLite may leave copies of rows that it moves.
ERASED = bytes(SEALED_KEY_BYTES)
_ROOT = "root"


class Keys:
    """A store's root secret never changes; rotation wraps it under another master key."""

    def __init__(self, master: bytes, root: bytes) -> None:
        self.master = master
        self.root = root
        self.common = self.derive("common")
        self.chain = self.derive("chain")
        self.store_id = self.derive("id")[:8]
        self._blinding = self.derive("blinding")

    @classmethod
    def unlock(cls, sealed_root: bytes, masters: Sequence[bytes]) -> "Keys":
        for master in reversed(masters):
            with suppress(Damaged):
                return cls(master, unseal(master, sealed_root, _ROOT))
        raise WrongKey(
            "the key does not open this store: it is another store's, or was rotated since. "
            "Use the newest copy of the key"
        )

    def sealed_root(self) -> bytes:
        return seal(self.master, self.root, _ROOT)

    def derive(self, purpose: str) -> bytes:
        return hmac.digest(self.root, purpose.encode(), "sha256")

    def blind(self, kind: str, name: str) -> str:
        """Stands for a name in an index, without giving it away."""
        return hmac.digest(self._blinding, f"{kind}\0{name}".encode(), "sha256")[:16].hex()

    def wrap(self, owner: str, key: bytes) -> bytes:
        return seal(self.master, key, f"owner {owner}")

    def unwrap(self, owner: str, wrapped: bytes) -> bytes:
        return unseal(self.master, wrapped, f"owner {owner}")

    def rewrap(self, owner: str, wrapped: bytes, *, old: "Keys") -> bytes:
        return ERASED if wrapped == ERASED else self.wrap(owner, old.unwrap(owner, wrapped))
