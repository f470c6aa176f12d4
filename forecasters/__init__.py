"""Forecasters: the interface, and the bundled ones."""

from ..sim.forecasts.derived import Nwp, Oracle
from ..sim.plugins import BatchForecaster, Duration, Forecaster, Length, Readings, Speed, Unit
from .baselines import NoForecast, Persistence

BUNDLED = (NoForecast, Persistence, Nwp, Oracle)

__all__ = [
    "BatchForecaster",
    "Duration",
    "Forecaster",
    "Length",
    "NoForecast",
    "Nwp",
    "Oracle",
    "Persistence",
    "Readings",
    "Speed",
    "Unit",
]
