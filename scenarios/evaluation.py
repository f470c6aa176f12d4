"""Scoring an agent on many seeds of a scenario, on the batched engine."""

from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..sim.env.seeds import FIRST_EVALUATION_SEED
from ..sim.errors import InputError
from .batch import batch_size, labels, sail, voyage_columns
from .opening import Choices, open_scenario

if TYPE_CHECKING:
    import pandas as pd

MAX_SEEDS = 10_000_000


def evaluation_seeds(count: int) -> range:
    """The first of the seeds that are kept for evaluation. No environment draws them by itself."""
    if not 1 <= count <= MAX_SEEDS:
        raise InputError(f"Expected 1 to {MAX_SEEDS:,} seeds, not {count:,}.")
    return range(FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + count)


def read_seeds(seeds: Any) -> np.ndarray:
    """Listed, or counted from the first evaluation seed."""
    if isinstance(seeds, Real) and float(seeds).is_integer():
        seeds = evaluation_seeds(int(float(seeds)))
    listed = np.array(list(islice(seeds, MAX_SEEDS + 1)) if isinstance(seeds, Iterable) else [])
    if not 1 <= len(listed) <= MAX_SEEDS:
        raise InputError(f"seeds must be a count or a list of 1 to {MAX_SEEDS:,}.")
    return listed


def evaluate(
    source: str | Path,
    seeds: int | Iterable[int] = 1000,
    *,
    progress: Callable[[float], None] | None = None,
    **choices: Unpack[Choices],
) -> "pd.DataFrame":
    """A row for the first vessel's voyage on each seed, the same as `run` gives for that seed.

    `seeds` are listed, or counted from the first evaluation seed. The rest are `open_scenario`'s arguments.
    """
    import pandas as pd

    if choices.get("seed") is not None:
        raise InputError("evaluate takes seeds, as in seeds=[7] or seeds=range(100), and no seed.")
    listed = read_seeds(seeds)
    compiled = open_scenario(source, **choices)
    size, parts = batch_size(compiled), []
    for first in range(0, len(listed), size):
        worlds = compiled.draw(listed[first : first + size]).worlds

        def tell(share: float, first: int = first, count: int = worlds.size) -> None:
            if progress:
                progress((first + share * count) / len(listed))

        sail(compiled, worlds, progress and tell)
        columns = voyage_columns(compiled.setup, worlds)
        parts.append(pd.DataFrame({"seed": worlds.clocks["seed"].copy(), **labels(compiled), **columns}))
    return pd.concat(parts, ignore_index=True)
