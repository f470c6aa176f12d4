"""Putting a backtest's questions to any forecaster of clearing."""

import numpy as np

from ...sim.errors import RunError
from ...sim.forecasts.answers import ask_clearing, thinned_for
from ...sim.plugins import ClearingForecaster, Readings


def _cleared_by(chances: np.ndarray, own: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Linear between its own leads, from no chance now."""
    knots = np.append(0, own)
    weights = np.array([np.interp(asked, knots, corner) for corner in np.eye(len(knots))[1:]])
    return (chances[..., None] * weights).sum(axis=-2)


def chance_by(forecaster: ClearingForecaster, chances: np.ndarray, lead: float) -> np.ndarray:
    return _cleared_by(chances, np.array(forecaster.leads), np.array([lead]))[..., 0]


def chances_of(forecaster: ClearingForecaster, readings: Readings, over: float, lasting: float) -> np.ndarray:
    """By world, site and each of its leads."""
    return ask_clearing(forecaster, readings, np.full(len(readings.time), over), lasting)


def expected_wait(
    forecaster: ClearingForecaster, readings: Readings, over: float, lasting: float, interval: float
) -> np.ndarray:
    """By world and site: its own word, or else the mean that its chances give, cut at its last lead."""
    shape = readings.intervals.shape
    own = forecaster.time_to_clear(thinned_for(forecaster, readings), np.full(shape[0], over), lasting)
    if own is not None:
        if (seconds := np.asarray(own, float)).shape != shape or np.isinf(seconds).any():
            raise RunError(f"its time to clear must be finite seconds of the shape {shape} (worlds, sites).")
        return seconds
    # Clearing is seen only at a reading, so the wait is a sum over those.
    leads = np.array(forecaster.leads)
    times = np.arange(0, leads[-1], interval)
    weights = _cleared_by(np.eye(len(leads)), leads, times).sum(axis=1)
    return interval * (len(times) - (chances_of(forecaster, readings, over, lasting) * weights).sum(axis=-1))
