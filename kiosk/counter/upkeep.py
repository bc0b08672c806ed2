"""Looking after the store: its key, its backups and its checks."""

import time
from collections.abc import Iterator
from pathlib import Path

from kiosk.counter import dossier
from kiosk.counter.desk import Desk, audit_note, counter_name
from kiosk.counter.errors import CounterError
from kiosk.counter.shelves import LASTING, RecordKind
from kiosk.counter.texts import MAX_ID, checked
from kiosk.settings import Settings
from templates_store import opening, restoring
from templates_store.backup import back_up
from templates_store.checking import store_faults
from templates_store.errors import Damaged
from templates_store.key_file import keys_at_hand, write_keys
from templates_store.place import Membership, Place
from templates_store.rotation import rotate_key


class Upkeep:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.key_file = desk.store.place.key_file

    def key_is_saved(self) -> bool:
        """False again after a rotation, until the new key has been saved."""
        with self._desk.store.read() as transaction:
            return transaction.get(RecordKind.KEY_SAVED, transaction.keys.master.hex()) is not None

    def save_key(self, target: Path, *, by: str) -> Path:
        """To a file or into a folder. An earlier copy there keeps its keys and gains the new."""
        target = target / self.key_file.name if target.is_dir() else target
        if target.resolve() == self.key_file.resolve():
            raise CounterError(f"{target} is the key itself: save the copy on another disk")
        with self._desk.store.write() as transaction:
            write_keys(target, keys_at_hand(target, self.key_file))
            transaction.put(RecordKind.KEY_SAVED, transaction.keys.master.hex(), b"")
            self._desk.log(transaction, "save-key", None, by)
        return target

    def rotate_key(self, *, by: str) -> None:
        rotate_key(self._desk.store, audit_note(by, self._desk.name))

    def back_up(self, target: Path, *, by: str) -> Path:
        if target.is_dir():
            target /= time.strftime("kiosk-%Y%m%d-%H%M%S.backup", time.gmtime())
        back_up(self._desk.store, target, audit_note(by, self._desk.name))
        return target

    def faults(self) -> Iterator[str]:
        """Nothing, for a sound store."""
        sealed_faults = list(store_faults(self._desk.store))
        yield from sealed_faults
        if sealed_faults:
            return
        with self._desk.store.read() as transaction:
            for person in dossier.PEOPLE.scan(transaction):
                try:
                    dossier.stored_inks(transaction, person, person.references)
                except Damaged as error:
                    yield str(error)


def restore(
    place: Place, settings: Settings, backup: Path, *, key_copy: Path | None, replace: bool, by: str
) -> restoring.Restored:
    """Needs no open store: there may be none, or a damaged one."""
    note = audit_note(by, counter_name(place, settings))
    return restoring.restore(
        place, backup, key_copy=key_copy, replace=replace, lasting=LASTING, note=note
    )


def join(place: Place, url: str, name: str, *, key_copy: Path | None, by: str) -> None:
    name = checked(name, "counter's name", MAX_ID)
    opening.join(place, Membership(url, name), key_copy, audit_note(by, name))
