"""Subset simulation (Au and Beck 2001), with the adaptive moves of Papaioannou and others (2015).

Chains start from the least margins of a level, and wander where margins are as low. So each level holds a
known share of the one before, whatever shape it has.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .space import nudged

_KEPT, _LEVELS, _ACCEPTED = 0.25, 9, 0.35


class Chains(NamedTuple):
    """By run: those of the plain sample, and then those sailed here."""

    levels: np.ndarray
    shares: np.ndarray  # of all probability, that it stands for in the last level
    ancestors: np.ndarray  # the plain run that it descends from
    scores: np.ndarray


def subset_simulation(
    sail: Callable[[np.ndarray], np.ndarray],
    z: np.ndarray,
    margins: np.ndarray,
    runs: int,
    rng: np.random.Generator,
) -> Chains:
    """From a plain sample, with so many more runs."""
    total, chains = len(z) + runs, max(round(runs / _LEVELS * _KEPT / (1 - _KEPT)), 2)
    levels, ancestors, states = np.zeros(total, int), np.arange(total), np.arange(len(z))
    used, probability, step, bound = len(z), 1.0, 0.6, None
    z, margins = np.vstack([z, np.empty((runs, z.shape[1]))]), np.append(margins, np.empty(runs))
    while used < total:
        lower = max(np.quantile(margins[states], _KEPT, method="higher"), 0)
        if (below := states[margins[states] < lower]).size:
            bound = lower
        else:  # they tie, so they wander on at the same level
            below = states
        probability *= len(below) / len(states)
        tips = rng.permutation(np.resize(rng.permutation(below), chains))
        spread, visited, level = np.maximum(z[below].std(axis=0), 0.02), [tips.copy()], levels.max() + 1
        # Once every state is a violation, the rest of the runs only show more of them.
        while used < total and (len(visited) < 1 / _KEPT or bound == 0):
            new = np.arange(used, used := min(used + chains, total))
            moving = tips[: len(new)]
            z[new] = nudged(z[moving], step * spread, rng)
            margins[new], levels[new], ancestors[new] = sail(z[new]), level, ancestors[moving]
            accepted = np.ones(len(new), bool) if bound is None else margins[new] < bound
            moving[accepted] = new[accepted]
            step = min(step * math.exp(accepted.mean() - _ACCEPTED), 50)
            visited.append(moving.copy())
        states = np.concatenate(visited)
    return Chains(levels, np.bincount(states, minlength=total) * (probability / len(states)), ancestors, z)
