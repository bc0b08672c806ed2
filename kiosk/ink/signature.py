"""A signature as the pen reported it."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kiosk.ink.errors import InkError, TooLittleInk

MAX_POINTS = 200_000
MAX_SECONDS = 600.0
MAX_COORDINATE = 1e9
# No digitizer is this slow, so stamps that are further apart are not in seconds.
MAX_SAMPLE_INTERVAL = 0.5

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Signature:
    """Raw samples in read-only arrays of one length.

    Units are seconds, millimetres (any one unit if the source gives no scale) with y downwards,
    pressure from 0 to 1, and tilt in degrees. Rows with `down` false are hover or mark a lift.
    A channel that the device lacks is None.
    """

    kind: ClassVar[Literal["pen"]] = "pen"

    t: Floats
    x: Floats
    y: Floats
    down: NDArray[np.bool_]
    pressure: Floats | None
    tilt_x: Floats | None
    tilt_y: Floats | None

    def __init__(
        self,
        *,
        t: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        down: ArrayLike,
        pressure: ArrayLike | None = None,
        tilt_x: ArrayLike | None = None,
        tilt_y: ArrayLike | None = None,
    ) -> None:
        times = _channel("t", t)
        size = len(times)
        channels = {
            "t": times,
            "x": _bounded("x", x, size, -MAX_COORDINATE, MAX_COORDINATE),
            "y": _bounded("y", y, size, -MAX_COORDINATE, MAX_COORDINATE),
            "down": _switch(down, size),
            "pressure": None if pressure is None else _bounded("pressure", pressure, size, 0, 1),
            "tilt_x": None if tilt_x is None else _bounded("tilt_x", tilt_x, size, -90, 90),
            "tilt_y": None if tilt_y is None else _bounded("tilt_y", tilt_y, size, -90, 90),
        }
        for name, values in channels.items():
            if values is not None:
                values.flags.writeable = False
            object.__setattr__(self, name, values)
        if not self.down.any():
            raise TooLittleInk("there is no ink: the pen never touched the pad")
        _check_clock(self.t, self.down)

    def __len__(self) -> int:
        return len(self.t)

    def __repr__(self) -> str:
        # Never the samples: a repr ends up in logs.
        return f"<Signature: {len(self)} points, {len(self.strokes)} strokes>"

    @property
    def has_pressure(self) -> bool:
        """Pressure that never changes does not count: a mouse or a web page reports a constant."""
        return self.pressure is not None and varies(self.pressure[self.down])

    @property
    def channels(self) -> dict[str, NDArray[np.float64 | np.bool_]]:
        """The channels that are present, by name: `Signature(**channels)` is a copy."""
        return {name: values for name, values in vars(self).items() if values is not None}

    @property
    def strokes(self) -> list[slice]:
        """Each unbroken run of pen-down rows."""
        return runs_of(self.down)

    @property
    def duration(self) -> float:
        """Seconds from the first touch to the last."""
        return float(np.ptp(self.t[self.down]))


def varies(values: Floats) -> bool:
    return bool(values[0] != values[len(values) // 2] or np.count_nonzero(values != values[0]))


def runs_of(flags: NDArray[np.bool_]) -> list[slice]:
    """Each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _channel(name: str, values: ArrayLike, size: int | None = None) -> Floats:
    try:
        channel = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InkError(f"{name} must hold numbers") from None
    if channel.ndim != 1:
        raise InkError(f"{name} must be a flat list of numbers")
    if len(channel) > MAX_POINTS:
        raise InkError(f"{len(channel):,} points is past the limit of {MAX_POINTS:,}")
    if size is not None and len(channel) != size:
        raise InkError(f"{name} has {len(channel)} values but t has {size}")
    finite = np.isfinite(channel)
    if not finite.all():
        raise InkError(f"{name} is NaN or infinite at point {np.argmin(finite) + 1}")
    return channel


def _bounded(name: str, values: ArrayLike, size: int, low: float, high: float) -> Floats:
    channel = _channel(name, values, size)
    outside = (channel < low) | (channel > high)
    if outside.any():
        point = int(np.argmax(outside))
        raise InkError(
            f"{name} is {channel[point]:g} at point {point + 1}, but must lie between "
            f"{low:g} and {high:g}: is it in the wrong unit?"
        )
    return channel


def _switch(values: ArrayLike, size: int) -> NDArray[np.bool_]:
    channel = _channel("down", values, size)
    down: NDArray[np.bool_] = channel != 0
    if (channel[down] != 1).any():
        raise InkError("down must be 0 or 1")
    return down


def _check_clock(t: Floats, down: NDArray[np.bool_]) -> None:
    with np.errstate(over="ignore"):
        steps = np.diff(t)[down[1:] & down[:-1]]
        span = float(np.ptp(t))
    forwards = steps[steps > 0]
    if len(forwards) > 2 and (interval := float(np.median(forwards))) > MAX_SAMPLE_INTERVAL:
        raise InkError(f"t must be in seconds, but points are {interval:g} apart: milliseconds?")
    if span > MAX_SECONDS:
        raise InkError(f"t spans {span:g} seconds, past the limit of {MAX_SECONDS:g}")
    if len(steps) > 2 and steps.sum() <= 0:
        raise InkError("t does not advance while the pen is down")
