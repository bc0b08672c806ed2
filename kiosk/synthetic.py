"""Invented signers for tests, demos and load. They say nothing about accuracy.

A signature is a plan of circular arcs from one target to the next. Each arc is travelled with a
lognormal speed and overlaps its neighbours in time: Plamondon's sigma-lognormal model.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from kiosk.ink.signature import Floats, Signature

RATE = 100
MOUSE_RATE = 60
MOUSE_PIXELS_PER_MM = 8

# Each move is (x, y, bend): a target in small-letter heights with y up, and the radians that the
# pen turns to the left on its way there. A bend of None travels through the air.
Moves = list[tuple[float, float, float | None]]
_BOWL: Moves = [(1.0, 1.0, -0.5), (0.3, -0.1, 2.6), (1.05, 1.05, 1.5)]
_TAIL: Moves = [(0.75, -2.0, -0.8), (1.1, 0.1, -2.0)]
_HUMP: Moves = [(1.2, 1.15, -1.0), (1.3, -0.1, -0.4)]
# fmt: off
_SMALL: list[Moves] = [
    [*_BOWL, (1.15, -0.1, 0.5)],                                                # a
    [*_BOWL[:2], (1.2, 2.5, 0.9), (1.15, -0.1, 0.5)],                           # d
    [(0.9, 1.15, 1.5), (0.6, -0.15, 2.4)],                                      # e
    [*_BOWL, *_TAIL],                                                           # g
    [(0.9, 2.7, 1.1), (0.5, -0.1, 1.0), *_HUMP],                                # h
    [(0.6, 1.1, 1.1), (0.7, -0.1, 0.5)],                                        # i
    [(1.0, 2.7, 1.1), (0.65, -0.15, 1.4)],                                      # l
    [(0.55, 1.15, -0.5), (0.6, -0.1, -0.6), *_HUMP],                            # n
    [(0.9, 1.0, -0.4), (0.6, -0.15, 2.8), (0.9, 1.0, 2.6), (1.4, 0.6, 1.4)],    # o
    [(0.5, 1.25, 0.7), (1.05, 0.9, 1.2), (1.1, -0.1, 0.9)],                     # r
    [(0.7, 1.25, 0.7), (0.75, -0.1, -1.8), (0.3, 0.15, -0.8), (1.1, 0.0, 0.7)], # s
    [(0.6, 1.1, 1.0), (0.75, -0.15, 1.0), (1.35, 1.1, 1.2), (1.45, -0.1, 0.5)], # u
    [(0.5, 1.1, 0.4), (0.6, -0.15, 1.0), (1.15, 1.1, 1.2), *_TAIL],             # y
]
_CAPITALS: list[Moves] = [
    [(0, -0.2, None), (1.5, 3.4, 0.4), (1.9, -0.3, 0.1), (0.4, 1.4, 1.0), (2.3, 0.7, -0.3)],
    [(0.5, 3, None), (0.3, -0.3, -0.1), (0.7, 3.3, -0.6), (0.8, 1.6, -3.6), (0.6, -0.1, -3.8),
     (2.0, 0.2, -0.8)],
    [(1.3, 2.0, None), (1.7, 3.3, 2.2), (0.9, -0.3, 2.7), (2.0, 0.4, 0.9)],
    [(0.8, 2.9, None), (0.5, -0.2, -0.2), (-0.1, 0.2, -1.5), (1.2, 3.3, 3.2), (-0.3, 2.2, 1.5),
     (2.2, 0.2, None)],
    [(1.8, 3.0, None), (0.9, 1.6, 3.6), (1.0, -0.3, 3.6), (2.0, 0.4, 0.7)],
    [(1.1, 0.2, None), (1.2, 3.5, -2.0), (0.8, -2.1, -0.7), (1.6, 0.3, -2.0)],
    [(0.4, 3.2, None), (0.2, -0.2, -0.1), (1.9, 3.1, None), (0.2, 1.3, -0.6), (1.8, -0.2, -0.6)],
    [(0.2, 1.7, None), (1.6, 3.4, 1.8), (0.3, -0.2, 0.6), (-0.3, 0.3, -2.4), (1.9, -0.2, 0.5)],
    [(0, -0.2, None), (0.9, 3.3, 0.3), (1.2, 0.3, 0.2), (2.2, 3.1, -0.3), (2.4, -0.2, 0.4)],
    [(0.6, 3, None), (0.3, -0.4, -0.1), (0.4, 3.2, -0.9), (0.5, 1.4, -4.0), (1.9, -0.2, -0.4)],
    [(0, -0.1, None), (1.8, 3.5, 0.8), (1.3, 1.7, 2.2), (0.9, -0.2, -2.4), (0.1, 0.8, -1.0),
     (2.0, 0.2, 0.4)],
    [(0, 3.0, None), (0.6, -0.3, 0.3), (1.3, 2.0, 0.5), (1.7, -0.3, 0.5), (2.4, 3.3, 0.9),
     (2.4, 0.1, None)],
]
# fmt: on


@dataclass(frozen=True)
class _Plan:
    """What the hand means to do. Each array has one value for each move."""

    steps: NDArray[np.complex128]  # millimetres, y up
    bends: Floats
    touching: NDArray[np.bool_]
    seconds: Floats
    force: Floats
    overlap: float
    tremor: float
    tilt: Floats


class Signer:
    """One invented person. The same seed and number always give the same signature."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._plan = _invent(default_rng([seed, 0]))

    def genuine(self, n: int) -> Signature:
        """The person's own signature, a little different every time."""
        random = default_rng([self.seed, 1, n])
        return _write(_vary(self._plan, random, 1.0), random)

    def forgery(self, n: int) -> Signature:
        """A copy by someone who has studied the shape, but has a slower hand of their own."""
        random = default_rng([self.seed, 2, n])
        seen = _vary(self._plan, random, 2.2)
        seconds, force = _habits(seen.steps, seen.touching, random)
        copy = replace(
            seen,
            seconds=seconds * self._plan.seconds.sum() / seconds.sum() * random.uniform(1.3, 2.1),
            force=force,
            overlap=random.uniform(0.36, 0.46),
            tremor=random.uniform(0.02, 0.04),
            tilt=random.normal((25, 15), 9),
        )
        return _write(copy, random)


