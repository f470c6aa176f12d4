"""Forecasts of when fog will lift."""

from .data import ClearingData
from .forecaster import FogDissipation

__all__ = ["ClearingData", "FogDissipation"]
