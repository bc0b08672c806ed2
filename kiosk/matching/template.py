"""One person's references, and the verdict on a query."""

from collections.abc import Iterable, Mapping

import numpy as np

from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.kinds import Ink, Kind
from kiosk.ink.signature import Signature
from kiosk.matching.verdict import Strictness, Verdict

MIN_REFERENCES = 2
MAX_REFERENCES = 30
MAX_LEARNED = 5
WEIGHTS = {"log_gabor": 0.35, "euler": 0.20, "ddm": 0.45}


class Template:
    """References of one kind of ink. Immutable."""

    def __init__(
        self,
        references: Iterable[Ink],
        learned: Iterable[Ink] = (),
        strictness: Strictness = "balanced",
        weights: Mapping[str, float] | None = None,
    ) -> None:
        self.references, self.learned = tuple(references), tuple(learned)
        self.strictness, self.weights = strictness, dict(weights or WEIGHTS)
        if not MIN_REFERENCES <= len(self.references) <= MAX_REFERENCES:
            raise InkError(f"give {MIN_REFERENCES} to {MAX_REFERENCES} references")
        self.kind: Kind = self.references[0].kind
        inks = self.references + self.learned
        if any(ink.kind != self.kind for ink in inks):
            raise InkError("the references mix pen data and scans")
        if self.kind == "pen":
            from kiosk.matching.pen.model import PenModel

            self._model = PenModel(inks, strictness, self.weights)
        else:
            from kiosk.matching.scans.model import ScanModel

            self._model = ScanModel(inks, strictness)

    def verify(self, ink: Ink) -> Verdict:
        if ink.kind != self.kind:
            raise InkError(f"the references are {self.kind} ink, but this is {ink.kind} ink")
        check_query(ink)
        return self._model.verify(ink)

    def learn(self, ink: Ink) -> "Template":
        verdict = self.verify(ink)
        if self.kind == "paper" or verdict.score < verdict.threshold + 1:
            return self
        learned = (*self.learned, ink)[-MAX_LEARNED:]
        return Template(self.references, learned, self.strictness, self.weights)

    def odd_one_out(self) -> int | None:
        return self._model.odd_one_out()


def check_query(ink: Ink) -> None:
    """Raise TooLittleInk if there is not enough to judge."""
    if not isinstance(ink, Signature):
        from kiosk.matching.scans.model import check_scan

        check_scan(ink)
    elif ink.down.sum() < 8 or np.ptp(ink.x[ink.down]) + np.ptp(ink.y[ink.down]) == 0:
        raise TooLittleInk("too little ink to be a signature")


def check_reference(ink: Ink) -> None:
    """Raise TooLittleInk if the ink is too simple to protect anyone."""
    check_query(ink)
    if isinstance(ink, Signature):
        x, y = ink.x[ink.down], ink.y[ink.down]
        if np.hypot(np.diff(x), np.diff(y)).sum() < 1.5 * np.hypot(np.ptp(x), np.ptp(y)):
            raise TooLittleInk("too simple to protect anyone: little more than a line or a tick")


def warm_up() -> None:
    """Load or compile every pen kernel."""
    t = np.linspace(0, 1, 100)
    loops = Signature(t=t, x=t + np.cos(20 * t), y=np.sin(20 * t), down=np.ones(100))
    Template([loops] * 3).verify(loops)
