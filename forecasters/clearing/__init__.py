"""Forecasts of when fog will lift."""

from .forecaster import FogDissipation
from .spells import ClearingData

__all__ = ["ClearingData", "FogDissipation"]
