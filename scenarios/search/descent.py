"""The cross-entropy method (Rubinstein 1997): stages that lean ever further toward the least margins."""

import math

import numpy as np

from .basins import Basin
from .space import Sail
from .tilt import Tilt

# Shares of a stage: the runs with the least margins, toward which the next one leans; the violations that end
# a descent; and the runs that must match the leaders before them for a tilt to count as fitting.
LEADING, _VIOLATING, _FITTING = 0.16, 0.04, 0.3
_MOST_MISFITS = 3  # in a row


class Descent:
    """It follows one column of the margins, within a `basin` if it has one.

    Scores that are `pinned` are sailed so, whatever is drawn.
    """

    def __init__(
        self,
        sail: Sail,
        rng: np.random.Generator,
        size: int,
        guide: int = 0,
        pinned: np.ndarray | None = None,
        basin: Basin | None = None,
    ) -> None:
        self._sail, self._rng, self.size = sail, rng, size
        self._guide, self._pinned, self._basin = guide, pinned, basin
        self.stages: list[tuple[Tilt, np.ndarray]] = []
        self.columns: list[np.ndarray] = []  # of each stage
        self.margins, self.misfits = np.empty(0), 0

    @property
    def scores(self) -> np.ndarray:
        return np.vstack([z for _, z in self.stages])

    @property
    def violations(self) -> int:
        return int(np.sum(self.margins < 0))

    @property
    def reached(self) -> bool:
        return self.violations >= _VIOLATING * self.size

    @property
    def stalled(self) -> bool:
        return self.misfits >= _MOST_MISFITS

    def add(self, tilt: Tilt, count: int) -> None:
        if self._pinned is None:
            z, columns = self._sail(tilt.sample(count, self._rng) if tilt.steers else count)
        else:
            z = tilt.sample(count, self._rng)
            _, columns = self._sail(np.where(np.isnan(self._pinned), z, self._pinned))
        # Where few runs differ from the rest at all, no method can do better than to keep drawing.
        if self.stages and np.sum(self._leaders()) >= 0.5 * LEADING * self.size:
            fits = tilt.leans and np.mean(self._followed(z, columns) < self._bound()) >= _FITTING
            self.misfits = 0 if fits else self.misfits + 1
        self.take(tilt, z, columns)

    def take(self, tilt: Tilt, z: np.ndarray, columns: np.ndarray) -> None:
        """A stage that has been sailed."""
        self.stages.append((tilt, z))
        self.columns.append(columns)
        self.margins = np.append(self.margins, self._followed(z, columns))

    def next_tilt(self, violations_only: bool = False) -> Tilt:
        z, weights = self._weighed(self.margins < 0 if violations_only else self._leaders())
        return self.stages[-1][0].refitted(z, weights / weights.max(initial=1e-300), self._rng)

    def probability(self) -> float:
        """Of a margin as low as its leaders'. No violation that it is heading for is likelier."""
        return float(self._weighed(self._leaders())[1].sum())

    def _followed(self, z: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.where(self._basin is None or self._basin.holds(z), columns[:, self._guide], np.inf)

    def _weighed(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each run is weighed against all stages together (the balance heuristic)."""
        z = self.scores[chosen]
        densities = [tilt.log_ratio(z) + math.log(len(own)) for tilt, own in self.stages]
        return z, np.exp(-np.logaddexp.reduce(densities))

    def _leaders(self) -> np.ndarray:
        """Runs that tie with the rest, as where no storm was near, say nothing about where to go."""
        return self.margins < self._bound()

    def _bound(self) -> float:
        count = round(LEADING * self.size)
        if self._basin:  # it may hold few runs
            count = min(count, int(np.isfinite(self.margins).sum()) // 3)
        return max(np.partition(self.margins, count)[count], 0)
