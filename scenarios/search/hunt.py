"""Hunting for violations: small populations, each climbing down one margin from its own start."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .space import nudged, probed

_FIRST, _BROOD, _PARENTS, _PATIENCE = 40, 20, 3, 7
_RUNS_FOR_EACH, _MOST_AT_ONCE = 2500, 64

# From scores, the margins of each requirement, and then of its parts: infinite where not exercised.
Sail = Callable[[np.ndarray], Mapping[str, np.ndarray]]


class _Population:
    """An evolution strategy whose children try steps of many sizes, in all scores or in a few."""

    def __init__(self, requirement: str, dimensions: int, rng: np.random.Generator) -> None:
        self.requirement, self._dimensions, self._rng = requirement, dimensions, rng
        self._starts = self._hunts = 0
        self._start_over()

    def _start_over(self) -> None:
        self._parents, self._margins = np.empty((0, self._dimensions)), np.empty(0)
        self._step, self._idle, self._hunts = 0.4, 0, self._hunts + 1

    def breed(self) -> np.ndarray:
        rng = self._rng
        if not len(self._parents):
            z, self._starts = rng.standard_normal((_FIRST, self._dimensions)), self._starts + 1
            # The first start is a plain sample, so that likely violations come first.
            return z if self._starts % 2 else probed(z, rng)
        # The best parent has about half of the children.
        parents = self._parents[np.minimum(rng.geometric(0.5, _BROOD), len(self._parents)) - 1]
        self._steps = np.minimum(self._step * np.exp(rng.uniform(-1.4, 1.4, _BROOD)), 1)
        shares = np.maximum(rng.choice([1, 0.4, 0.12], (_BROOD, 1)), 1 / max(self._dimensions, 1))
        luck = rng.random(parents.shape)
        moved = (luck < shares) | (luck == luck.min(axis=1, keepdims=True, initial=1))
        return nudged(parents, moved * self._steps[:, None] / np.sqrt(shares), rng)

    def select(self, children: np.ndarray, margins: np.ndarray) -> int | None:
        """The child that ends this hunt with a violation, if there is one."""
        # Where the condition has parts, each hunt follows the next of them.
        margins = margins[:, -1 - self._hunts % max(margins.shape[1] - 1, 1)]
        best = int(margins.argmin())
        if margins[best] < 0:
            self._start_over()
            return best
        if not len(self._parents):
            ahead = margins < np.median(margins)  # runs that tie say nothing about where to go
            children, margins = children[ahead], margins[ahead]
        elif margins[best] < self._margins[0]:
            gained = self._margins[0] - margins[best] > 1e-3 * margins[best]
            self._step, self._idle = (
                math.sqrt(self._step * self._steps[best]),
                (self._idle + 0.25) * (not gained),
            )
        else:
            self._step, self._idle = 0.6 * self._step, self._idle + 1
        z, margins = np.vstack([children, self._parents]), np.append(margins, self._margins)
        kept = np.argsort(margins, kind="stable")[:_PARENTS]
        self._parents, self._margins = z[kept], margins[kept]
        if self._idle > _PATIENCE:
            self._start_over()
        return None


def hunt(
    sail: Sail, requirements: Sequence[str], dimensions: int, budget: int, rng: np.random.Generator
) -> dict[str, list[int]]:
    """For each requirement, the numbers of the runs with which a hunt for it ended."""
    rounds = int(
        np.clip(budget / len(requirements) / _RUNS_FOR_EACH, 1, max(_MOST_AT_ONCE / len(requirements), 1))
    )
    populations = [_Population(name, dimensions, rng) for _ in range(rounds) for name in requirements]
    caught: dict[str, list[int]] = {name: [] for name in requirements}
    done = 0
    while done < budget:
        broods = [population.breed() for population in populations]
        margins, first = sail(z := np.vstack(broods)[: budget - done]), 0
        for population, brood in zip(populations, broods, strict=True):
            own = slice(first, first := first + len(brood))
            if (
                len(z[own])
                and (child := population.select(z[own], margins[population.requirement][own])) is not None
            ):
                caught[population.requirement].append(done + own.start + child)
        done += len(z)
    return caught
