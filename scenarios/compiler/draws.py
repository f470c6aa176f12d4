"""Drawing a scenario's distributions: a world is a seed and a named vector of uniforms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...sim.hashing import keys, uniforms
from ..distributions import Distribution, Number
from ..source import Key

MAX_DRAWS = 100


class Objection(NamedTuple):
    """Why some of a batch of worlds cannot be sailed."""

    rows: np.ndarray  # a mask of worlds
    key: Key
    explain: Callable[[int], str]
    by_chance: bool  # another draw might escape it


@dataclass
class Draws:
    """The values of a batch of worlds. Each is named by its key in the scenario."""

    seeds: np.ndarray
    given: Mapping[str, np.ndarray]  # uniforms that a sampler has set; the others are hashes of the seed
    uniforms: dict[str, np.ndarray] = field(default_factory=dict)
    values: dict[str, np.ndarray] = field(default_factory=dict)
    objections: list[Objection] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.seeds)

    def __call__(self, number: Number, key: Key, copies: int | None = None, attempt: int = 0) -> Any:
        """A fixed number as it is, or else a draw for each world, or for each of so many copies in each."""
        if not isinstance(number, Distribution):
            return number
        name = ".".join(map(str, key))
        if name in self.given and not attempt:
            drawn = np.asarray(self.given[name], float)
        elif copies is None:
            drawn = uniforms(self.seeds, name)
        else:
            drawn = uniforms(self.keys(name, copies), f"attempt {attempt}")
        value = number.quantile(drawn)
        if not attempt:
            self.uniforms[name], self.values[name] = drawn, value
        return value

    def keys(self, name: str, copies: int | None = None) -> np.ndarray:
        """Keys for the kernels' own randomness."""
        first = keys(self.seeds, name)
        return (
            first if copies is None else keys(first[:, None] + np.arange(copies, dtype=np.uint64), name)
        ).view(np.int64)

    def object(self, rows: Any, key: Key, explain: Callable[[int], str], *, by_chance: bool) -> None:
        if np.any(rows):
            self.objections.append(Objection(np.broadcast_to(rows, self.size), key, explain, by_chance))


def is_drawn(*numbers: Any) -> bool:
    return any(isinstance(number, Distribution) for number in numbers)
