"""The replay digest of pen ink, which holds its path twice.

The *view* is all the ink at its recorded times, and best reveals a whole copy with noise added. The
*trace* is only the ink that the matchers judge, so it reveals a copy that was cut, or given a rest
or a tap.

The bytes are little-endian half floats. The view is 256 points of x and y, NaN in a lift, and its
seconds. Then come the trace's seconds, its two keys, and x, y and the stroke for each point.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kiosk.ink.signature import Floats, Signature
from kiosk.matching.pen.compiled import Indices, load_kernels, scribble
from kiosk.matching.pen.preprocess.trace import trace_of
from kiosk.matching.replay import path_fit, path_key
from kiosk.matching.replay.path_fit import Path
from kiosk.matching.replay.path_key import KEY_POINTS, MIDDLE
from kiosk.matching.replay.rows import Rows

_HALF = np.dtype("<f2")
_VIEW_POINTS, _SAMPLES_A_POINT = 256, 4
_VIEW = 2 * _VIEW_POINTS + 1
_KEYS = slice(_VIEW + 1, _VIEW + 1 + 4 * KEY_POINTS)
_RATE, _FEWEST_POINTS, _MOST_POINTS = 100, 64, 1000
# It is a replay if the remaining distance is less than the pen travels in this many seconds.
# A trace is fitted more freely than a view, so it has to come nearer.
_VIEW_LIMIT, _TRACE_LIMIT = 0.002, 0.0014
# A quicker scribble than this has few ways to differ, so its limit shrinks with it.
_BRIEF_SECONDS = 0.8
# A view is fitted if it is among the few whose outlines are most like the new one's.
_NEAREST_VIEWS = 2


class _Sampled(NamedTuple):
    path: Path
    strokes: Indices
    seconds: float

    def gap(self, new: "_Sampled", pace: float, slips: Floats, limit: float) -> float:
        """The distance left after fitting, in seconds of the pen's travel, over `limit`."""
        left = path_fit.remainder(self.path, self.strokes, new.path, new.strokes, pace, slips)
        return left * max(self.seconds, _BRIEF_SECONDS) / limit


@cache
def warm_up() -> None:
    load_kernels(lambda: Earlier([_digest(scribble(30))], []).gap(_digest(scribble(20))))


def digest(signature: Signature) -> bytes:
    warm_up()
    return _digest(signature)


class Earlier:
    """A person's pen digests, in lists that the caller may add to."""

    def __init__(self, digests: Sequence[bytes], format_one: Sequence[bytes]) -> None:
        self._digests, self._format_one = digests, format_one
        self._keys, self._old_keys = Rows(_unit_keys), Rows(_unit_keys)
        self._completed = Rows(lambda some: np.array(list(map(_completed, some)), object))

    def unpacked(self) -> list[tuple[Sequence[bytes], Path]]:
        """The digests of each format, with their keys."""
        old = self._completed.of(self._format_one).tolist()
        return [(self._digests, self._keys.of(self._digests)), (old, self._old_keys.of(old))]

    def gap(self, new: bytes) -> float:
        gaps = [_gap(new, digests, keys) for digests, keys in self.unpacked() if len(keys)]
        return min(gaps, default=np.inf)


def _unit_keys(digests: Sequence[bytes]) -> Path:
    """Each digest's two keys and the outline of its view.

    All are rescaled to length 1, as rounding to half floats would blur their order.
    """
    heads = b"".join([it[: _KEYS.stop * _HALF.itemsize] for it in digests])
    values = np.frombuffer(heads, _HALF).reshape(len(digests), -1).astype(np.float32)
    views = np.where(np.isnan(values), 0, values)[:, : _VIEW - 1].view(np.complex64)
    outlines = np.einsum("dokp->dok", views.reshape(len(digests), 1, KEY_POINTS, -1))
    trace_keys = values[:, _KEYS].view(np.complex64).reshape(len(digests), -1, KEY_POINTS)
    keys = np.concatenate([trace_keys, outlines - outlines.mean(axis=2, keepdims=True)], axis=1)
    units: Path = keys / (np.linalg.norm(keys, axis=2, keepdims=True) + np.float32(1e-30))
    return units


