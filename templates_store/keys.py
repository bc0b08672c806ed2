"""The keys under the master key: the store's root secret, and one key for each owner."""

import hmac
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from templates_store.errors import Damaged, WrongKey
from templates_store.sealing import KEY_BYTES, SEALED_KEY_BYTES, seal, unseal

# Erasing overwrites a key in place, because SQLite may leave copies of rows that it moves.
ERASED = bytes(SEALED_KEY_BYTES)
_ROOT = "root"
_TIME_BYTES = 8


@dataclass(frozen=True, repr=False)
class Keys:
    """A store's root secret never changes; rotation wraps it under another master key."""

    master: bytes
    root: bytes
    restored_at: int = 0  # when a restore last replaced the audit trail, in milliseconds
    merged_roots: tuple[bytes, ...] = ()  # the root secrets of stores merged into this one

    @classmethod
    def unlock(cls, sealed_root: bytes, masters: Sequence[bytes]) -> "Keys":
        for master in reversed(masters):
            with suppress(Damaged):
                content = unseal(master, sealed_root, _ROOT)
                end = KEY_BYTES + _TIME_BYTES
                merged = (content[at:][:KEY_BYTES] for at in range(end, len(content), KEY_BYTES))
                restored_at = int.from_bytes(content[KEY_BYTES:end])
                return cls(master, content[:KEY_BYTES], restored_at, tuple(merged))
        raise WrongKey(
            "the key does not open this store: it is another store's, or was rotated since. "
            "Use the newest copy of the key"
        )

    def sealed_root(self) -> bytes:
        parts = self.root, self.restored_at.to_bytes(_TIME_BYTES), *self.merged_roots
        return seal(self.master, b"".join(parts), _ROOT)

    def including(self, other: "Keys") -> "Keys":
        """These keys, with the roots that the other store's records and receipts depend on."""
        roots = dict.fromkeys((self.root, *self.merged_roots, other.root, *other.merged_roots))
        return replace(self, merged_roots=tuple(roots)[1:])

    @cached_property
    def common(self) -> bytes:
        """Seals the audit trail, and records that have no owner."""
        return self.derive("common")

    @cached_property
    def chain(self) -> bytes:
        return self.derive("chain")

    @cached_property
    def store_id(self) -> bytes:
        return self.derive("id")[:8]

    def derive(self, purpose: str) -> bytes:
        return hmac.digest(self.root, purpose.encode(), "sha256")

    def derive_all(self, purpose: str) -> list[bytes]:
        """This store's key for a purpose, followed by that of each merged store."""
        roots = self.root, *self.merged_roots
        return [hmac.digest(root, purpose.encode(), "sha256") for root in roots]

    def blind(self, kind: str, name: str) -> str:
        """A keyed hash of a record's name, so that the database can index it but not read it."""
        return _blind(self._blinding[0], kind, name)

    def blind_all(self, kind: str, name: str) -> list[str]:
        """Every hash that a record may be under: a merged record keeps its first store's hash."""
        return [_blind(key, kind, name) for key in self._blinding]

    def wrap(self, owner: str, key: bytes) -> bytes:
        return seal(self.master, key, f"owner {owner}")

    def unwrap(self, owner: str, wrapped: bytes) -> bytes:
        return unseal(self.master, wrapped, f"owner {owner}")

    def rewrap(self, owner: str, wrapped: bytes, *, old: "Keys") -> bytes:
        return ERASED if wrapped == ERASED else self.wrap(owner, old.unwrap(owner, wrapped))

    @cached_property
    def _blinding(self) -> list[HMAC]:
        return [HMAC(key, SHA256()) for key in self.derive_all("blinding")]


def _blind(keyed: HMAC, kind: str, name: str) -> str:
    mac = keyed.copy()
    mac.update(f"{kind}\0{name}".encode())
    return mac.finalize()[:16].hex()
