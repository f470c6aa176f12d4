"""Scoring an agent on many seeds of a scenario, on the batched engine."""

from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..sim.engine import Engine
from ..sim.env.reward import returns
from ..sim.env.seeds import FIRST_EVALUATION_SEED
from ..sim.errors import InputError
from ..sim.requirements.verdicts import final_margins
from ..sim.vessels.tables import ARRIVED, COLLIDED, GROUNDED, LEFT_DATA
from ..sim.vessels.voyages import voyage_figures
from .compiler import CompiledScenario
from .opening import Choices, open_scenario

if TYPE_CHECKING:
    import pandas as pd

MAX_SEEDS = 10_000_000

# A batch has at most so many worlds, and about so many bytes of them.
_BATCH, _BATCH_BYTES = 1024, 100_000_000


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
    world_bytes = compiled.draw(listed[:1]).worlds.nbytes
    size, parts = int(np.clip(_BATCH_BYTES // world_bytes, 1, _BATCH)), []
    for first in range(0, len(listed), size):
        batch = listed[first : first + size]

        def tell(share: float, first: int = first, count: int = len(batch)) -> None:
            if progress:
                progress((first + share * count) / len(listed))

        parts.append(pd.DataFrame(_sail(compiled, batch, tell)))
    return pd.concat(parts, ignore_index=True)


def _sail(compiled: CompiledScenario, seeds: np.ndarray, tell: Callable[[float], None]) -> dict[str, Any]:
    setup, worlds = compiled.setup, compiled.draw(seeds).worlds
    engine, clocks = Engine(setup, worlds), worlds.clocks
    while not clocks["over"].all():
        engine.step()
        tell(np.mean(np.where(clocks["over"], 1, clocks["now"] / clocks["duration"])).item())
    margins, outcomes, vessel = final_margins(worlds), worlds.ships["outcome"], setup.vessels[0]
    lost = np.isin(outcomes, (GROUNDED, COLLIDED, LEFT_DATA)).any(axis=1)
    figures = voyage_figures(worlds.ships[:, 0])
    return {
        "seed": clocks["seed"].copy(),
        "agent": vessel.agent.label,
        "forecaster": "+".join(choice.label for choice in vessel.forecasters) or "none",
        **{name: np.array(values) for name, values in figures.items()},
        "arrived": outcomes[:, 0] == ARRIVED,
        "passed": ~lost & ~(margins < 0).any(axis=1),
        "return": returns(setup, worlds),
        **{f"margin.{about.name}": margins[:, n] for n, about in enumerate(setup.requirements)},
    }
