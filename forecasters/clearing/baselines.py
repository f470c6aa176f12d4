"""What a forecaster of clearing must beat: the usual outcome, and the usual one at the fog's age."""

import numpy as np

from .spells import HOUR

# An age's own outcomes are mixed with so many hours' worth of the usual one.
_PRIOR_HOURS = 10
_AGES = np.array([1 / 6, 0.5, 1, 2, 3, 5, 8, 12, 24]) * HOUR


def usual(outcomes: np.ndarray) -> float:
    """The mean of those that are known."""
    known = outcomes[~np.isnan(outcomes)]
    return float(known.mean()) if len(known) else np.nan


def usual_at(asked: np.ndarray, ages: np.ndarray, outcomes: np.ndarray, interval: float) -> np.ndarray:
    """For each age that is asked about, the mean outcome of fog that was about as old."""
    known, prior = ~np.isnan(outcomes), _PRIOR_HOURS * HOUR / interval
    bins = np.digitize(ages[known], _AGES)
    counts, sums = (np.bincount(bins, weights, len(_AGES) + 1) for weights in (None, outcomes[known]))
    return ((sums + prior * usual(outcomes)) / (counts + prior))[np.digitize(asked, _AGES)]
