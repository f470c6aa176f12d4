"""Statistics of weather at regular times, the same for a record and for a simulation.

Time is the last axis of an array, and NaN is a gap. Rows of a 2-D array are separate records, which are
pooled. A figure that the values cannot give is NaN.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

HOUR = 3600.0
FOG = 1000.0  # metres of visibility
GALE = 17.2  # m/s, where force 8 starts


def under(values: ArrayLike, limit: float = FOG) -> np.ndarray:
    """1 or 0, and NaN in a gap, so that its mean is a share."""
    values = np.asarray(values, float)
    return np.where(np.isnan(values), np.nan, values < limit)


def mean(values: ArrayLike) -> float:
    values = np.asarray(values, float)
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def share_under(values: ArrayLike, limit: float = FOG) -> float:
    return mean(under(values, limit))


def mean_by(values: ArrayLike, groups: ArrayLike, count: int, fewest: int = 1) -> np.ndarray:
    """The mean in each of the groups 0 to count − 1 that has enough values. Other groups are left out."""
    values, groups = np.broadcast_arrays(np.asarray(values, float), np.asarray(groups))
    known = ~np.isnan(values) & (groups >= 0) & (groups < count)
    which = groups[known].astype(np.intp)
    sums, sizes = np.bincount(which, values[known], count), np.bincount(which, minlength=count)
    return np.where(sizes >= fewest, sums / np.maximum(sizes, 1), np.nan)


def spells(visibility: ArrayLike, limit: float = FOG) -> tuple[np.ndarray, np.ndarray]:
    """The number of reports in each run under the limit, and whether its end was seen.

    A run that starts in a gap, or before the record, is left out: its age is unknown.
    """
    rows = np.atleast_2d(np.asarray(visibility, float))
    seen = np.pad(rows, ((0, 0), (1, 1)), constant_values=np.nan).ravel()
    low = seen < limit
    changes = np.flatnonzero(low[1:] != low[:-1]) + 1
    starts, ends = changes[::2], changes[1::2]
    begun = ~np.isnan(seen[starts - 1])
    return (ends - starts)[begun], ~np.isnan(seen[ends])[begun]


def spell_survival(visibility: ArrayLike, limit: float = FOG) -> np.ndarray:
    """The share of spells that last more than 0, 1, 2… reports, by Kaplan and Meier's estimate.

    A spell that runs into a gap counts for as long as it was seen to go on.
    """
    lengths, ended = spells(visibility, limit)
    if not len(lengths):
        return np.array([np.nan])
    endings = np.bincount(lengths[ended], minlength=lengths.max() + 1)
    going_on = len(lengths) - np.cumsum(np.bincount(lengths))
    return np.cumprod(1 - endings / np.maximum(endings + going_on, 1))


def spell_quantiles(
    visibility: ArrayLike, interval: float, levels: Sequence[float] = (0.5, 0.9), limit: float = FOG
) -> np.ndarray:
    """In seconds: the shortest length that these shares of spells do not exceed. A report is an interval."""
    over = 1 - spell_survival(visibility, limit)
    reached = over >= np.asarray(levels)[:, None] - 1e-9
    return np.where(reached.any(axis=1), reached.argmax(axis=1) * interval, np.nan)


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's, over the pairs that have both."""
    first, second = np.broadcast_arrays(np.asarray(first, float), np.asarray(second, float))
    both = ~np.isnan(first + second)
    first, second = first[both], second[both]
    if not len(first) or not np.ptp(first) or not np.ptp(second):
        return np.nan
    x, y = first - first.mean(), second - second.mean()
    return float(np.dot(x, y) / np.sqrt(np.dot(x, x) * np.dot(y, y)))


def autocorrelation(values: ArrayLike, interval: float, lags: Sequence[float]) -> np.ndarray:
    """At lags in seconds. The daily and yearly cycles are left in. For visibility, pass its logarithm."""
    values = np.asarray(values, float)
    return np.array(
        [
            np.nan if rest else correlation(values[..., : -int(steps) or None], values[..., int(steps) :])
            for steps, rest in (divmod(lag, interval) for lag in lags)
        ]
    )
