"""One person's references, and the verdict on a query."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from math import isclose
from typing import TYPE_CHECKING, cast, get_args

from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.kinds import Ink, Kind
from kiosk.ink.scan import Scan
from kiosk.ink.signature import Signature, varies
from kiosk.matching.verdict import Strictness, Verdict

if TYPE_CHECKING:
    from kiosk.matching.pen.calibration import Calibration
    from kiosk.matching.pen.model import PenModel
    from kiosk.matching.scans.model import ScanModel

MAX_REFERENCES = 30
MAX_LEARNED = 5
MIN_POINTS = 8
WEIGHTS = {"log_gabor": 0.35, "euler": 0.20, "ddm": 0.45}
_STRICTNESSES = get_args(Strictness)


class Template:
    """References of one kind of ink. Immutable.

    `weights` and `calibration` are for pen data. The thresholds follow the weights.
    """

    def __init__(
        self,
        references: Iterable[Ink],
        learned: Iterable[Ink] = (),
        strictness: Strictness = "balanced",
        weights: Mapping[str, float] | None = None,
        calibration: "Calibration | None" = None,
    ) -> None:
        self.references, self.learned = tuple(references), tuple(learned)
        self.strictness, self.weights = strictness, dict(WEIGHTS if weights is None else weights)
        self._calibration = calibration
        _check_options(strictness, self.weights)
        _check_inks(self.references, self.learned)
        self.kind: Kind = self.references[0].kind

    def prepare(self) -> None:
        """Build the model now, so that the first verdict does not wait for it."""
        _ = self.model

    def verify(self, ink: Ink) -> Verdict:
        """Pen ink may also be set against paper references. It is then never accepted."""
        self.check(ink)
        if isinstance(ink, Signature):
            return self.model.verify(ink)
        return cast("ScanModel", self.model).verify(ink)

    def learn(self, ink: Ink, *, confirmed: bool = False) -> "Template":
        """A new template that also knows this signature, or `self` if it is not safe to learn.

        `confirmed` says that staff have checked the signer's identity. A refused signature is then
        learnt too, unless it is a copy or an unrelated shape. The enrolled references always stay,
        and the oldest learnt one makes room.
        """
        self.check(ink)
        if self.kind == "paper" or not isinstance(ink, Signature):
            return self
        if not cast("PenModel", self.model).may_learn(ink, confirmed):
            return self
        learned = (*self.learned, ink)[-MAX_LEARNED:]
        return Template(self.references, learned, self.strictness, self.weights, self._calibration)

    def odd_one_out(self) -> int | None:
        """The index of a reference that disagrees with the others. Verdicts leave it out."""
        return self.model.odd_one_out()

    def check(self, ink: Ink) -> None:
        """Raise InkError if this ink cannot be compared with these references."""
        if (self.kind, ink.kind) == ("pen", "paper"):
            raise InkError(f"the references are {self.kind} ink, but this is {ink.kind} ink")
        check_query(ink)

    @cached_property
    def model(self) -> "PenModel | ScanModel":
        """Built once, for the verdicts and for the pictures that explain them."""
        # Each kind's libraries take a while to import, so only one is loaded.
        if self.kind == "paper":
            from kiosk.matching.scans.model import ScanModel

            return ScanModel(
                cast(tuple[Scan, ...], self.references + self.learned), self.strictness
            )
        from kiosk.matching.pen.calibration import shipped
        from kiosk.matching.pen.model import PenModel

        calibration = self._calibration or shipped()
        references, learned = cast(list[tuple[Signature, ...]], [self.references, self.learned])
        return PenModel(references, learned, self.strictness, self.weights, calibration)


def check_query(ink: Ink) -> None:
    """Raise TooLittleInk if there is not enough to judge."""
    if not isinstance(ink, Signature):
        from kiosk.matching.scans.model import check_scan

        check_scan(ink)
        return
    x = ink.x[ink.down]
    if len(x) < MIN_POINTS or not (varies(x) or varies(ink.y[ink.down])):
        raise TooLittleInk("too little ink to be a signature")


def check_reference(ink: Ink) -> None:
    """Raise TooLittleInk if the ink is too simple to protect anyone."""
    check_query(ink)
    if isinstance(ink, Signature):
        from kiosk.matching.pen import model, quality

        model.warm_up()
        if quality.too_simple(ink):
            raise TooLittleInk("too simple to protect anyone: little more than a line or a tick")


def warm_up() -> None:
    """Load or compile every pen kernel."""
    from kiosk.matching.pen import model
    from kiosk.matching.replay import pen

    model.warm_up()
    pen.warm_up()


def _check_options(strictness: Strictness, weights: Mapping[str, float]) -> None:
    if strictness not in _STRICTNESSES:
        raise ValueError(f"strictness must be strict, balanced or lenient, not {strictness!r}")
    shares = weights.values()
    if (
        weights.keys() != WEIGHTS.keys()
        or min(shares) < 0
        or not isclose(sum(shares), 1, abs_tol=1e-3)
    ):
        raise ValueError(f"weights must be shares for {', '.join(WEIGHTS)} that add up to 1")


def _check_inks(references: tuple[Ink, ...], learned: tuple[Ink, ...]) -> None:
    if not 1 <= len(references) <= MAX_REFERENCES:
        raise InkError(f"give 1 to {MAX_REFERENCES} references, not {len(references)}")
    if len(learned) > MAX_REFERENCES:
        raise InkError(f"{len(learned)} learnt references is past the limit of {MAX_REFERENCES}")
    for ink in references + learned:
        if ink.kind != references[0].kind:
            raise InkError("the references mix pen data and scans")
        check_query(ink)
