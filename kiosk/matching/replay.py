"""Telling a copy from a new signature: no hand repeats itself as closely as a copy does.

A fingerprint is one byte that names its format, then one or more wavelet views as little-endian
half floats. An earlier view is fitted by least squares to whatever copying could have made of the
new one, and what is left over is the gap between them.
"""

from collections.abc import Sequence
from math import inf, prod

import numpy as np
from numpy.typing import NDArray

from kiosk.ink.kinds import Ink
from kiosk.ink.signature import Floats, Signature
from kiosk.matching.fingerprint import (
    PATH_POINTS,
    PICTURE_SHAPE,
    Path,
    path_view,
    picture_view,
    steady_clock,
)

_PEN = b"\x01"
_PAPER = b"\x02"
_HALF = np.dtype("<f2")
# A pen gap is the time that the pen needs to cover it; a paper gap is a share of the picture.
_PEN_LIMIT_SECONDS = 0.0022
_PAPER_LIMIT = 0.115
# A quicker scribble than this has few ways to differ, so its limit shrinks with it.
_BRIEF_SECONDS = 0.8
# A slower clock can lose a stroke this short, and with it the signature's start or end.
_DOT_SECONDS = 0.05
_CLOSELY_FITTED = 4
_FITTING_ROUNDS = 3
_LEAST_SHARED_POINTS = 16
_BATCH = 128  # small enough to stay in the processor's cache
_TINY = 1e-9
_STEPS = np.arange(PATH_POINTS)
_PROGRESS = np.linspace(-1, 1, PATH_POINTS)
# Jitter averages out over this window; the differences between two real signatures do not.
_WINDOW = np.hanning(17) / np.hanning(17).sum()


def fingerprint(ink: Ink) -> bytes:
    """One or two kilobytes. The ink can be roughly redrawn from them, so keep them as secret."""
    if isinstance(ink, Signature):
        views = [
            np.append(path_view(ink, start, stop).view(float), stop - start)
            for start, stop in _spans(ink)
        ]
        return _PEN + np.array(views, _HALF).tobytes()
    return _PAPER + picture_view(ink).astype(_HALF).tobytes()


def is_replay(fingerprint: bytes, earlier: Sequence[bytes]) -> bool:
    return gap(fingerprint, earlier) < 1


def gap(fingerprint: bytes, earlier: Sequence[bytes]) -> float:
    """How far the nearest earlier ink of the same kind is. Below 1 is a copy."""
    if any(other[:1] not in (_PEN, _PAPER) for other in (fingerprint, *earlier)):
        raise ValueError("a fingerprint is damaged, or was made by a newer version")
    if fingerprint in earlier:
        return 0.0
    kind = fingerprint[:1]
    others = b"".join(other[1:] for other in earlier if other[:1] == kind)
    if not others:
        return inf
    if kind == _PAPER:
        size = prod(PICTURE_SHAPE)
        return _picture_gap(_rows(fingerprint[1:], size), _rows(others, size)) / _PAPER_LIMIT
    views, other_views = (_rows(raw, 2 * PATH_POINTS + 1) for raw in (fingerprint[1:], others))
    paths = other_views[:, :-1].view(np.complex64)
    return min(
        _path_gap(view[:-1].view(np.complex64), paths)
        * max(float(view[-1]), _BRIEF_SECONDS)
        / _PEN_LIMIT_SECONDS
        for view in views
    )


def _spans(signature: Signature) -> list[tuple[float, float]]:
    """From the first touch to the last, and again without any dots at the ends."""
    clock = steady_clock(signature)
    strokes = [(clock[stroke.start], clock[stroke.stop - 1]) for stroke in signature.strokes]
    lines = [(start, stop) for start, stop in strokes if stop - start > _DOT_SECONDS] or strokes
    return sorted({(strokes[0][0], strokes[-1][1]), (lines[0][0], lines[-1][1])})


def _rows(raw: bytes, size: int) -> NDArray[np.float32]:
    return np.frombuffer(raw, _HALF).reshape(-1, size).astype(np.float32)


