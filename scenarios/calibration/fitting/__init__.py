"""Fitting a climate to a station's record, by the method of simulated moments."""

from .climate import FittedClimate, fit_climate

__all__ = ["FittedClimate", "fit_climate"]
