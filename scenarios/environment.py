"""Gymnasium's entry points for `offing/Route-v0`: from its keyword arguments to compiled scenarios."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..sim.env.single import RouteEnv
from ..sim.env.vector import RouteVectorEnv
from ..sim.errors import InputError, suggest
from ..sim.world import Setup, Worlds
from .compiler import CompiledScenario
from .opening import open_scenario
from .registry import PluginSource
from .suites import with_levels

Made = TypeVar("Made")

MAX_SCENARIOS = 100  # each has an engine of its own

_FORMS = "a name or a file, (scenario, weight), or {'scenario': …, 'weight': …, 'overrides': {…}}"

# Drawing may test points against a prepared polygon, which shapely does not allow two threads to do.
_DRAWING = threading.Lock()


class Entry(NamedTuple):
    scenario: str | Path
    weight: float = 1.0
    overrides: Mapping[str, Any] = {}


@dataclass(frozen=True)
class ScenarioSource:
    compiled: CompiledScenario
    weight: float

    @property
    def setup(self) -> Setup:
        return self.compiled.setup

    def worlds(self, seeds: np.ndarray) -> Worlds:
        with _DRAWING:
            return self.compiled.draw(seeds).worlds

    def __deepcopy__(self, memo: object) -> "ScenarioSource":
        return self


@dataclass(frozen=True)
class Curriculum:
    """What an environment's episodes are drawn from."""

    entries: tuple[Entry, ...]
    forecasters: Sequence[str] | None
    overrides: Mapping[str, Any]
    plugins: tuple[PluginSource, ...]

    def changed(self, overrides: Mapping[str, Any] | None, scenario: Any) -> "Curriculum":
        if not isinstance(overrides, Mapping | None):
            raise InputError(f"overrides must be a mapping, as in {{'duration': '9 h'}}, not {overrides!r}.")
        kept = {key: value for key, value in self.overrides.items() if key not in (overrides or {})}
        entries = self.entries if scenario is None else read_entries(scenario)
        return Curriculum(entries, self.forecasters, kept | dict(overrides or {}), self.plugins)

    def sources(self) -> list[ScenarioSource]:
        # The forecaster comes first, so that an override can change it or its options.
        first = {} if self.forecasters is None else {"vessels.0.forecasters": list(self.forecasters)}
        return [
            ScenarioSource(
                open_scenario(
                    entry.scenario,
                    agent="follow-route",  # it gives no orders, and so leaves the helm to the learner
                    overrides={**first, **entry.overrides, **self.overrides},
                    plugins=self.plugins,
                ),
                entry.weight,
            )
            for entry in self.entries
        ]


def read_entries(scenario: Any) -> tuple[Entry, ...]:
    """One scenario, a list of them with or without weights, or a mapping from each to its weight."""
    if isinstance(scenario, Mapping) and "scenario" not in scenario:
        scenario = list(scenario.items())
    listed = scenario if isinstance(scenario, list | tuple) else [scenario]
    if not 1 <= len(listed) <= MAX_SCENARIOS:
        raise InputError(f"Expected 1 to {MAX_SCENARIOS:,} scenarios, not {len(listed):,}.")
    entries = tuple(level for item in listed for level in _levels(_read_entry(item)))
    if not any(entry.weight for entry in entries):
        raise InputError("At least one scenario needs a weight above 0.")
    return entries


def _levels(entry: Entry) -> list[Entry]:
    """A suite's levels share its weight."""
    names = with_levels([entry.scenario])
    return [Entry(name, entry.weight / len(names), entry.overrides) for name in names]


def _read_entry(item: Any) -> Entry:
    try:
        if isinstance(item, Mapping):
            entry = Entry(**item)
        else:
            entry = Entry(*item) if isinstance(item, list | tuple) else Entry(item)
    except TypeError:
        entry = None
    if entry is None or not (isinstance(entry.scenario, str | Path) and isinstance(entry.overrides, Mapping)):
        raise InputError(f"Cannot read the scenario {item!r}. Expected {_FORMS}.")
    if not (isinstance(entry.weight, Real) and 0 <= entry.weight < math.inf):
        raise InputError(
            f"The weight of {entry.scenario} must be a number of at least 0, not {entry.weight!r}."
        )
    return entry


def _curriculum(
    scenario: Any = "storm-field",
    forecaster: str | Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
) -> Curriculum:
    forecasters = [forecaster] if isinstance(forecaster, str) else forecaster
    return Curriculum(read_entries(scenario), forecasters, {}, tuple(plugins)).changed(overrides, None)


def _make(kind: Callable[..., Made], arguments: dict[str, Any]) -> Made:
    of_curriculum, of_kind = list(signature(_curriculum).parameters), list(signature(kind).parameters)[1:]
    for name in arguments:
        if name not in (*of_curriculum, *of_kind):
            raise InputError(
                f"The environment has no option {name!r}. {suggest(name, [*of_curriculum, *of_kind])}"
            )
    curriculum = _curriculum(**{name: arguments[name] for name in of_curriculum if name in arguments})
    return kind(curriculum, **{name: arguments[name] for name in of_kind if name in arguments})


def make_env(**arguments: Any) -> RouteEnv:
    return _make(RouteEnv, arguments)


def make_vector_env(**arguments: Any) -> RouteVectorEnv:
    return _make(RouteVectorEnv, arguments)


# Gymnasium reads the render modes from the entry point.
vars(make_env)["metadata"] = RouteEnv.metadata
