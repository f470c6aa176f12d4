"""Subset simulation (Au and Beck 2001), with the adaptive moves of Papaioannou and others (2015).

Chains start from the least margins of a level, and wander where margins are as low. So each level holds a
known share of the one before, whatever shape it has.
"""

import math
from typing import NamedTuple

import numpy as np

from .space import Sail, nudged

_KEPT, _ACCEPTED = 0.25, 0.35

# The first simulation has room for so many levels. A second is worth making with so many chains.
_MOST_LEVELS, _LEAST_CHAINS = 9, 20


class Chains(NamedTuple):
    """By run: those of a plain sample, and then those that were sailed from it."""

    levels: np.ndarray
    shares: np.ndarray  # of all probability, that it stands for in the last level
    ancestors: np.ndarray  # the plain run that it descends from


def subset_simulation(
    sail: Sail, z: np.ndarray, margins: np.ndarray, runs: int, rng: np.random.Generator
) -> Chains:
    """From a plain sample, with so many more runs.

    How many levels it takes is not known beforehand, so a second simulation spends what the first leaves.
    """
    per_chain = 1 / _KEPT - 1  # runs in each level
    first = _simulate(
        sail, z, margins, runs, max(round(runs / _MOST_LEVELS / per_chain), 2), rng, thrifty=True
    )
    if not (left := len(z) + runs - len(first.levels)):
        return first
    chains = int(left / (1 / _KEPT + per_chain * max(first.levels.max(), 1)))
    z, margins = sail(round(chains / _KEPT))
    second = _simulate(sail, z, margins, left - len(z), chains, rng, thrifty=False)
    weight = left / (left + len(first.levels))
    return Chains(
        np.append(first.levels, second.levels + first.levels.max() + 1),
        np.append(first.shares * (1 - weight), second.shares * weight),
        np.append(first.ancestors, second.ancestors + first.ancestors.max() + 1),
    )


def _simulate(
    sail: Sail,
    z: np.ndarray,
    margins: np.ndarray,
    runs: int,
    chains: int,
    rng: np.random.Generator,
    thrifty: bool,
) -> Chains:
    """Once it has its estimate, further runs only show more violations. If `thrifty`, it leaves them."""
    total = len(z) + runs
    levels, ancestors, states = np.zeros(total, int), np.arange(total), np.arange(len(z))
    used, probability, step, bound = len(z), 1.0, 0.6, None
    z, margins = np.vstack([z, np.empty((runs, z.shape[1]))]), np.append(margins, np.empty(runs))
    while used < total:
        lower = max(np.quantile(margins[states], _KEPT, method="higher"), 0)
        if thrifty and not lower and total - used > _LEAST_CHAINS * (levels.max() + 2) / _KEPT:
            break
        if (below := states[margins[states] < lower]).size:
            bound = lower
        else:  # they tie, so they wander on at the same level
            below = states
        probability *= len(below) / len(states)
        tips = rng.permutation(np.resize(rng.permutation(below), chains))
        spread, visited, level = np.maximum(z[below].std(axis=0), 0.02), [tips.copy()], levels.max() + 1
        while used < total and (len(visited) < 1 / _KEPT or bound == 0):
            new = np.arange(used, used := min(used + chains, total))
            moving = tips[: len(new)]
            z[new], margins[new] = sail(nudged(z[moving], step * spread, rng))
            levels[new], ancestors[new] = level, ancestors[moving]
            accepted = np.ones(len(new), bool) if bound is None else margins[new] < bound
            moving[accepted] = new[accepted]
            step = min(step * math.exp(accepted.mean() - _ACCEPTED), 50)
            visited.append(moving.copy())
        states = np.concatenate(visited)
    shares = np.bincount(states, minlength=used) * (probability / len(states))
    return Chains(levels[:used], shares, ancestors[:used])
