"""Forecasters: the interface, and the bundled ones."""

from ..sim.data.maps import MapRecord, Maps, MapTrainingData, WindForecast
from ..sim.forecasts.derived import Nwp, Oracle
from ..sim.forecasts.series import Series, TrainingData
from ..sim.plugins import (
    BatchForecaster,
    ClearingForecaster,
    Duration,
    Forecaster,
    Grid,
    Length,
    MapForecaster,
    Readings,
    Speed,
    Unit,
)
from .baselines import Climatology, NoForecast, Persistence
from .clearing import ClearingData, FogDissipation
from .low_vis_lstm import LowVisibilityLstm
from .nowcast import Nowcast
from .seadl import SeADL
from .wind import Ridge, WindUnet

BUNDLED = (
    NoForecast,
    Persistence,
    Climatology,
    Nowcast,
    SeADL,
    LowVisibilityLstm,
    FogDissipation,
    WindUnet,
    Ridge,
    Nwp,
    Oracle,
)

__all__ = [
    "BatchForecaster",
    "ClearingData",
    "ClearingForecaster",
    "Climatology",
    "Duration",
    "FogDissipation",
    "Forecaster",
    "Grid",
    "Length",
    "LowVisibilityLstm",
    "MapForecaster",
    "MapRecord",
    "MapTrainingData",
    "Maps",
    "NoForecast",
    "Nowcast",
    "Nwp",
    "Oracle",
    "Persistence",
    "Readings",
    "Ridge",
    "SeADL",
    "Series",
    "Speed",
    "TrainingData",
    "Unit",
    "WindForecast",
    "WindUnet",
]
