"""A scan as points along its strokes, each with a description of the ink around it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from kiosk.ink.scan import Scan
from kiosk.matching.memo import once_each

POINTS = 150
_RADIUS = 56
_DIRECTIONS = 8
_SPACINGS = (4, 8)

Table = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Patches:
    pixels: Table
    places: Table
    looks: Table


@once_each
def patches(scan: Scan) -> Patches:
    ink = np.argwhere(scan.ink)
    zoom = _RADIUS / np.sqrt(ink.var(axis=0).sum() + 1)
    size = np.clip(np.rint(np.array(scan.ink.shape) * zoom), 1, 600).astype(int)
    picture = Image.fromarray(scan.ink.astype(np.float32))
    grey = np.pad(np.asarray(picture.resize((size[1], size[0]), Image.Resampling.BILINEAR)), 16)
    down, across = np.gradient(ndimage.gaussian_filter(grey, 0.8))
    turns = np.arctan2(down, across) * (_DIRECTIONS / 2 / np.pi)
    apart = (turns[..., None] - np.arange(_DIRECTIONS, dtype=np.float32) + 1) % _DIRECTIONS - 1
    maps = np.maximum(1 - np.abs(apart), 0) * np.hypot(down, across)[..., None]
    candidates = np.argwhere(grey >= grey.max() / 2)
    chosen, gaps = [0], np.full(len(candidates), np.inf)
    flat = candidates @ [1, 1j]
    for _ in range(POINTS - 1):
        gaps = np.minimum(gaps, np.abs(flat - flat[chosen[-1]]))
        chosen.append(int(gaps.argmax()))
    points, looks = candidates[chosen], []
    for spacing in _SPACINGS:
        blurred = ndimage.gaussian_filter(maps, spacing / 2, axes=(0, 1), truncate=2.5)
        lattice = points[:, None] + (np.indices((4, 4)).reshape(2, -1).T * 2 - 3) * spacing // 2
        values = blurred[lattice[..., 0], lattice[..., 1]].reshape(POINTS, -1) + 1e-9
        looks.append(np.sqrt(values / values.sum(axis=1, keepdims=True)))
    spread = candidates.var(axis=0) + 1
    places = (points - candidates.mean(axis=0)) / (spread * spread.mean()) ** 0.25
    pixels = ((points - 16) * scan.ink.shape / size)[:, ::-1]
    return Patches(pixels.astype(np.float32), places.astype(np.float32), np.array(looks))


def costs(reference: Patches, query: Patches) -> Table:
    apart = ((reference.places[:, None] - query.places) ** 2).sum(axis=2)
    table: Table = 2 - 2 * reference.looks @ query.looks.transpose(0, 2, 1) + 0.15 * apart
    return table


def distance(reference: Patches, query: Patches) -> float:
    table = costs(reference, query)
    return float(table.min(axis=1).mean() + table.min(axis=2).mean()) / 2
