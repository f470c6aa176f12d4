"""Measuring how far a simulation is from a record, by regressions that were fitted to the record.

Where the simulation has the record's statistics, its residuals are as unrelated to the causes as the
record's are. So each product of a residual and a cause has a mean of zero, give or take a standard error.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ....sim.lanes import WIDTH
from .kernels.products import add_products
from .sample import Sample

Arrays = Callable[[Sample], Sequence[np.ndarray]]

_FEWEST_VALUES = 50
_MANY_CAUSES = 7
_LEAST_CHANGE = 0.05  # the sd under which a cause, or a blend of scaled causes, tells nothing new
_FEWEST_BLOCKS = 100  # from which to judge a standard error


class Relation(NamedTuple):
    """Each of some effects is to depend on the causes as it does in the record, and to have its mean."""

    effects: Arrays
    causes: Arrays = lambda sample: ()
    weight: float = 1.0


def _stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.array(arrays, np.float32).reshape(len(arrays), -1)


class Yardstick:
    """A relation as the record has it. What the record lacks is left out."""

    def __init__(self, relation: Relation, real: Sample) -> None:
        self._relation = relation
        effects, causes = (
            _stacked(relation.effects(real)),
            _stacked([real.calendar.one, *relation.causes(real)]),
        )
        self._effects = np.flatnonzero(np.isfinite(effects).sum(axis=1) >= _FEWEST_VALUES)
        self._known = np.flatnonzero(np.isfinite(causes).sum(axis=1) >= _FEWEST_VALUES)
        effects, causes = effects[self._effects], causes[self._known]
        self._centres = np.nanmean(causes, axis=1, keepdims=True)
        causes = np.where(np.isnan(causes), self._centres, causes).astype(float)

        # Blends of the causes that are uncorrelated, so that their errors add up.
        reported = np.isfinite(effects).any(axis=0)
        centred = (causes[1:] - self._centres[1:]) * reported
        count = max(reported.sum(), 1)
        scales = np.maximum(np.sqrt((centred**2).sum(axis=1) / count), _LEAST_CHANGE)
        variances, axes = np.linalg.eigh(centred @ centred.T / count / np.outer(scales, scales))
        telling = variances > 2 * _LEAST_CHANGE**2
        blends = (axes[:, telling] / np.sqrt(variances[telling])).T / scales
        self._blends = np.block([[np.eye(1, len(causes))], [-blends @ self._centres[1:], blends]])
        blended = self._blends @ causes

        stretches = len(real.calendar.seconds)
        blocks = stretches * next((parts for parts in (1, 4) if stretches * parts >= _FEWEST_BLOCKS), 16)
        self._slopes = np.zeros((len(effects), len(causes)), np.float32)
        self._errors = np.ones((len(effects), len(blended)))
        for row, effect in enumerate(effects):
            known = blended * np.isfinite(effect)
            slopes = np.linalg.lstsq(known @ known.T, known @ np.nan_to_num(effect), 1e-6)[0]
            residuals = np.nan_to_num(effect - slopes @ blended)
            sums = (blended * residuals).reshape(len(blended), blocks, -1).sum(axis=2)
            variance = np.maximum((sums**2).sum(axis=1), residuals @ residuals)
            # The regression fits a rare cause's few cases too well, so its error is taken from the others.
            variance = np.maximum(variance, np.median(variance) * (len(blended) >= _MANY_CAUSES))
            variance += 2.0  # an event that the record never saw is still allowed a few times
            self._slopes[row], self._errors[row] = slopes @ self._blends, np.sqrt(variance) / len(effect)

    @property
    def size(self) -> int:
        return self._errors.size

    @property
    def weight(self) -> float:
        return self._relation.weight

    def misfits(self, sample: Sample) -> np.ndarray:
        """By effect and blend of causes, in standard errors of the record."""
        if not len(self._effects):
            return np.empty((0, 0))
        every_effect = self._relation.effects(sample)
        every_cause = sample.calendar.one, *self._relation.causes(sample)
        effects = _stacked([every_effect[int(n)] for n in self._effects])
        causes = _stacked([every_cause[int(n)] for n in self._known])
        sums, block = (
            np.zeros((*self._slopes.shape, WIDTH), np.float32),
            np.empty((len(causes), WIDTH), np.float32),
        )
        add_products(effects, causes, self._centres[:, 0], self._slopes, block, sums)
        return sums.sum(axis=2, dtype=float) @ self._blends.T / (causes.shape[1] * self._errors)
