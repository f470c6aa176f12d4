"""Hollows in a sample's margins, by nearest-better clustering (Preuss 2010)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

_MOST_POINTS, _MOST_DIMENSIONS, _LEAST_NEIGHBOURS = 2000, 4, 15


class Basin(NamedTuple):
    """A ball among the uniforms of a few scores."""

    scores: np.ndarray
    centre: np.ndarray
    radius: float

    def holds(self, z: np.ndarray) -> np.ndarray:
        return np.linalg.norm(ndtr(z[:, self.scores]) - self.centre, axis=1) < self.radius


def basins(z: np.ndarray, margins: np.ndarray, scores: np.ndarray) -> Iterator[Basin]:
    """Around each run that has a lesser margin than many of its neighbours, the most isolated first."""
    if not 0 < len(scores) <= _MOST_DIMENSIONS:
        return
    points, margins = ndtr(z[:_MOST_POINTS, scores]), margins[:_MOST_POINTS]
    distances = np.sqrt(sum((axis - axis[:, None]) ** 2 for axis in points.T))
    rivals = (margins <= margins[:, None]) & ~np.eye(len(points), dtype=bool)
    nearest = np.where(rivals, distances, np.inf).min(axis=1)
    neighbours = np.where(np.isfinite(nearest), (distances < nearest[:, None]).sum(axis=1), 0)
    for run in np.argsort(-neighbours, kind="stable")[: np.sum(neighbours >= _LEAST_NEIGHBOURS)]:
        yield Basin(scores, points[run], 0.6 * nearest[run])
