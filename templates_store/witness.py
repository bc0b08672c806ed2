"""What is kept outside the database, so that rolling the database back does not undo it."""

import hmac
import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from templates_store.keys import Keys

_HEAD = struct.Struct(">8sQ32s")


class Head(NamedTuple):
    """The newest audit entry that this machine wrote."""

    number: int
    proof: bytes

    @classmethod
    def of(cls, keys: Keys, number: int, mac: bytes) -> "Head":
        # Keyed, so that a head for a shorter trail cannot be made from the database alone.
        return cls(number, hmac.digest(keys.chain, b"head" + mac, "sha256"))


class Witness:
    def __init__(self, folder: Path) -> None:
        self.head_file = folder / "audit.head"
        self._erasures_file = folder / "erased.txt"

    def head(self, keys: Keys) -> Head | None:
        try:
            store_id, number, proof = _HEAD.unpack(self.head_file.read_bytes())
        except (FileNotFoundError, struct.error):
            return None
        return Head(number, proof) if store_id == keys.store_id and number < 2**63 else None

    def save_head(self, keys: Keys, head: Head) -> None:
        # In place and within one sector, so it is whole. One that lags raises no false alarm.
        with open(self.head_file, "r+b", opener=_private) as file:
            file.write(_HEAD.pack(keys.store_id, *head))
            file.truncate()

    def erasures(self) -> set[str]:
        if not self._erasures_file.exists():
            return set()
        return set(self._erasures_file.read_text("ascii", "replace").split())

    def save_erasures(self, handles: Iterable[str]) -> None:
        with open(self._erasures_file, "a", encoding="ascii", opener=_private) as file:
            file.writelines(f"\n{handle}" for handle in handles)
            file.flush()
            os.fsync(file.fileno())


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)