def _gap(new: bytes, earlier: Sequence[bytes], keys: Path) -> float:
    """The keys pick a few earlier digests, and where they lie in the new one. Those are fitted."""
    trace, likeness = _trace_in(new), np.abs(keys[:, -1] @ _unit_keys([new])[0, -1].conj())
    nearest_views = np.argpartition(-likeness, min(_NEAREST_VIEWS, len(keys)) - 1)
    gaps, picked = [], set(nearest_views[:_NEAREST_VIEWS])
    for kind, progress in enumerate(path_key.progresses(trace.path)):
        for place, window in path_key.nearest(trace.path, progress, keys[:, kind]):
            other = _trace_in(earlier[place])
            shares = np.interp(path_key.progresses(other.path)[kind], MIDDLE, window, -1, -1)
            guess = np.interp(shares, progress, np.arange(len(progress)) + 0.5, left=-1)
            timing = path_fit.timing(other.path, other.strokes, trace.path, guess)
            gaps.append(other.gap(trace, *timing, _TRACE_LIMIT))
            picked.add(place)
    return min(*gaps, _view_gap(new, [earlier[place] for place in picked]))


def _completed(format_one: bytes) -> bytes:
    """Format 1 holds only views. Its ink may be long gone, so a trace is made from the longest."""
    view = max(np.frombuffer(format_one, _HALF).reshape(-1, _VIEW), key=lambda it: it[-1]).tobytes()
    path, lifts, seconds = _view_in(view)
    down = lifts >= 0
    strokes = np.where(down, np.cumsum(np.diff(down, prepend=False) & down) - 1, 0.5)
    kept = down | (down.sum() < _FEWEST_POINTS)
    return view + _encoded_trace(path[kept], strokes[kept], seconds * kept.mean())


def _view_gap(new: bytes, earlier: Sequence[bytes]) -> float:
    view, views = _view_in(new), map(_view_in, earlier)
    return min(other.gap(view, 1.0, np.array([0.5, 0]), _VIEW_LIMIT) for other in views)


def _digest(signature: Signature) -> bytes:
    trace = trace_of(signature)
    drawn = np.diff(trace.rows) == 1
    steps = np.where(drawn, np.diff(trace.t), trace.touching / max(drawn.sum(), 1))
    clock = np.append(0, steps.cumsum())
    count = min(max(round(clock[-1] * _RATE), _FEWEST_POINTS), _MOST_POINTS)
    times = np.linspace(0, clock[-1], count)
    strokes = np.interp(times, clock, np.append(0, np.cumsum(~drawn)))
    path = np.interp(times, clock, trace.x + 1j * trace.y).astype(complex)
    return _encoded_view(signature) + _encoded_trace(path, strokes, clock[-1])


def _encoded_view(signature: Signature) -> bytes:
    clock, down = np.maximum.accumulate(signature.t), signature.down
    times = np.linspace(clock[down][0], clock[down][-1], _VIEW_POINTS * _SAMPLES_A_POINT)
    places = np.interp(times, clock[down], _normalised((signature.x + 1j * signature.y)[down]))
    places[np.interp(times, clock, down.astype(float)) < 1] = np.nan
    means = places.reshape(_VIEW_POINTS, -1).mean(axis=1)
    return np.append(means.view(float), times[-1] - times[0]).astype(_HALF).tobytes()


def _encoded_trace(path: Path, strokes: Floats, seconds: float) -> bytes:
    """A point whose stroke number is not whole lies in a lift, and is stored as stroke -1."""
    path = _normalised(path)
    keys = path_key.keys(path).view(np.float32).ravel()
    points = np.c_[path.real, path.imag, np.where(strokes % 1 == 0, strokes % len(path), -1)]
    return np.concatenate([[seconds], keys, points.ravel()]).astype(_HALF).tobytes()


def _view_in(digest: bytes) -> _Sampled:
    """All its strokes have the number 0, so that they are fitted as one."""
    values = np.frombuffer(digest, _HALF, _VIEW).astype(np.float32)
    path = values[:-1].view(np.complex64)
    down = np.isfinite(path)
    return _Sampled(np.where(down, path, 0), down.astype(np.intp) - 1, float(values[-1]))


def _trace_in(digest: bytes) -> _Sampled:
    values = np.frombuffer(digest, _HALF).astype(np.float32)
    x, y, strokes = values[_KEYS.stop :].reshape(-1, 3).T
    return _Sampled(x + 1j * y, strokes.astype(np.intp), float(values[_VIEW]))


def _normalised(path: Path) -> Path:
    centred = path - path.mean()
    # Dividing by a still smaller size would overflow, and the kernels must never meet a NaN.
    return np.asarray(centred / max(np.abs(centred).max(), 1e-300), np.complex64)
