"""The paper's filter: maps rebuilt from their first principal components."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...sim.maps import as_complex, as_components

_MAPS_AT_ONCE = 50


class Basis(NamedTuple):
    mean: np.ndarray
    patterns: np.ndarray  # by component; then by cell, east and north

    def rebuilt(self, wind: np.ndarray) -> np.ndarray:
        anomalies = as_components(wind).reshape(len(wind), -1) - self.mean
        return as_complex((self.mean + anomalies @ self.patterns.T @ self.patterns).reshape(*wind.shape, 2))


def fit_basis(maps: Iterable[np.ndarray], components: int) -> Basis:
    """Incrementally, a few maps at a time. There are no more components than maps."""
    from sklearn.decomposition import IncrementalPCA

    rows = (as_components(one).ravel() for one in maps)
    batch = np.array(list(islice(rows, max(_MAPS_AT_ONCE, components))))
    analysis = IncrementalPCA(min(components, *batch.shape))
    while len(batch):
        with np.errstate(
            invalid="ignore", divide="ignore"
        ):  # maps that never vary explain no share of anything
            analysis.partial_fit(batch)
        batch = np.array(list(islice(rows, _MAPS_AT_ONCE)))
    return Basis(np.asarray(analysis.mean_, np.float32), np.asarray(analysis.components_, np.float32))