def _picture_gap(view: NDArray[np.float32], others: NDArray[np.float32]) -> float:
    picture = view.reshape(PICTURE_SHAPE)
    y, x = np.indices(PICTURE_SHAPE)
    down, across = np.gradient(picture)
    moves = [slope * place for slope in (down, across) for place in (1, x, y)]
    blurs = [np.gradient(down, axis=0), np.gradient(across, axis=1)]
    changes, _ = np.linalg.qr(np.reshape([picture, *moves, *blurs], (-1, picture.size)).T)
    explained = np.sum((others @ changes) ** 2, axis=1) / np.sum(others**2, axis=1)
    return float(np.sqrt(max(1 - explained.max(), 0)))


def _path_gap(path: Path, others: Path) -> float:
    """As a share of the signature's duration. One rough fit picks the few to fit closely."""
    velocity = _slope(path)
    # Scaling and turning, shifting, the smoothing of resampling, and a clock that is late or fast.
    changes = np.stack([path, _STEPS**0, _slope(velocity), velocity, velocity * _PROGRESS], axis=1)
    rough = np.concatenate(
        [_fit(changes, others[at : at + _BATCH])[1] for at in range(0, len(others), _BATCH)]
    )
    return min(_close_gap(changes, other) for other in others[np.argsort(rough)[:_CLOSELY_FITTED]])


def _close_gap(changes: Path, other: Path) -> float:
    steps = _STEPS.astype(float)
    for _ in range(_FITTING_ROUNDS):
        [[scale, _, _, late, fast]], [unexplained] = _fit(_retime(changes, steps), other[None])
        if unexplained == inf or scale == 0:
            return inf
        steps += ((late + fast * _PROGRESS) / scale).real
    retimed = _retime(changes, steps)
    [amounts], [unexplained] = _fit(retimed[:, :3], other[None])
    left_over = other - retimed[:, :3] @ amounts
    shared = np.isfinite(left_over)
    speed = np.linalg.norm(amounts[0] * retimed[shared, 3])
    if unexplained == inf or speed == 0:
        return inf
    steady = np.abs(np.convolve(np.where(shared, left_over, 0), _WINDOW, "same"))[shared]
    return float(steady.mean() * np.sqrt(shared.sum()) / speed / PATH_POINTS)


def _retime(changes: Path, steps: Floats) -> Path:
    return np.stack([np.interp(steps, _STEPS, change) for change in changes.T], axis=1)


def _fit(changes: Path, targets: Path) -> tuple[Path, Floats]:
    """Each target as a sum of the changes, where both pens are down.

    Gives the amounts, and the share of the target that they leave unexplained: infinite if the
    pens are too seldom down together.
    """
    down = np.isfinite(changes[:, 0])
    shared = np.isfinite(targets) & down
    basis, known = np.where(down[:, None], changes, 0), np.where(shared, targets, 0)
    count = basis.shape[1]
    products = (basis.conj()[:, :, None] * basis[:, None, :]).reshape(PATH_POINTS, -1)
    normal = (shared.astype(float) @ products.view(float)).view(complex).reshape(-1, count, count)
    moments = known @ basis.conj()
    amounts = np.linalg.solve(normal + _TINY * np.eye(count), moments[..., None])[..., 0]
    explained = np.vecdot(moments, amounts).real / (np.vecdot(known, known).real + _TINY)
    enough = shared.sum(axis=1) >= max(down.sum() // 4, _LEAST_SHARED_POINTS)
    return amounts, np.where(enough, 1 - explained, inf)


def _slope(path: Path) -> Path:
    """Change from point to point, one-sided at the ends of strokes and zero on a lone point."""
    steps = np.diff(path, prepend=np.nan, append=np.nan)
    sides = np.stack([steps[:-1], steps[1:]])
    slope: Path = np.nansum(sides, axis=0) / np.maximum(np.isfinite(sides).sum(axis=0), 1)
    return slope
