"""Sampling a rare violation: adaptive importance sampling by the cross-entropy method (Rubinstein 1997).

Stage 0 is a plain sample. Each pilot stage then leans toward the least margins so far, until they are
violations. A second descent, with what the first one moved held harmless, looks for a cause that the first
one hid. The remaining stages are counted: each is unbiased whatever came before it, and so is their mean.

Where no tilt fits the least margins, as when several storms must meet, subset simulation takes over.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from .subset import Sail, subset_simulation
from .tilt import Tilt

LEAST_RUNS = 1000

# Shares of all runs.
_PLAIN, _PILOT, _SECOND_PILOTS, _ALL_PILOTS = 0.1, 0.05, 0.25, 0.7
_LEAST_STAGE, _LARGEST_STAGE = 100, 5000
_COUNTED_STAGES = (1, 2, 3, 4)  # their sizes, in proportion

# Shares of a stage: the runs with the least margins, toward which the next one leans; the violations that end
# a descent; and the runs that must match the leaders before them for a tilt to count as fitting.
_LEADING, _VIOLATING, _FITTING = 0.16, 0.04, 0.3
_MOST_MISFITS = 3  # in a row
_WITHIN_SIGHT = 3  # with so many violations, even a poor tilt does better than subset simulation
_MOSTLY = 0.4  # of a tilt


class Sampling(NamedTuple):
    """What was sailed, in order."""

    method: Literal["plain sampling", "importance sampling", "subset simulation"]
    stages: np.ndarray  # 0 is the plain sample
    shares: np.ndarray  # of all probability, that each run stands for; 0 for one that only showed the way
    lineages: np.ndarray  # runs of different lineages are independent; -1 for those that are not counted
    scores: np.ndarray
    tilt: Tilt  # the last


class _Descent:
    """Stages that lean ever further. Scores that are `pinned` are sailed so, whatever is drawn."""

    def __init__(
        self, sail: Sail, level: Tilt, rng: np.random.Generator, size: int, pinned: np.ndarray | None = None
    ) -> None:
        self._sail, self._level, self._rng, self._size, self._pinned = sail, level, rng, size, pinned
        self.stages: list[tuple[Tilt, np.ndarray]] = []
        self.margins, self.misfits = np.empty(0), 0

    @property
    def reached(self) -> bool:
        return bool(np.sum(self.margins < 0) >= _VIOLATING * self._size)

    def add(self, tilt: Tilt, count: int) -> None:
        if self._pinned is None:
            z, margins = self._sail(tilt.sample(count, self._rng) if tilt.leans else count)
        else:
            z = tilt.sample(count, self._rng)
            _, margins = self._sail(np.where(np.isnan(self._pinned), z, self._pinned))
        # Where few runs differ from the rest at all, no method can do better than to keep drawing.
        if self.stages and np.sum(self._leaders()) >= 0.5 * _LEADING * self._size:
            fits = tilt.leans and np.mean(margins < self._bound()) >= _FITTING
            self.misfits = 0 if fits else self.misfits + 1
        self.stages.append((tilt, z))
        self.margins = np.append(self.margins, margins)

    def descend(self, most_runs: float) -> None:
        while (
            not self.reached and len(self.margins) + self._size <= most_runs and self.misfits < _MOST_MISFITS
        ):
            if self._pinned is not None and self.stages and not self._leaders().any():
                return  # nothing that is left free makes any difference
            self.add(self.next_tilt() if self.stages else self._level, self._size)

    def next_tilt(self) -> Tilt:
        """Toward the leaders, each weighed against all stages together (the balance heuristic)."""
        z = np.vstack([z for _, z in self.stages])[self._leaders()]
        logs = -np.logaddexp.reduce([tilt.log_ratio(z) + math.log(len(own)) for tilt, own in self.stages])
        return self.stages[-1][0].refitted(z, np.exp(logs - logs.max(initial=-np.inf)), self._rng)

    def _leaders(self) -> np.ndarray:
        """Runs that tie with the rest, as where no storm was near, say nothing about where to go."""
        return self.margins < self._bound()

    def _bound(self) -> float:
        count = round(_LEADING * self._size)
        return max(np.partition(self.margins, count)[count], 0)


def sample_rare(sail: Sail, level: Tilt, runs: int, rng: np.random.Generator) -> Sampling:
    """A margin that was not exercised is infinite."""
    size = int(np.clip(_PILOT * runs, _LEAST_STAGE, _LARGEST_STAGE))
    main = _Descent(sail, level, rng, size)
    main.add(level, plain_runs(runs))
    if np.mean(main.margins < 0) >= _LEADING:
        main.add(level, runs - len(main.margins))
        return _plain(main, level)
    main.descend(_ALL_PILOTS * runs)
    pilots = [z for _, z in main.stages]
    if main.misfits >= _MOST_MISFITS and np.sum(main.margins < 0) < _WITHIN_SIGHT:
        return _by_subsets(sail, level, pilots, main.margins, runs, rng)

    tilt = main.next_tilt()
    pinned = _made_harmless(tilt, pilots[0], main.margins)
    if main.reached and not main.misfits and pinned is not None:
        other = _Descent(sail, level, rng, max(round(0.6 * size), _LEAST_STAGE), pinned)
        other.descend(min(_SECOND_PILOTS * runs, _ALL_PILOTS * runs - len(main.margins)))
        pilots += [z for _, z in other.stages]
        if np.any(other.margins < 0):
            tilt = tilt.blended(other.next_tilt())

    guides = sum(map(len, pilots))
    edges = np.cumsum([0, *_COUNTED_STAGES]) * (runs - guides) // sum(_COUNTED_STAGES)
    for number, count in enumerate(np.diff(edges).tolist()):
        main.add(tilt := main.next_tilt() if number else tilt, count)
    if len(main.margins) == runs and not any(own.leans for own, _ in main.stages):
        return _plain(main, level)
    counted = main.stages[-len(_COUNTED_STAGES) :]
    weights = np.concatenate([np.zeros(guides), *(np.exp(-own.log_ratio(z)) for own, z in counted)])
    sailed = [*pilots, *(z for _, z in counted)]
    lineages = np.maximum(np.arange(runs) - guides, -1)
    shares = weights / (runs - guides)
    return Sampling("importance sampling", _numbered(sailed), shares, lineages, np.vstack(sailed), tilt)


def plain_runs(runs: int) -> int:
    return round(_PLAIN * runs)


def _plain(descent: _Descent, level: Tilt) -> Sampling:
    z = np.vstack([z for _, z in descent.stages])
    return Sampling(
        "plain sampling", _numbered([z]), np.full(len(z), 1 / len(z)), np.arange(len(z)), z, level
    )


def _by_subsets(
    sail: Sail,
    level: Tilt,
    pilots: list[np.ndarray],
    margins: np.ndarray,
    runs: int,
    rng: np.random.Generator,
) -> Sampling:
    plain, spent = len(pilots[0]), len(margins) - len(pilots[0])
    chains = subset_simulation(sail, pilots[0], margins[:plain], runs - len(margins), rng)
    stages = np.append(_numbered(pilots), chains.levels[plain:] + len(pilots) - 1)
    shares, lineages = (
        np.insert(chains.shares, [plain] * spent, 0),
        np.insert(chains.ancestors, [plain] * spent, -1),
    )
    return Sampling(
        "subset simulation", stages, shares, lineages, np.vstack([*pilots, chains.scores[plain:]]), level
    )


def _numbered(stages: list[np.ndarray]) -> np.ndarray:
    return np.repeat(np.arange(len(stages)), list(map(len, stages)))


def _made_harmless(tilt: Tilt, plain: np.ndarray, margins: np.ndarray) -> np.ndarray | None:
    """The scores that a tilt mostly moves, as in the safest plain run, and NaN for any others."""
    moved = np.zeros(plain.shape[1])
    for lobe, share in zip(*tilt.mixture, strict=True):
        moved[np.unique(tilt.turns[:, lobe.active])] += share
    pinned = np.where(moved > _MOSTLY, plain[margins[: len(plain)].argmax()], np.nan)
    return pinned if 0 < np.isnan(pinned).sum() < len(pinned) else None
