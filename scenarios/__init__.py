"""Checking and running scenarios. Names are imported on first use, so that checking loads no kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..sim.errors import InputError, RunError
    from .authoring import available, check, new
    from .compiler import CompiledScenario
    from .inspection import inspect_file
    from .loader import bundled_scenarios, json_schema, load_scenario
    from .opening import open_scenario
    from .result import RunResult
    from .simulation import Simulation, run
    from .true_weather import weather_at, write_weather_grid

_MODULES = {
    "CompiledScenario": ".compiler",
    "InputError": "..sim.errors",
    "RunError": "..sim.errors",
    "RunResult": ".result",
    "Simulation": ".simulation",
    "available": ".authoring",
    "bundled_scenarios": ".loader",
    "check": ".authoring",
    "inspect_file": ".inspection",
    "json_schema": ".loader",
    "load_scenario": ".loader",
    "new": ".authoring",
    "open_scenario": ".opening",
    "run": ".simulation",
    "weather_at": ".true_weather",
    "write_weather_grid": ".true_weather",
}

__all__ = [
    "CompiledScenario",
    "InputError",
    "RunError",
    "RunResult",
    "Simulation",
    "available",
    "bundled_scenarios",
    "check",
    "inspect_file",
    "json_schema",
    "load_scenario",
    "new",
    "open_scenario",
    "run",
    "weather_at",
    "write_weather_grid",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