def as_mouse(signature: Signature) -> Signature:
    """The same movement as a mouse reports it: whole pixels, 60 Hz, no pressure."""
    t = np.arange(signature.t[0], signature.t[-1], 1 / MOUSE_RATE)
    x, y = (
        np.round(np.interp(t, signature.t, axis) * MOUSE_PIXELS_PER_MM) / MOUSE_PIXELS_PER_MM
        for axis in (signature.x, signature.y)
    )
    return Signature(t=t, x=x, y=y, down=np.interp(t, signature.t, signature.down) > 0.5)


def _spell(random: Generator) -> Moves:
    """Two names, each a capital and some small letters, and perhaps a line under them."""
    moves: Moves = []
    left = 0.0
    for letters in (random.integers(0, 4), random.integers(3, 6)):
        capital = _CAPITALS[random.integers(len(_CAPITALS))]
        for glyph in [capital, *(_SMALL[i] for i in random.integers(len(_SMALL), size=letters))]:
            size = random.uniform(0.8, 1.3)
            moves += [(left + x * size, y * size, bend) for x, y, bend in glyph]
            left = moves[-1][0]
        moves.append((left + random.uniform(0.5, 1.2), random.uniform(0.3, 1.0), 0.9))
        left += 1.6
    if random.random() < 0.5:
        back = None if random.random() < 0.5 else -0.3
        moves += [(left * random.uniform(0, 0.4), -1.2, back), (left, random.uniform(-1, 0), -0.3)]
    return moves


def _invent(random: Generator) -> _Plan:
    moves = _spell(random)
    x, y = np.array([move[:2] for move in moves]).T + random.normal(0, 0.08, (2, len(moves)))
    x = x * random.uniform(0.9, 1.3) + y * random.uniform(-0.1, 0.6)
    size = min(random.uniform(3.0, 4.5), 70 / np.ptp(x))
    targets = (x + 1j * y) * size * np.exp(1j * random.normal(0.05, 0.06))
    steps = np.diff(targets, prepend=targets[0] - 2 + 1j)
    touching = np.array([bend is not None for *_, bend in moves])
    bends = np.array([bend or 0.3 for *_, bend in moves]) + random.normal(0, 0.15, len(moves))
    seconds, force = _habits(steps, touching, random)
    overlap, tilt = random.uniform(0.42, 0.55), random.normal((25, 15), 9)
    return _Plan(steps, bends, touching, seconds, force, overlap, tremor=0.01, tilt=tilt)


