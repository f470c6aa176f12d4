"""The worlds of coming episodes. Drawing costs about a millisecond a call, so they are drawn far ahead."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from ..hashing import uniforms
from ..world import Setup, Worlds
from .seeds import next_seeds

# Worlds are kept ready up to about this many bytes, and this many for each slot.
_STOCK_BYTES, _DEEPEST = 12_000_000, 128


class Source(Protocol):
    """A scenario, as the environment needs it."""

    @property
    def setup(self) -> Setup: ...

    @property
    def weight(self) -> float: ...

    def worlds(self, seeds: np.ndarray) -> Worlds: ...


class Supply:
    """Each slot has a chain of seeds, and each seed chooses one of the sources by their weights."""

    def __init__(self, sources: Sequence[Source], seeds: np.ndarray) -> None:
        """`seeds` are those of each slot's present episode."""
        self.sources, self.seeds = sources, seeds
        weights = np.array([source.weight for source in sources])
        self._edges = np.cumsum(weights)[:-1] / weights.sum()
        self.examples = [source.worlds(np.zeros(1, np.int64)) for source in sources]
        largest = max(example.nbytes for example in self.examples)
        self._depth = int(np.clip(_STOCK_BYTES // (largest * len(seeds)), 1, _DEEPEST))
        self._empty()

    def _empty(self) -> None:
        # Row `slot × depth + place` of these holds an episode, and a slot goes round its places.
        rows = len(self.seeds) * self._depth
        self.stocks = [Worlds(*(np.zeros((rows, *t.shape[1:]), t.dtype) for t in e)) for e in self.examples]
        self._stocked_seeds, self._chosen = np.zeros(rows, np.int64), np.zeros(rows, np.intp)
        self._place, self._ready = np.zeros((2, len(self.seeds)), np.intp)
        self._last_seeds = self.seeds.copy()

    def start_from(self, slots: np.ndarray, seeds: np.ndarray) -> None:
        """Have the next episodes of some slots take these seeds."""
        self._stock(slots * self._depth + self._place[slots], seeds)
        self._ready[slots], self._last_seeds[slots] = 1, seeds

    def take(self, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The source of the next episode of each of some slots, and its row in that source's stock."""
        if not self._ready[slots].all():
            self._restock()
        place = self._place[slots]
        rows = slots * self._depth + place
        self._place[slots] = (place + 1) % self._depth
        self._ready[slots] -= 1
        self.seeds[slots] = self._stocked_seeds[rows]
        return self._chosen[rows], rows

    def _restock(self) -> None:
        rows, seeds, last = [], [], self._last_seeds.copy()
        for ahead in range(self._ready.min(), self._depth):
            slots = np.flatnonzero(self._ready <= ahead)
            last[slots] = following = next_seeds(last[slots])
            rows.append(slots * self._depth + (self._place[slots] + ahead) % self._depth)
            seeds.append(following)
        self._stock(np.concatenate(rows), np.concatenate(seeds))
        self._ready[:], self._last_seeds = self._depth, last

    def _stock(self, rows: np.ndarray, seeds: np.ndarray) -> None:
        chosen = np.searchsorted(self._edges, uniforms(seeds, "scenario"), side="right")
        for number in np.unique(chosen):
            own = chosen == number
            self.stocks[number].put(rows[own], self.sources[number].worlds(seeds[own]))
        self._stocked_seeds[rows], self._chosen[rows] = seeds, chosen

    def __getstate__(self) -> dict[str, Any]:
        """The stock follows from the seeds, so a copy draws its own."""
        return {name: vars(self)[name] for name in ("sources", "seeds", "examples", "_edges", "_depth")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._empty()
