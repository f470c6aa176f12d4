"""Sailing a batch of worlds to their end, with nothing recorded but how each voyage went."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import forecasters
from ..sim.env.policy import BatchPolicy, gives_orders
from ..sim.forecasts.derived import DerivedForecaster
from ..sim.plugins import Agent, BatchForecaster, MapForecaster
from ..sim.vessels.tables import ARRIVED, COLLIDED, GROUNDED, LEFT_DATA
from ..sim.vessels.voyages import voyage_figures
from ..sim.world import Setup, Worlds
from .compiler import CompiledScenario

# A batch is about a second of work, or less. These are its ticks over all ships: where a plug-in serves each
# world by itself, and where plug-ins serve all at once.
_TICKS_ONE_BY_ONE, _TICKS_TOGETHER = 3_000, 200_000
_MOST_WORLDS, _MOST_BYTES = 1024, 100_000_000
_USUAL_DELAY = 1.5  # times the passage

_MAP_CELL_BYTES = 16  # at each lead of a forecast


def batch_size(compiled: CompiledScenario) -> int:
    """It follows from the scenario alone, so that even a learned model gives the same bits each time."""
    worlds = compiled.draw([compiled.scenario.seed]).worlds
    together = _goes_unread(compiled) or all(
        isinstance(one, BatchPolicy | BatchForecaster | DerivedForecaster)
        or not (gives_orders(one) if isinstance(one, Agent) else one.gives)
        for one in _plugins(compiled)
    )
    # A scenario with a port leaves time for the longest fog, but most voyages end long before that.
    due = worlds.ships["due_at"][0]
    span = min(worlds.clocks["duration"][0], _USUAL_DELAY * due.max() if due.all() else np.inf)
    each = max(worlds.ships.size * span / worlds.clocks["tick"][0], 1)
    affordable = (_TICKS_TOGETHER if together else _TICKS_ONE_BY_ONE) / each
    state = worlds.sites.size * sum(getattr(one, "bytes_per_site", 0) for one in _plugins(compiled))
    state += sum(
        _MAP_CELL_BYTES * len(plan.lat) * len(plan.lon) * (len(one.leads) + 1)
        for plan in compiled.maps.values()
        for one in _plugins(compiled)
        if isinstance(one, MapForecaster | forecasters.Persistence)
    )
    return int(np.clip(min(affordable, _MOST_BYTES / (worlds.nbytes + state)), 1, _MOST_WORLDS))


def _plugins(compiled: CompiledScenario) -> list[Any]:
    return [choice.example for _, choice in compiled.uses.values()]


def _goes_unread(compiled: CompiledScenario) -> bool:
    """Whether no plug-in needs calling. A user's forecaster always does, since it might fail."""
    return all(
        not gives_orders(one) if isinstance(one, Agent) else type(one) in forecasters.BUNDLED
        for one in _plugins(compiled)
    )


def sail(compiled: CompiledScenario, worlds: Worlds, tell: Callable[[float], None] | None = None) -> None:
    """`tell` is told after each step what share of the time has passed."""
    from ..sim.engine import Engine

    engine, clocks = Engine(compiled.setup, worlds, unread=_goes_unread(compiled)), worlds.clocks
    while not clocks["over"].all():
        engine.step()
        if tell:
            tell(np.mean(np.where(clocks["over"], 1, clocks["now"] / clocks["duration"])).item())


def labels(compiled: CompiledScenario) -> dict[str, str]:
    vessel = compiled.scenario.vessels[0]
    forecaster = "+".join(use.label for use in vessel.forecasters) or "none"
    return {"agent": vessel.agent.label, "forecaster": forecaster}


def voyage_columns(setup: Setup, worlds: Worlds) -> dict[str, Any]:
    """The first vessel's figures and every requirement's margin, in worlds that are over."""
    from ..sim.env.reward import returns
    from ..sim.requirements.verdicts import final_margins

    margins, outcomes = final_margins(worlds), worlds.ships["outcome"]
    lost = np.isin(outcomes, (GROUNDED, COLLIDED, LEFT_DATA)).any(axis=1)
    return {
        **{name: np.array(values) for name, values in voyage_figures(worlds.ships[:, 0]).items()},
        "arrived": outcomes[:, 0] == ARRIVED,
        "passed": ~lost & ~(margins < 0).any(axis=1),
        "return": returns(setup, worlds),
        **{f"margin.{about.name}": margins[:, n] for n, about in enumerate(setup.requirements)},
        **{
            f"violated_for_s.{about.name}": checks["violated_for"].astype(float)
            for about, checks in zip(setup.requirements, worlds.checks.T, strict=True)
            if checks["always"].all()
        },
    }
