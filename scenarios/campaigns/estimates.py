"""Estimates with 95% intervals, from runs that are independent or that share a finite record."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv, stdtrit

_TAIL, _Z = 0.025, 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def named(self, name: str) -> dict[str, float]:
        return {name: self.value, "low": self.low, "high": self.high}


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class Grouping(NamedTuple):
    """For each run, the part of a record that it was drawn from."""

    blocks: np.ndarray  # long enough to be independent of each other; numbered from 0
    spells: np.ndarray | None  # each about one piece of weather


def clopper_pearson(hits: float, runs: float) -> Estimate:
    """The exact binomial interval. The counts may be effective ones, and so not whole."""
    low = betaincinv(hits, runs - hits + 1, _TAIL) if hits > 0 else 0.0
    high = betaincinv(hits + 1, runs - hits, 1 - _TAIL) if hits < runs else 1.0
    return Estimate(hits / runs, float(low), float(high))


def runs_to_show(probability: float, allowed: float) -> int | None:
    """About how many independent runs would bring the interval under a limit, at this rate."""
    runs = 1.0
    while clopper_pearson(probability * runs, runs).high > allowed:
        if (runs := math.ceil(runs * 1.02)) > 1e12:
            return None
    return int(runs)


def weighted_sum(contributions: np.ndarray, variance: float) -> Estimate:
    """Fay and Feuer's (1997) gamma interval: exact for equal weights, and wide for a few heavy ones."""
    total, heaviest = float(contributions.sum()), float(contributions.max())
    variance = max(variance, 1e-12 * total**2)
    low = gammaincinv(total**2 / variance, _TAIL) * variance / total
    raised, spread = total + heaviest, variance + heaviest**2
    high = gammaincinv(raised**2 / spread, 1 - _TAIL) * spread / raised
    return Estimate(min(total, 1), min(float(low), 1), min(float(high), 1))


def jackknife(sums: np.ndarray, sizes: np.ndarray) -> tuple[float, int]:
    """The variance of a mean, from leaving out each block in turn; and its degrees of freedom."""
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    if len(sizes) < 2:
        return math.inf, 1
    without = (sums.sum() - sums) / (sizes.sum() - sizes)
    return float(without.var() * (len(sizes) - 1)), len(sizes) - 1


def widening(freedom: int) -> float:
    """How much a variance that is itself estimated must be raised, to be used as if it were known."""
    return float(stdtrit(freedom, 1 - _TAIL) / _Z) ** 2


class Evidence(NamedTuple):
    """How some runs hang together. Each method takes a value for each of them."""

    groupings: Sequence[Grouping] = ()

    def where(self, mask: np.ndarray | slice) -> "Evidence":
        return Evidence(
            [
                Grouping(blocks[mask], spells if spells is None else spells[mask])
                for blocks, spells in self.groupings
            ]
        )

    def probability(self, hits: np.ndarray, unknown: np.ndarray | None = None) -> Estimate:
        """Runs that are `unknown` count as hits, except for the lower end."""
        if not len(hits):
            return UNKNOWN
        if unknown is not None and unknown.any():
            return self.probability(hits | unknown)._replace(low=self.probability(hits).low)
        share, runs = float(hits.mean()), float(len(hits))
        if not self.groupings:
            return clopper_pearson(int(hits.sum()), runs)
        # Korn and Graubard (1998): the exact interval, for the independent runs that these are worth.
        if (variance := self._block_variance(hits)) == math.inf:
            return Estimate(share, 0.0, 1.0)
        if variance > 0:
            runs = min(runs, share * (1 - share) / variance)
        _, low, high = clopper_pearson(share * runs, runs)
        unseen = self.unseen()
        return Estimate(share, min(low, 1 - unseen), max(high, unseen))

    def unseen(self) -> float:
        """How common a kind of weather could be, that the record happens to lack."""
        spells = [len(np.unique(one.spells)) for one in self.groupings if one.spells is not None]
        return clopper_pearson(0, min(spells)).high if spells and min(spells) else 0.0

    def mean(self, values: np.ndarray, least_variance: float = 0.0) -> Estimate:
        if len(values) < 2:
            return UNKNOWN._replace(value=float(values[0])) if len(values) else UNKNOWN
        own = values.var(ddof=1) / len(values) * widening(len(values) - 1)
        reach = _Z * math.sqrt(max(own, self._block_variance(values), least_variance))
        return Estimate(mean := float(values.mean()), mean - reach, mean + reach)

    def difference(self, hits: np.ndarray, baseline: np.ndarray) -> Estimate:
        """Of two probabilities on the same seeds, by Bonett and Price (2012). It always has width."""
        runs = len(hits) + 2
        gained, lost = (np.sum(hits & ~baseline) + 1) / runs, (np.sum(baseline & ~hits) + 1) / runs
        changes = hits.astype(float) - baseline
        reach = _Z * math.sqrt(
            max((gained + lost - (gained - lost) ** 2) / runs, self._block_variance(changes))
        )
        value, centre = float(changes.mean()), float(gained - lost)
        low, high = min(centre - reach, value), max(centre + reach, value)
        return Estimate(value, max(low, -1), min(high, 1))

    def share_of_gap(self, hits: np.ndarray, floor: np.ndarray, ceiling: np.ndarray) -> Estimate:
        """How much of the way from one probability to another a third has come, by the delta method."""
        gain, gap = floor.astype(float) - hits, floor.astype(float) - ceiling
        if not self.difference(floor, ceiling).low > 0:
            return UNKNOWN
        share = float(gain.sum() / gap.sum())
        _, low, high = self.mean(gain - share * gap, least_variance=2 / len(hits) ** 2)
        return Estimate(share, share + low / float(gap.mean()), share + high / float(gap.mean()))

    def _block_variance(self, values: np.ndarray) -> float:
        found = (
            jackknife(np.bincount(one.blocks, values), np.bincount(one.blocks)) for one in self.groupings
        )
        return max((variance * widening(freedom) for variance, freedom in found), default=0.0)
