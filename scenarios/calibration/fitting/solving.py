"""Moving a climate's numbers until its simulation matches the record, by damped Gauss-Newton steps."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from operator import itemgetter

import numpy as np
from scipy.optimize import lsq_linear

from .relations import Yardstick
from .sample import Simulator
from .unknowns import Unknowns

_NUDGE = 0.05  # of a number's scale, to find its slopes
_OUTLYING = 4.0  # standard errors, past which a misfit pulls no harder: the model cannot match everything
_STEPS, _SLOWING = 4, 1.6  # on one survey, and how much more each is damped
_MOST_THREADS = 4


class Search:
    """`vector` holds all the numbers, of which those at the places `free` are moved."""

    def __init__(
        self, unknowns: Unknowns, vector: np.ndarray, free: np.ndarray, yardsticks: Sequence[Yardstick]
    ) -> None:
        self.vector, self._unknowns, self._free, self._yardsticks = vector.copy(), unknowns, free, yardsticks
        self._scales, self._surprise = unknowns.scales[free], unknowns.surprise()[np.ix_(free, free)]
        self._slopes = np.empty(0)
        self._weights = np.concatenate([np.full(one.size, one.weight) for one in yardsticks])

    def survey(self, batches: Sequence[Simulator]) -> None:
        """Find how each misfit changes with each number."""
        misfits = self._misfits(batches, _NUDGE * np.eye(len(self._free) + 1, len(self._free), -1))
        self._slopes = (misfits[1:] - misfits[0]).T / _NUDGE

    def descend(self, batches: Sequence[Simulator], emphasis: float, damping: float) -> None:
        """With no `emphasis` all relations weigh the same, which is an easier start; with 1, as they ask.

        A step that overshoots is kept, since the next one mends it. The best of all is the result.
        """
        weights, visited = self._weights**emphasis, []
        for step in range(_STEPS + 1):
            misfits = weights * self._misfits(batches, np.zeros((1, len(self._free))))[0]
            visited.append((self._loss(misfits), self.vector.copy()))
            change = self._step(misfits, weights[:, None] * self._slopes, damping * _SLOWING**step)
            self.vector[self._free] += change * self._scales
        self.vector = min(visited, key=itemgetter(0))[1].clip(self._unknowns.low, self._unknowns.high)

    def _misfits(self, batches: Sequence[Simulator], changes: np.ndarray) -> np.ndarray:
        """A row for each change of the free numbers."""
        moved = np.tile(self.vector, (len(changes), 1))
        moved[:, self._free] += changes * self._scales

        def measure(job: tuple[np.ndarray, Simulator]) -> np.ndarray:
            climate, simulate = job
            sample = simulate(climate)
            return np.concatenate([one.misfits(sample).ravel() for one in self._yardsticks])

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            found = list(pool.map(measure, product(map(self._unknowns.climate, moved), batches)))
        return np.reshape(found, (len(changes), len(batches), -1)).mean(axis=1)

    def _surprises(self) -> np.ndarray:
        return self._surprise @ ((self.vector - self._unknowns.usual)[self._free] / self._scales)

    def _loss(self, misfits: np.ndarray) -> float:
        return float(2 * _OUTLYING * np.hypot(misfits, _OUTLYING).sum() + np.sum(self._surprises() ** 2))

    def _step(self, misfits: np.ndarray, slopes: np.ndarray, damping: float) -> np.ndarray:
        """The change, within the limits, with the least loss if the slopes held."""
        room = [
            (end - self.vector)[self._free] / self._scales
            for end in (self._unknowns.low, self._unknowns.high)
        ]
        change = np.zeros(len(self._free))
        for _ in range(3):
            shares = np.sqrt(_OUTLYING / np.hypot(misfits + slopes @ change, _OUTLYING))
            matrix = np.vstack([shares[:, None] * slopes, self._surprise, damping * np.eye(len(change))])
            wanted = np.concatenate([shares * misfits, self._surprises(), np.zeros(len(change))])
            change = lsq_linear(matrix, -wanted, room, method="bvls").x
        return change
