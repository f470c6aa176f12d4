"""Sampling a rare violation, by adaptive importance sampling.

Stage 0 is a plain sample. A descent leads from it to violations, and side descents look for causes that its
own hid. The remaining stages are counted: each is unbiased whatever came before it, and so is their mean.

Where no tilt fits the least margins, as when several storms must meet, subset simulation takes over.
"""

from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from .basins import basins
from .descent import LEADING, Descent
from .space import Sail
from .subset import subset_simulation
from .tilt import Tilt

LEAST_RUNS = 1000

# Shares of all runs.
_PLAIN, _PILOT, _SIDE_PILOT, _SCOUTS, _ALL_PILOTS = 0.1, 0.05, 0.03, 0.1, 0.72
_LEAST_STAGE, _LARGEST_STAGE, _SCOUTS_FOR_EACH_SCORE = 100, 5000, 100
_COUNTED_STAGES = (1, 2, 3, 4)  # their sizes, in proportion

_WITHIN_SIGHT = 3  # with so many violations, even a poor tilt does better than subset simulation
_MOST_BASINS = 2
_MOSTLY = 0.4  # of a tilt
_NEGLIGIBLE = 0.03  # of the probability that has been found


class Sampling(NamedTuple):
    """What was sailed, in order."""

    method: Literal["plain sampling", "importance sampling", "subset simulation"]
    stages: np.ndarray  # 0 is the plain sample
    shares: np.ndarray  # of all probability, that each run stands for; 0 for one that only showed the way
    lineages: np.ndarray  # runs of different lineages are independent; -1 for those that are not counted
    cut_short: bool = False  # the runs ran out while it was closing in on another cause


def plain_runs(runs: int) -> int:
    return round(_PLAIN * runs)


def sample_rare(sail: Sail, level: Tilt, runs: int, rng: np.random.Generator) -> Sampling:
    sampler = _Sampler(sail, level, runs, rng)
    main = sampler.descent(_PILOT)
    main.add(level, plain_runs(runs))
    if np.mean(main.margins < 0) >= LEADING:
        main.add(level, runs - plain_runs(runs))
    while sampler.has_room(main.size) and not (main.reached or main.stalled):
        # With nothing to lean toward, the tails may yet hold something.
        tilt = main.next_tilt()
        main.add(tilt if tilt.leans or len(main.stages) != 2 else level.probing(), main.size)
    if main.stalled and main.violations < _WITHIN_SIGHT:
        return sampler.by_subsets(main)
    return sampler.by_importance(main)


