"""Guessing from readings alone where a fog bank or a storm lies.

Visibility falls toward either, and a storm's wind blows round its centre. The lookout tries systems of a few
sizes all about the ship against the last half hour's readings, and assumes the worst of the best fit.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ...sim.earth import KNOT
from ...sim.records import toward
from ...sim.sensors.readings import Readings
from ...sim.weather.conditions import INFLOW_ANGLE
from ...sim.weather.tables import SYSTEM, describe_systems
from .chart import Chart

# The systems tried: by bearing, radius of the core, and decay lengths from the ship to the core.
_BEARINGS = np.exp(2j * np.pi * np.arange(24) / 24)
_RADII, _GAPS = np.array([6000.0, 2200.0]), [-0.4, 0, 0.25, 0.5, 0.8, 1.15, 1.6, 2.3]
_DECAY = 0.6  # the decay length, in radii
_RADIUS = np.tile(np.repeat(_RADII, len(_GAPS)), len(_BEARINGS))[:, None]
_OFFSET = np.outer(_BEARINGS, np.outer(_RADII, 1 + _DECAY * np.array(_GAPS))).reshape(-1, 1)

# In a core: the share of the visibility that is lost, as fitted; the visibility and wind, as assumed.
_DIMMING, _THICK, _GALE = 0.9, 300.0, 42 * KNOT

_GOOD = 15e3  # a visibility that no limit is likely to exceed

# Seconds: a reading's weight falls by e in the first; readings and sightings are dropped after the second;
# the background follows the readings over the third; and a system is taken to die out in the last.
_FADING, _KEPT, _SETTLING, _LASTING = 900.0, 1800.0, 7200.0, 6 * 3600.0

# Standard errors of the logarithm of visibility, of its background, and of the wind in m/s.
_HAZE_ERROR, _BACKGROUND_ERROR, _WIND_ERROR = 0.1, 0.15, 3.0

# A system must lower χ² by this much, and be felt: some reading must be under this share of the background.
_EVIDENCE, _NOTICED = 3.0, 0.8


class Sighting(NamedTuple):
    time: float
    centre: complex
    radius: float
    is_storm: bool


class Lookout:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._sightings = chart, list[Sighting]()
        self._log: deque[np.ndarray] = deque()  # rows of time, place, log visibility and wind, by site
        self._clear, self._breeze, self._looked_at = math.nan, complex(math.nan), -math.inf

    @property
    def clear(self) -> float:
        """The visibility outside any system, or a good one if that is better or unknown."""
        return math.exp(self._clear) if self._clear < math.log(_GOOD) else _GOOD

    def look(self, readings: Readings, place: complex) -> bool:
        """Take in the readings, with the ship at a place. Returns whether the sightings have changed."""
        now, before = readings.time, self._sightings
        self._sightings = [one for one in before if now - one.time < _KEPT]
        if self._note_down(readings, place) and (found := self._best_fit(now, place)):
            others = (one for one in self._sightings if abs(one.centre - found.centre) > one.radius)
            self._sightings = [*others, found]
        return self._sightings != before

    def systems(self) -> np.ndarray:
        """SYSTEM rows for the sightings, which are at their height and stand still."""
        rows = np.zeros(len(self._sightings), SYSTEM)
        if len(rows):
            times, centres, radii, storms = map(np.array, zip(*self._sightings, strict=True))
            lat, lon = self._chart.lat_lon(centres)
            shape = {"core_radius": radii, "influence_radius": radii * (1 + _DECAY * math.log(20))}
            life = {"onset": times - _LASTING, "lifetime": 2 * _LASTING, "motion": 0j}
            kind = {"peak_wind": _GALE * storms, "is_fog": ~storms, "core_visibility": _THICK}
            describe_systems(rows, lat=lat, lon=lon, **shape, **life, **kind)
        return rows

    def _note_down(self, readings: Readings, place: complex) -> bool:
        """Returns whether a new reading stands out from the background."""
        taken = readings.time - np.fmin(readings.age("visibility"), readings.age("wind_speed"))
        if not (new := taken > self._looked_at).any():
            return False
        haze = np.log(np.maximum(readings.latest("visibility"), 1.0))
        wind = (
            -self._chart.east_at(place) * readings.latest("wind_speed") * toward(readings.latest("wind_from"))
        )
        self._log.append(np.array([taken, self._chart.place_of(readings.normals), haze, wind])[:, new])
        while len(self._log) > 1 and self._log[0][0, 0].real < readings.time - _KEPT:
            self._log.popleft()
        haze, wind = haze[new], wind[new]
        self._settle(float(taken[new].max()), float(np.fmax.reduce(haze)), complex(wind[0]))
        return ((haze < self._clear + math.log(_NOTICED)) | (abs(wind - self._breeze) > _WIND_ERROR)).any()

    def _settle(self, time: float, haze: float, wind: complex) -> None:
        """The background is quick to clear and slow to thicken."""
        share, self._looked_at = 1 - math.exp(-(time - self._looked_at) / _SETTLING), time
        if math.isnan(self._clear):
            self._clear = haze
        elif not math.isnan(haze):
            self._clear += (haze - self._clear) * (1 - (1 - share) ** 8 if haze > self._clear else share)
        if np.isfinite(wind):
            self._breeze = self._breeze + share * (wind - self._breeze) if np.isfinite(self._breeze) else wind

    def _best_fit(self, now: float, place: complex) -> Sighting | None:
        time, places, haze, wind = np.concatenate(self._log, axis=1)
        weight, haze, gust = np.exp((time.real - now) / _FADING), haze.real - self._clear, wind - self._breeze
        seen, felt = np.where(haze == haze, weight, 0), np.where(gust == gust, weight, 0) / _WIND_ERROR**2
        haze, gust = np.where(seen, haze, 0), np.where(felt, gust, 0)
        calm, inward = abs(gust) ** 2 @ felt, place + _OFFSET - places
        apart = abs(inward)
        effect = np.exp(np.minimum(1 - apart / _RADIUS, 0) / _DECAY)
        hazy = _misfit(haze - np.log(1 - _DIMMING * effect), seen)
        swirl = _GALE * np.exp(1j * math.copysign(math.pi / 2 - INFLOW_ANGLE, -self._chart.origin[2]))
        unexplained = gust - effect * (inward * (swirl / (apart + 1)) - (self._breeze if felt.any() else 0))
        misfits = np.array([hazy + calm, hazy + (unexplained.real**2 + unexplained.imag**2) @ felt])
        if not misfits.min() < _misfit(haze, seen) + calm - _EVIDENCE:
            return None
        is_storm, best = divmod(int(misfits.argmin()), len(_OFFSET))
        return Sighting(now, place + _OFFSET[best, 0], _RADIUS[best, 0], bool(is_storm))


def _misfit(error: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """χ² over the last axis, once the background has shifted as far as it plausibly may."""
    shift = (error @ weight) ** 2 / (weight.sum() + (_HAZE_ERROR / _BACKGROUND_ERROR) ** 2)
    return (error**2 @ weight - shift) / _HAZE_ERROR**2
