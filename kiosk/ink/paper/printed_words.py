"""Finding printed words. Type is level and evenly spaced, as no hand's writing is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kiosk.ink.paper.marks import Integers, Marks, spans
from kiosk.ink.scan import Bitmap
from kiosk.ink.signature import Floats

_SMALLEST_PIXELS = 4
_LEAST_LETTERS, _MOST_LETTERS = 3, 40
_MOST_MARKS = 6000
# These two are in heights of a letter.
_WIDEST_GAP, _TOLERANCE = 1.3, 0.04
_SLOPES = np.linspace(-0.1, 0.1, 21)
# These weights turn a row's `measures` into the log odds that it is type. They are a logistic
# regression (scikit-learn's, with C = 30 and the first measure as its intercept) on two classes:
# - type: the rows in 2,500 captions of one to five words from bank forms, drawn in about 40 fonts
#   at 12 to 48 pixels, with up to 3 degrees of skew;
# - handwriting: the rows that form by chance in half the genuine scans and a quarter of the forged
#   ones of CEDAR and SigComp2009, about half of them shrunk to 200 to 450 pixels.
# No command repeats the fit. A change to any measure needs a new one.
_WEIGHTS = np.array([-10.74, -3.4, 4.37, 4.29, 1.49, -4.25, 10.71, -1.6, 7.15, 7.75, 6.95])
# Lower odds will do on a page that is known to have print on it.
_SURE, _LIKELY = 4.5, 1.0


@dataclass(frozen=True, eq=False)
class Row:
    marks: Integers
    measures: Floats
    """Eight from `_measures`, two of how solid the marks are, and the log of marks a letter."""

    @property
    def log_odds(self) -> float:
        return float(self.measures @ _WEIGHTS)


def printed_words(marks: Marks, on_printed_page: bool) -> Bitmap:
    """For each mark, whether it is part of a row of type, running across or down the page."""
    both = [list(rows_of(marks, marks.x, marks.y)), list(rows_of(marks, marks.y, marks.x))]
    rows = max(both, key=lambda rows: sum(max(row.log_odds, 0) for row in rows))
    printed = np.zeros(len(marks), np.bool_)
    if on_printed_page or any(row.log_odds >= _SURE for row in rows):
        for row in rows:
            printed[row.marks] |= row.log_odds >= _LIKELY
    return printed


def rows_of(marks: Marks, x: Integers, y: Integers) -> Iterator[Row]:
    """The rows of marks that run along x."""
    own = marks.owner
    (left, right), (top, bottom) = spans(own, x, len(marks)), spans(own, y, len(marks))
    width, height = right - left, bottom - top
    letters = np.flatnonzero((height >= _SMALLEST_PIXELS) & (width < 15 * height))
    if not 0 < len(letters) <= _MOST_MARKS:
        return
    row_of = np.full(len(marks), -1)
    row_of[letters] = _chained(left[letters], right[letters], top[letters], bottom[letters])
    # Letters run together in a coarse scan, so a wide mark is cut into slices.
    cuts = np.maximum(np.rint(width / height / 0.8), 1).astype(np.intp)
    slice_row = np.repeat(row_of, cuts)
    slice_of = (cuts.cumsum() - cuts)[own] + (x - left[own]) * cuts[own] // width[own]
    slices = np.array([*spans(slice_of, x, len(slice_row)), *spans(slice_of, y, len(slice_row))])
    for row in np.flatnonzero(np.bincount(row_of[letters], cuts[letters]) >= _LEAST_LETTERS):
        mine, in_row = slices[:, (slice_row == row) & (slices[1] > 0)], row_of == row
        mine = mine[:, mine[0].argsort()]
        tallest = height[in_row].max()
        measures, slope, base = _measures(*mine[:, :_MOST_LETTERS])
        fill = marks.area[in_row].sum() / (width * height)[in_row].sum()
        measures += [min(fill, 0.5), max(fill, 0.6), np.log(in_row.sum() / mine.shape[1])]
        # Dots and commas go with their row, and a pen stroke that joined it does not.
        line = base + slope * (left + right) / 2
        near = (top > line - 1.2 * tallest) & (bottom < line + 0.5 * tallest)
        near &= (left > mine[0, 0] - tallest) & (right < mine[1].max() + tallest)
        yield Row(np.flatnonzero(near), np.array(measures))


def _chained(left: Integers, right: Integers, top: Integers, bottom: Integers) -> Integers:
    """Number the rows that form when marks of like height, side by side, are linked."""
    height = bottom - top
    a, b = np.nonzero((top[:, None] < bottom) & (bottom[:, None] > top) & (left[:, None] <= left))
    short, tall = np.minimum(height[a], height[b]), np.maximum(height[a], height[b])
    overlap = np.minimum(bottom[a], bottom[b]) - np.maximum(top[a], top[b])
    linked = (
        (tall < 2 * short) & (overlap > 0.6 * short) & (left[b] - right[a] < _WIDEST_GAP * tall)
    )
    return _groups(len(left), np.array([a[linked], b[linked]]))


def _groups(count: int, pairs: Integers) -> Integers:
    """Number the groups that these pairs join. Each member follows the lowest of its group."""
    leaders = np.arange(count)
    while (np.diff(joined := leaders[pairs], axis=0)).any():
        np.minimum.at(leaders, joined.max(axis=0), joined.min(axis=0))
        while (leaders != leaders[leaders]).any():
            leaders = leaders[leaders]
    return np.unique(leaders, return_inverse=True)[1]


def _measures(
    left: Integers, right: Integers, tops: Integers, feet: Integers
) -> tuple[list[float], float, float]:
    """How regular a row's letters are, then their baseline's slope and its height at x = 0."""
    count, x, size = len(left), (left + right) / 2, float(np.median(feet - tops))
    tolerance = _TOLERANCE * size + 0.5

    def agreeing(heights: Floats) -> Floats:
        gaps = (heights[..., None] - heights[..., None, :]) / tolerance
        return np.asarray(1 / (1 + (gaps * gaps) ** 2))

    level = feet - _SLOPES[:, None] * x
    standing = agreeing(level).sum(axis=2)
    slope, letter = np.unravel_index(standing.argmax(), level.shape)
    # Small letters reach one height, and capitals and tall letters another.
    alike = agreeing(tops - _SLOPES[slope] * x)
    reaching = np.maximum(alike[alike.sum(axis=1).argmax()], alike).sum(axis=1).max()
    gaps = (left[1:] - right[:-1]) / size
    close = np.mean((gaps > -0.1) & (gaps < 0.4)) if count > 1 else 0
    root = np.sqrt(count)
    measures = [
        1,  # the intercept
        root,
        standing.max() / root,  # letters that stand on one baseline
        reaching / root,  # letters that reach one of two heights
        close,  # the share of gaps that are as narrow as type's
        np.log(size),
        min(size, 12) / 12,
        abs(np.log(np.median(right - left) / size / 0.8)),  # how unlike a letter's their width is
    ]
    return list(map(float, measures)), float(_SLOPES[slope]), float(level[slope, letter])
