"""What staff see of enrolled people, and do for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kiosk.counter import directory, dossier, learning
from kiosk.counter.desk import Desk
from kiosk.counter.errors import Conflict, CounterError, NotFound
from kiosk.counter.export import export
from kiosk.counter.lockout import Lockout
from kiosk.counter.records import Person, Reference, Try
from kiosk.counter.shelves import RecordKind
from kiosk.counter.texts import MAX_NAME, checked
from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.matching.template import Template
from templates_store.errors import Unavailable
from templates_store.private_files import write_private
from templates_store.transaction import Transaction


@dataclass(frozen=True)
class Standing:
    person: Person
    failures: int
    locked_seconds: float

    @property
    def status(self) -> str:
        if self.person.staff_check_only:
            return "staff_check"
        return "locked" if self.locked_seconds else "ready"


@dataclass(frozen=True)
class Comparison:
    """A past try beside today's references. `template` is None if they cannot be matched."""

    query: Ink
    references: list[Ink]
    template: Template | None


class People:
    def __init__(self, desk: Desk, lockout: Lockout) -> None:
        self._desk = desk
        self._lockout = lockout

    def get(self, person_id: str) -> Standing:
        with self._desk.store.read() as transaction:
            return self._standing(transaction, dossier.require(transaction, person_id))

    def search(
        self, text: str = "", *, skip: int = 0, limit: int | None = None
    ) -> Iterator[Standing]:
        """By ID or by the start of any word, newest first. No text gives everybody."""
        text = checked(text, "search", MAX_NAME, optional=True)
        with self._desk.store.read() as transaction:
            stop = None if limit is None else skip + limit
            for person in islice(directory.search(transaction, text), skip, stop):
                yield self._standing(transaction, person)

    def any_enrolled_on_a_tablet(self) -> bool:
        with self._desk.store.read() as transaction:
            return transaction.holds(RecordKind.TABLET_USER)

    def references(self, person_id: str) -> list[tuple[Reference, Ink]]:
        with self._desk.store.read() as transaction:
            person = dossier.require(transaction, person_id)
            return dossier.with_ink(transaction, person, person.references)

    def tries(self, person_id: str, *, skip: int = 0, limit: int = 20) -> list[Try]:
        """Newest first."""
        with self._desk.store.read() as transaction:
            handle = dossier.require(transaction, person_id).handle
            return list(islice(dossier.TRIES.scan(transaction, owner=handle), skip, skip + limit))

    def comparison(self, person_id: str, try_id: str) -> Comparison:
        with self._desk.store.read() as transaction:
            person = dossier.require(transaction, person_id)
            query = dossier.try_ink(transaction, try_id)
            references = dossier.with_ink(transaction, person, person.of_kind(query.kind))
        try:
            template = self._desk.template(references)
        except InkError:  # "staff check only" may have too few references, or too simple ones
            template = None
        return Comparison(query, [ink for _, ink in references], template)

    def unlock(self, person_id: str, *, by: str) -> None:
        with self._desk.store.write() as transaction:
            person = dossier.require(transaction, person_id)
            self._lockout.clear(transaction, person.id)
            self._desk.log(transaction, "unlock", person.handle, by)

    def unlearn(self, person_id: str, *, by: str) -> int:
        """Go back to the enrolled references. Gives the number of learnt ones that went."""
        with self._desk.store.write() as transaction:
            person = dossier.require(transaction, person_id)
            learnt = [reference for reference in person.references if reference.learnt]
            learning.forget(transaction, person, learnt)
            self._desk.log(transaction, "unlearn", person.handle, by)
        return len(learnt)

    def export(self, person_id: str, target: Path, *, by: str) -> None:
        """All that is held on a person, as a new ZIP file: owner-only, but not encrypted."""
        if target.exists():
            raise Conflict(f"{target} already exists: an export never replaces a file")
        with self._desk.store.write() as transaction:
            handle = dossier.require(transaction, person_id).handle
            self._desk.log(transaction, "export", handle, by)
        with self._desk.store.read() as transaction:
            content = export(transaction, dossier.require(transaction, person_id))
        write_private(target, content)

    def erase(self, person_id: str, *, by: str) -> None:
        with self._desk.store.write() as transaction:
            if person := dossier.find(transaction, person_id):
                transaction.erase(person.handle)
                self._lockout.forget(transaction, person.id)
                self._desk.log(transaction, "erase", person.handle, by)
        try:
            self._desk.store.scrub()  # even for an unknown ID, to finish an earlier erasure
        except Unavailable as error:
            if person:
                raise CounterError(
                    f"ID {person.id} is erased, but the journal still holds their key ({error}): "
                    "erase the ID once more to clear it"
                ) from None
            raise
        if person is None:
            raise NotFound(f"ID {person_id} is not enrolled")

    def _standing(self, transaction: Transaction, person: Person) -> Standing:
        lock = self._lockout.get(transaction, person.id)
        return Standing(person, lock.failures, lock.seconds_left(transaction.now))
