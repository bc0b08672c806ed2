"""What judging a person's signature needs, made ready in advance and kept for their next try."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from kiosk.counter.storage import person_repository, read_ahead
from kiosk.counter.storage.encoding import decode_ink
from kiosk.counter.storage.records import Reference
from kiosk.counter.verification.judging import build_template
from kiosk.ink.kinds import Ink, Kind
from kiosk.matching.replay import ReplayDigests
from kiosk.matching.template import Template
from kiosk.settings import MatchingSettings
from templates_store.keys import Keys
from templates_store.store import Wanted
from templates_store.transaction import Transaction

MAX_RECENT_BYTES = 96 * 2**20
# About how much memory a prepared reference takes, and a digest for each of its stored bytes.
_REFERENCE_BYTES: dict[Kind, int] = {"pen": 2**17, "paper": 2**21}
_DIGEST_GROWTH = 2

Basis = tuple[Sequence[Reference], Sequence[bytes], MatchingSettings]


class History:
    """One person's replay digests. After the first time, only new ones are read from the store."""

    def __init__(self) -> None:
        self.digests = ReplayDigests()
        self._handle: str | None = None
        self._keys: Keys | None = None
        self._read_to = 0

    @property
    def needed_to_reserve(self) -> list[Wanted]:
        """With these read ahead, a known ID takes no more round trips than an unknown one."""
        if self._handle is None:
            return []
        checks = read_ahead.reasons_to_refuse(self._handle, digests_after=self._read_to)
        return checks + read_ahead.references(self._handle)

    def catch_up(self, transaction: Transaction, handle: str) -> ReplayDigests:
        # A restore or a merge renumbers the trail. Both give the store a new Keys object.
        length = transaction.trail.committed_length()
        if handle != self._handle or transaction.keys is not self._keys or length < self._read_to:
            self.digests, self._read_to = ReplayDigests(), 0
        self.digests.add(person_repository.replay_digests(transaction, handle, after=self._read_to))
        self._handle, self._keys, self._read_to = handle, transaction.keys, length
        return self.digests


@dataclass(frozen=True)
class Prepared:
    """A template and a history. Every try checks both against the store before it uses them."""

    basis: Basis
    inks: Sequence[tuple[Reference, Ink]]
    template: Template
    history: History

    @classmethod
    def of(cls, basis: Basis, history: History) -> "Prepared":
        references, stored_inks, matching = basis
        inks = list(zip(references, map(decode_ink, stored_inks), strict=True))
        template = build_template(inks, matching)
        template.prepare()
        return cls(basis, inks, template, history)

    def updated(self, basis: Basis) -> "Prepared":
        return self if basis == self.basis else Prepared.of(basis, self.history)

    @property
    def size(self) -> int:
        references = len(self.inks) * _REFERENCE_BYTES[self.template.kind]
        return references + self.history.digests.stored_bytes * _DIGEST_GROWTH


class RecentPeople:
    """The people who were verified last, as many as fit in MAX_RECENT_BYTES, and at least one."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Prepared, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, name: Hashable) -> Prepared | None:
        with self._lock:
            return self._kept[name][0] if name in self._kept else None

    def put(self, name: Hashable, prepared: Prepared) -> None:
        with self._lock:
            if name in self._kept:
                self._size -= self._kept.pop(name)[1]
            self._kept[name] = prepared, (size := prepared.size)
            self._size += size
            while self._size > MAX_RECENT_BYTES and len(self._kept) > 1:
                self._size -= self._kept.popitem(last=False)[1][1]