class _Sampler:
    def __init__(self, sail: Sail, level: Tilt, runs: int, rng: np.random.Generator) -> None:
        self._sail_stage, self._level, self._runs, self._rng = sail, level, runs, rng
        self._sizes: list[int] = []
        self._cut_short = False

    def _sail(self, z: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        self._sizes.append(z if isinstance(z, int) else len(z))
        return self._sail_stage(z)

    def descent(self, share: float, **confinement: Any) -> Descent:
        size = int(np.clip(share * self._runs, _LEAST_STAGE, _LARGEST_STAGE))
        return Descent(self._sail, self._rng, size, **confinement)

    def has_room(self, count: int) -> bool:
        return sum(self._sizes) + count <= _ALL_PILOTS * self._runs

    def by_importance(self, main: Descent) -> Sampling:
        runs = self._runs
        if sum(self._sizes) == runs:
            return Sampling("plain sampling", np.zeros(runs, int), np.full(runs, 1 / runs), np.arange(runs))
        tilts = [main.next_tilt()]
        if main.reached and not main.misfits:  # or there are no runs to spare
            tilts += self._other_causes(main, tilts[0])
        guides, tilt = sum(self._sizes), Tilt.blend(tilts)
        edges = np.cumsum([0, *_COUNTED_STAGES]) * (runs - guides) // sum(_COUNTED_STAGES)
        for number, count in enumerate(np.diff(edges).tolist()):
            main.add((main.next_tilt() if number else tilt).probing(), count)
        counted = [np.exp(-own.log_ratio(z)) for own, z in main.stages[-len(_COUNTED_STAGES) :]]
        shares = np.concatenate([np.zeros(guides), *counted]) / (runs - guides)
        lineages = np.maximum(np.arange(runs) - guides, -1)
        return Sampling("importance sampling", _numbered(self._sizes), shares, lineages, self._cut_short)

    def _other_causes(self, main: Descent, tilt: Tilt) -> list[Tilt]:
        """Descents on each part of the condition that has held, with causes pinned, and in other hollows."""
        plain, columns, found = main.stages[0][1], main.columns[0], [tilt]
        negligible, pins = _NEGLIGIBLE * main.probability(), np.zeros(plain.shape[1], bool)

        def from_plain(**confinement: Any) -> list[Tilt]:
            (side := self.descent(_SIDE_PILOT, **confinement)).take(self._level, plain, columns)
            return self._follow(side, negligible)

        for part in np.flatnonzero((np.vstack(main.columns) < 0).sum(axis=0) < main.violations / 4):
            found += from_plain(guide=part)
        while (more := np.any(list(map(_mostly_moved, found)), axis=0)).sum() > pins.sum() and not more.all():
            pinned, pins = np.where(more, plain[columns[:, 0].argmax()], np.nan), more
            found += self._follow(self.descent(_SIDE_PILOT, pinned=pinned), negligible)
        cut_short, violations = self._cut_short, main.scores[main.margins < 0]
        hollows = basins(plain, columns[:, 0], np.flatnonzero(_mostly_moved(tilt)))
        for basin in islice((one for one in hollows if not one.holds(violations).any()), _MOST_BASINS):
            found += from_plain(basin=basin)
        self._cut_short = cut_short  # most hollows are only noise, so leaving one is no cause for doubt
        return found[1:]

    def _follow(self, side: Descent, negligible: float) -> list[Tilt]:
        """A tilt toward the violations that it leads to, if any."""
        dimensions = self._level.turns.shape[1]
        scouts = max(min(_SCOUTS_FOR_EACH_SCORE * dimensions, round(_SCOUTS * self._runs)), side.size)
        # Where nothing shows at first, it looks in the tails, and then once more everywhere.
        untried = [(self._level.probing(), scouts), (self._level, round(_SCOUTS * self._runs))]
        while not (side.reached or side.misfits > 1):
            if side.stages and (tilt := side.next_tilt()).leans:
                if side.probability() < negligible:
                    break
                count = side.size
            elif untried:
                tilt, count = untried.pop(0)
            else:
                break
            if not self.has_room(count):
                self._cut_short |= tilt.leans and not side.misfits
                break
            side.add(tilt, count)
        return [side.next_tilt(violations_only=True)] if side.violations else []

    def by_subsets(self, main: Descent) -> Sampling:
        def sail(z: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
            z, columns = self._sail_stage(z)
            return z, columns[:, 0]

        plain, pilots = self._sizes[0], sum(self._sizes[1:])
        start = main.stages[0][1], main.margins[:plain]
        chains = subset_simulation(sail, *start, self._runs - plain - pilots, self._rng)
        stages = np.append(_numbered(self._sizes), chains.levels[plain:] + len(self._sizes) - 1)
        shares = np.insert(chains.shares, [plain] * pilots, 0)
        return Sampling(
            "subset simulation", stages, shares, np.insert(chains.ancestors, [plain] * pilots, -1)
        )


def _numbered(sizes: list[int]) -> np.ndarray:
    return np.repeat(np.arange(len(sizes)), sizes)


def _mostly_moved(tilt: Tilt) -> np.ndarray:
    """A mask of scores."""
    moved = np.zeros(tilt.turns.shape[1])
    for lobe, share in zip(*tilt.mixture, strict=True):
        moved[np.unique(tilt.turns[:, lobe.active])] += share
    return moved > _MOSTLY
