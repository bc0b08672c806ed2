"""What passes from one step of a try to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from kiosk.counter.storage import read_ahead
from kiosk.counter.storage.encoding import encode_ink
from kiosk.counter.storage.records import Lock, Origin, Outcome, PersonRecord, Reference, TryRecord
from kiosk.counter.verification.judging import Judgement
from kiosk.counter.verification.preparing import Basis
from kiosk.ink.kinds import Ink
from kiosk.matching.replay import ReplayDigests
from kiosk.settings import MatchingSettings
from templates_store.store import Wanted


@dataclass(frozen=True)
class Submission:
    """Ink that is to be tried. Make it before taking the write lock, as encoding takes a while."""

    ink: Ink
    encoded: bytes
    origin: Origin

    @classmethod
    def of(cls, ink: Ink, origin: Origin) -> "Submission":
        return cls(ink, encode_ink(ink), origin)


@dataclass(frozen=True)
class Reservation:
    """A try that is stored but not yet judged, with all that judging it needs."""

    person_id: str
    person: PersonRecord | None
    ink: Ink
    record: TryRecord
    number: int  # The number of the try's audit entry.
    lock_before: Lock
    matching: MatchingSettings
    references: Sequence[Reference]
    stored_inks: Sequence[bytes]
    digests: ReplayDigests
    pad_lacks_pressure: bool
    locks: bool = False  # Unless it is accepted, this is the failure that locks the ID.

    @property
    def basis(self) -> Basis:
        return self.references, self.stored_inks, self.matching

    @property
    def needs_judging(self) -> bool:
        return self.record.outcome == Outcome.INTERRUPTED

    def needed_to_settle(self, judgement: Judgement) -> list[Wanted]:
        needed = [*read_ahead.person(self.person_id), *read_ahead.attempt(self.record.id)]
        if self.person:
            needed += read_ahead.reasons_to_refuse(self.person.handle, digests_after=self.number)
            needed += read_ahead.replay_digest(self.person.handle, judgement.replay_digest)
        return needed

    @property
    def is_for_staff(self) -> bool:
        """Signing again could not succeed, so staff take over and the try is not a failure."""
        return self.pad_lacks_pressure or (self.record.against_card and self.record.origin.live)
