"""A scenario's named uniforms as one vector, and as the standard normal scores in which searches move."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import ndtr, ndtri

from ...sim.errors import InputError
from ..compiler import CompiledScenario
from ..compiler.draws import Draws, is_drawn
from ..compiler.weather import system_entries
from ..source import dotted

MAX_DIMENSIONS, MAX_SCORES = 1000, 50_000_000

# No scenario's normal reaches farther than this score.
FARTHEST = 6.0

# From scores, or for the seeds' own a count: the scores that were sailed, and their margins, infinite where
# not exercised. Of columns of margins, the first is the whole condition's and the rest are its parts'.
Sail = Callable[[np.ndarray | int], tuple[np.ndarray, np.ndarray]]


class Space:
    def __init__(self, compiled: CompiledScenario, runs: int) -> None:
        compiled.conditioning.refuse_search()
        self._compiled = compiled
        drawn = compiled.draw([compiled.scenario.seed]).uniforms
        self.size, self.indices = 0, dict[str, np.ndarray]()
        for name, own in drawn.items():
            self.indices[name] = self.size + np.arange(own.size).reshape(own.shape[1:])
            self.size += own.size
        if self.size > MAX_DIMENSIONS or self.size * runs > MAX_SCORES:
            raise InputError(
                f"The scenario draws {self.size:,} numbers for each of {runs:,} runs. A search takes at most "
                f"{MAX_DIMENSIONS:,} a run, and {MAX_SCORES:,} in all."
            )

    def uniforms(self, z: np.ndarray) -> dict[str, np.ndarray]:
        flat = np.clip(ndtr(z), 2.0**-53, 1 - 2.0**-53)
        return {name: flat[:, index] for name, index in self.indices.items()}

    def scores_of(self, uniforms: Mapping[str, np.ndarray]) -> np.ndarray:
        """Of the first world."""
        return ndtri(np.concatenate([[], *(np.ravel(uniforms[name][0]) for name in self.indices)]))

    def own_scores(self, seeds: np.ndarray) -> np.ndarray:
        """Those of the seeds' first draws, whether or not those could be sailed."""
        draw, z = Draws(seeds.astype(np.uint64), {}), np.empty((len(seeds), self.size))
        for name, index in self.indices.items():
            z[:, index] = ndtri(draw.hashed(name, index.size if index.ndim else None))
        return z

    def of_entry(self, entry: str) -> np.ndarray:
        """Where the scores of an entry of storms or fog lie, by copy and key."""
        own = [index for name, index in self.indices.items() if name.startswith(f"{entry}.") and index.ndim]
        return np.stack(own, axis=1) if own else np.zeros((0, 0), int)

    def families(self) -> list[np.ndarray]:
        """The same for each entry whose copies can change places."""
        entries = system_entries(self._compiled.scenario.weather)
        found = [self.of_entry(dotted(key)) for key, entry in entries if not is_drawn(entry.count)]
        return [family for family in found if len(family) > 1]


def probed(z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With one score of each point drawn evenly from its whole range, to reach what gives no warning."""
    if z.size:
        z[np.arange(len(z)), rng.integers(z.shape[1], size=len(z))] = rng.uniform(-FARTHEST, FARTHEST, len(z))
    return z


def nudged(z: np.ndarray, steps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random move that keeps standard normal scores so. A step of 1 draws a score anew."""
    steps = np.minimum(steps, 1)
    return z * np.sqrt(1 - steps**2) + steps * rng.standard_normal(z.shape)
