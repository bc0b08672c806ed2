"""A file's way through the three steps of a try."""

from contextlib import suppress
from typing import TYPE_CHECKING

from kiosk.counter.errors import CounterError, NewerRecord, NotFound
from kiosk.counter.storage import person_repository, read_ahead
from kiosk.counter.storage.records import FILE, MAIN_STYLE, TryRecord
from kiosk.counter.texts import folded
from kiosk.counter.verification import styles
from kiosk.counter.verification.preparing import RecentPeople
from kiosk.counter.verification.reservation import Reservation, Submission
from kiosk.ink.errors import InkError
from kiosk.ink.kinds import Ink
from kiosk.matching.template import check_query
from templates_store.errors import Damaged
from templates_store.store import Store, Wanted
from templates_store.transaction import Transaction

if TYPE_CHECKING:
    from kiosk.counter.verification.tries import Tries


class FileTry:
    """Making one prepares for the try, and stores nothing."""

    def __init__(
        self,
        tries: "Tries",
        store: Store,
        recent: RecentPeople,
        person_id: str,
        ink: Ink,
        by: str,
        style: str | None,
    ) -> None:
        check_query(ink)
        self._tries, self._store, self._recent = tries, store, recent
        self._person_id, self._by, self._style = person_id, by, style
        self._name = person_id, styles.named(style), ink.kind
        self._prepared = recent.get(self._name) or tries.prepare(*self._name)
        self._submission = Submission.of(ink, FILE)
        self._reservation: Reservation | None = None

    def finish(self, following: "FileTry | None" = None) -> TryRecord:
        """The transaction that settles this try also reserves `following`, which saves a commit."""
        if (reservation := self._reservation) is None:
            with self._store.write(self._needed_to_reserve) as transaction:
                reservation = self._reserve(transaction)
        if reservation.person is None:
            raise NotFound(f"ID {self._person_id} is not enrolled")
        if not reservation.needs_judging:
            return reservation.record
        prepared = self._prepared
        if reservation.references:
            self._recent.put(self._name, prepared := prepared.updated(reservation.basis))
        judgement = self._tries.examine(reservation, prepared)
        needed = reservation.needed_to_settle(judgement)
        # One person's tries stay apart, so that an accept clears only the failures before it.
        if following and folded(following._person_id) != folded(self._person_id):
            # These errors roll both back, and each try then gets a transaction of its own.
            with suppress(InkError, CounterError, Damaged, NewerRecord):
                with self._store.write(needed + following._needed_to_reserve) as transaction:
                    next_reservation = following._reserve(transaction)
                    record = self._tries.settle(transaction, reservation, judgement)
                following._reservation = next_reservation
                return record
        with self._store.write(needed) as transaction:
            return self._tries.settle(transaction, reservation, judgement)

    @property
    def _needed_to_reserve(self) -> list[Wanted]:
        return read_ahead.person(self._person_id) + self._prepared.history.needed_to_reserve

    def _reserve(self, transaction: Transaction) -> Reservation:
        person = person_repository.find(transaction, self._person_id)
        style = styles.require(person, self._style) if person else MAIN_STYLE
        kind = self._submission.ink.kind
        if person and not person.to_judge(kind, style) and not person.staff_check_only:
            raise InkError(f"ID {person.id} has no {kind} references to compare this with")
        return self._tries.reserve(
            transaction, self._person_id, self._submission, self._by, style, self._prepared
        )
