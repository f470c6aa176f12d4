"""Checking and running scenarios. Names are imported on first use, so that checking loads no kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..sim.errors import InputError, RunError
    from .authoring import available, check, new
    from .backtesting.running import backtest
    from .backtesting.trial import Backtest
    from .calibration.running import Calibration, calibrate
    from .campaigns.falsifying import Falsification, falsify
    from .campaigns.result import Campaign, open_campaign
    from .campaigns.running import campaign
    from .comparison import compare
    from .compiler import CompiledScenario
    from .evaluation import evaluate, evaluation_seeds
    from .inspection import inspect_file, inspect_files
    from .loader import json_schema, load_scenario
    from .opening import open_scenario
    from .received_maps import wind_maps
    from .result import RunResult
    from .simulation import Simulation, run
    from .source import bundled_scenarios
    from .training import Training, train
    from .true_weather import weather_at, write_weather_grid

_MODULES = {
    "Backtest": ".backtesting.trial",
    "Calibration": ".calibration.running",
    "Campaign": ".campaigns.result",
    "CompiledScenario": ".compiler",
    "Falsification": ".campaigns.falsifying",
    "InputError": "..sim.errors",
    "RunError": "..sim.errors",
    "RunResult": ".result",
    "Simulation": ".simulation",
    "Training": ".training",
    "available": ".authoring",
    "backtest": ".backtesting.running",
    "bundled_scenarios": ".source",
    "calibrate": ".calibration.running",
    "campaign": ".campaigns.running",
    "check": ".authoring",
    "compare": ".comparison",
    "evaluate": ".evaluation",
    "evaluation_seeds": ".evaluation",
    "falsify": ".campaigns.falsifying",
    "inspect_file": ".inspection",
    "inspect_files": ".inspection",
    "json_schema": ".loader",
    "load_scenario": ".loader",
    "new": ".authoring",
    "open_campaign": ".campaigns.result",
    "open_scenario": ".opening",
    "run": ".simulation",
    "train": ".training",
    "weather_at": ".true_weather",
    "wind_maps": ".received_maps",
    "write_weather_grid": ".true_weather",
}

__all__ = [
    "Backtest",
    "Calibration",
    "Campaign",
    "CompiledScenario",
    "Falsification",
    "InputError",
    "RunError",
    "RunResult",
    "Simulation",
    "Training",
    "available",
    "backtest",
    "bundled_scenarios",
    "calibrate",
    "campaign",
    "check",
    "compare",
    "evaluate",
    "evaluation_seeds",
    "falsify",
    "inspect_file",
    "inspect_files",
    "json_schema",
    "load_scenario",
    "new",
    "open_campaign",
    "open_scenario",
    "run",
    "train",
    "weather_at",
    "wind_maps",
    "write_weather_grid",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