def _habits(
    steps: NDArray[np.complex128], touching: NDArray[np.bool_], random: Generator
) -> tuple[Floats, Floats]:
    """One hand's rhythm and pressure. Long moves take a little longer; downstrokes press harder."""
    rhythm = random.lognormal(0, 0.2, len(steps)) * np.where(touching, 1, 1.5)
    seconds = random.uniform(0.042, 0.06) * (1 + np.abs(steps)) ** 0.3 * rhythm
    accents = random.normal(0, 0.2, len(steps)) - random.uniform(0, 0.25) * np.sin(np.angle(steps))
    return seconds, random.uniform(0.35, 0.65) * np.exp(accents + _drift(random, len(steps), 0.15))


def _drift(random: Generator, count: int, spread: float) -> Floats:
    """Noise that changes slowly from the first move to the last."""
    return np.interp(np.linspace(0, 4, count), np.arange(5), random.normal(0, spread, 5))


def _vary(plan: _Plan, random: Generator, amount: float) -> _Plan:
    """The plan as it comes out on one occasion. An amount of 1 is a person's own variation."""
    count = len(plan.steps)

    def noise(each: float, slow: float) -> Floats:
        overall = random.normal(0, slow) + _drift(random, count, slow)
        return amount * (random.normal(0, each, count) + overall)

    aim = np.minimum(1, 8 / np.abs(plan.steps))  # the eye guides long moves
    steps = plan.steps * np.exp(noise(0.05, 0.045) + 1j * noise(0.03, 0.02) * aim)
    misses = (noise(0.18, 0) + 1j * noise(0.22, 0)) * np.where(plan.touching, 1, 2.5)
    return replace(
        plan,
        steps=steps + np.diff(misses, prepend=0) + steps.imag * random.normal(0, 0.04 * amount),
        bends=np.clip(plan.bends + noise(0.14, 0) * aim, -4.4, 4.4),
        seconds=plan.seconds * np.exp(noise(0.08, 0.05) + noise(0.15, 0) * ~plan.touching),
        force=plan.force * np.exp(noise(0.07, 0.06)),
        tilt=plan.tilt + random.normal(0, 2 * amount, 2),
    )


def _write(plan: _Plan, random: Generator) -> Signature:
    ends = np.cumsum(plan.seconds)
    middles = ends - plan.seconds / 2
    t = np.arange(int((ends[-1] + 0.06) * RATE)) / RATE
    path = _travel(plan, t[:, None] - middles) + complex(*random.normal((15, -30), 2))
    shake = random.normal(0, plan.tremor, (2, len(t)))
    down = np.append(plan.touching, False)[np.searchsorted(ends, t)]
    landing = np.convolve(down, np.hanning(11) / 5, "same") * 2 - 1
    pressure = np.interp(t, middles, plan.force) * np.sqrt(landing.clip(0.04, 1))
    pressure += random.normal(0, 0.004, len(t))
    lean = path - path.mean()
    return Signature(
        t=t,
        x=np.round(path.real + shake[0], 2),
        y=np.round(shake[1] - path.imag, 2),
        down=down,
        pressure=np.round(pressure.clip(0.01, 1) * down, 3),
        tilt_x=np.round((plan.tilt[0] - 0.2 * lean.real).clip(-60, 60)),
        tilt_y=np.round((plan.tilt[1] + 0.4 * lean.imag).clip(-60, 60)),
    )


def _travel(plan: _Plan, since_middle: Floats) -> NDArray[np.complex128]:
    """Add up how far the pen has come along every arc: times in rows, moves in columns."""
    sigma = 0.25
    age = 1 + since_middle * sigma / (plan.overlap * plan.seconds)  # 1 at the lognormal's median
    under_way = (age > np.exp(-4 * sigma)) & (age < np.exp(4 * sigma))
    times, moves = np.nonzero(under_way)
    z = np.log(age[under_way]) / sigma
    done = (1 + np.tanh(0.7979 * z + 0.0357 * z**3)) / 2  # the normal distribution function
    turn = 1j * plan.bends[moves]
    parts = np.where(age > 1, plan.steps, 0)
    parts[times, moves] = plan.steps[moves] * np.expm1(turn * done) / np.expm1(turn)
    path: NDArray[np.complex128] = parts.sum(axis=1)
    return path
