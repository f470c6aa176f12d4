"""Scores of forecasts that something will happen, such as fog."""

from typing import NamedTuple

import numpy as np

from .point import mean, ratio


class Contingency(NamedTuple):
    hits: int
    misses: int
    false_alarms: int
    correct_negatives: int

    @property
    def pod(self) -> float:
        """Probability of detection: the share of events that were forecast."""
        return ratio(self.hits, self.hits + self.misses)

    @property
    def false_alarm_ratio(self) -> float:
        """The share of warnings that came to nothing."""
        return ratio(self.false_alarms, self.hits + self.false_alarms)

    @property
    def precision(self) -> float:
        """The share of warnings that came true."""
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def f1(self) -> float:
        """The harmonic mean of `precision` and `pod`."""
        return ratio(2 * self.hits, 2 * self.hits + self.misses + self.false_alarms)

    @property
    def csi(self) -> float:
        """Critical success index: hits ÷ (hits + misses + false alarms) (Schaefer 1990)."""
        return ratio(self.hits, self.hits + self.misses + self.false_alarms)

    def with_rates(self) -> dict[str, float]:
        return self._asdict() | {
            "pod": self.pod,
            "false_alarm_ratio": self.false_alarm_ratio,
            "csi": self.csi,
        }


def contingency(forecast: np.ndarray, observed: np.ndarray) -> Contingency:
    """Count the four outcomes of a yes or no, given as booleans."""
    hits, warnings, events = (int(np.count_nonzero(x)) for x in (forecast & observed, forecast, observed))
    return Contingency(hits, events - hits, warnings - hits, forecast.size - events - warnings + hits)


def brier_score(forecast: np.ndarray, observed: np.ndarray) -> float:
    """mean((p − o)²) for a probability p, with o 1 where the event came and otherwise 0 (Brier 1950)."""
    return mean(np.square(forecast - observed))


def reliability(
    forecast: np.ndarray, observed: np.ndarray, *, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin of probability: its count, its mean probability, and how often the event came.

    A bin holds its lower edge, and the last holds both. The two means of an empty bin are NaN.
    """
    bins = np.digitize(forecast, edges[1:-1])
    count, promised, came = (np.bincount(bins, x, len(edges) - 1) for x in (None, forecast, observed))
    filled = np.where(count, count, np.nan)
    return count, promised / filled, came / filled
