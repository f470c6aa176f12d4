"""Scores of a single forecast value."""

import math

import numpy as np

ACCURACY_EPSILON = 1.0  # in metres: it keeps an observed visibility of zero out of the denominator


def ratio(part: float, whole: float) -> float:
    """NaN where there is no whole."""
    return float(part / whole) if whole else math.nan


def mean(values: np.ndarray) -> float:
    """NaN for no values."""
    return ratio(np.sum(values, dtype=float), np.size(values))


def rmse(forecast: np.ndarray, observed: np.ndarray) -> float:
    """Root mean squared error: √mean((f − o)²)."""
    return math.sqrt(mean(np.square(forecast - observed)))


def mae(forecast: np.ndarray, observed: np.ndarray) -> float:
    """Mean absolute error: mean |f − o|."""
    return mean(np.abs(forecast - observed))


def bias(forecast: np.ndarray, observed: np.ndarray) -> float:
    """Mean error: mean(f − o). It is positive where the forecast is too clear."""
    return mean(forecast - observed)


def r_squared(forecast: np.ndarray, observed: np.ndarray) -> float:
    """1 − mean((f − o)²) ÷ the variance of o. It is negative where the mean of o would do better."""
    return skill(mean(np.square(forecast - observed)), mean(np.square(observed - mean(observed))))


def accuracy(forecast: np.ndarray, observed: np.ndarray, *, epsilon: float = ACCURACY_EPSILON) -> float:
    """max(0, 100 − MAPE), with MAPE = 100·mean(|f − o| ÷ max(o, ε)): the SeADL paper, equations 4 and 5."""
    return float(np.maximum(0, 100 - 100 * mean(np.abs(forecast - observed) / np.maximum(observed, epsilon))))


def skill(score: float, reference: float) -> float:
    """1 − score ÷ reference, for a score whose best is 0 (Murphy 1988). NaN against a perfect reference."""
    return 1 - ratio(score, reference)
