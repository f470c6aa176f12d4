"""Guessing from readings alone where a fog bank or a storm lies.

Visibility falls toward either, and a storm's wind blows round its centre. The lookout tries a ring of places
about the ship against the last half hour's readings, and assumes the worst of the one that fits best.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ...sim.earth import KNOT
from ...sim.records import toward
from ...sim.sensors.readings import Readings
from ...sim.weather.tables import SKY, SYSTEM, describe_systems
from .chart import Chart
import os
T=lambda k,d: float(os.environ.get(k,d))

# What it takes a system to be like: metres, the share of the visibility left in its core, and its wind.
_CORE, _DECAY, _THICKEST, _GALE = T("CORE",6000.0), T("DECAY",3500.0), 0.03, 42 * KNOT
_INFLOW = math.radians(20)

# The places tried: by bearing, and by decay lengths outside the core.
_RING = np.outer(np.exp(2j * np.pi * np.arange(24) / 24), _CORE + _DECAY * np.array([-0.5, 0, 0.15, 0.3, 0.5, 0.7, 0.95, 1.25, 1.6, 2, 2.5])).ravel()

# Seconds: a reading's weight falls by e in the first and it is dropped after the second; a system that is no
# longer felt is remembered for the third; and the background follows the readings over the last.
_FADING, _WINDOW, _REMEMBERED, _SETTLING = T("FADE",900.0), 1800.0, T("REM",1800.0), T("SETTLE",7200.0)

# Standard errors of the logarithm of visibility, of its background, and of the wind in m/s.
_HAZE_ERROR, _BACKGROUND_ERROR, _WIND_ERROR = T("HE",0.1), T("BE",0.15), T("WE",3.0)

# A system must explain the readings this much better than plain weather does.
_EVIDENCE = T("EV",3.0)


class Sighting(NamedTuple):
    time: float
    centre: complex
    is_storm: bool


class Lookout:
    def __init__(self, chart: Chart) -> None:
        self._chart, self.sightings = chart, list[Sighting]()
        self._log: deque[np.ndarray] = deque()  # rows of time, place, log visibility and wind, by site
        self._clear, self._breeze, self._looked_at = math.nan, complex(math.nan), -math.inf

    def look(self, readings: Readings, place: complex) -> bool:
        """Take in the readings, with the ship at a place. Returns whether the sightings changed."""
        now, before = readings.time, self.sightings
        self._note_down(readings, self._chart.east_at(place))
        self.sightings = [one for one in before if now - one.time < _REMEMBERED]
        found = self._best_fit(now, place) if self._log else None
        if found:
            self.sightings = [*(one for one in self.sightings if abs(one.centre - found.centre) > T("SAME",1.0)*_CORE), found]
        return self.sightings != before

    def systems(self) -> np.ndarray:
        """SYSTEM rows for the sightings, which are steady and stand still."""
        rows = np.zeros(len(self.sightings), SYSTEM)
        if len(rows):
            _, centres, storms = map(np.array, zip(*self.sightings, strict=True))
            lat, lon = self._chart.lat_lon(centres)
            shape = {"core_radius": _CORE, "influence_radius": _CORE + _DECAY * math.log(20)}
            life = {"onset": -np.inf, "lifetime": np.inf, "motion": 0j}
            kind = {"peak_wind": _GALE * storms, "is_fog": ~storms, "core_visibility": 300.0}
            describe_systems(rows, lat=lat, lon=lon, **shape, **life, **kind)
        return rows

    def _note_down(self, readings: Readings, east: complex) -> None:
        taken = readings.time - np.fmin(readings.age("visibility"), readings.age("wind_speed"))
        new = taken > self._looked_at
        if new.any():
            haze = np.log(np.maximum(readings.latest("visibility"), 1.0))
            wind = -east * readings.latest("wind_speed") * toward(readings.latest("wind_from"))
            self._log.append(np.array([taken, self._chart.place_of(readings.normals), haze, wind])[:, new])
            self._settle(taken[new].max(), np.fmax.reduce(haze[new]), wind[new][0])
        while self._log and self._log[0][0, 0].real < readings.time - _WINDOW:
            self._log.popleft()

    def _settle(self, time: float, haze: float, wind: complex) -> None:
        """The background is quick to clear and slow to thicken."""
        share = 1 - math.exp(-(time - self._looked_at) / _SETTLING)
        if not math.isnan(haze):
            rate = max(share, 0.3) if haze > self._clear else share
            self._clear = haze if math.isnan(self._clear) else self._clear + rate * (haze - self._clear)
        if np.isfinite(wind):
            self._breeze = self._breeze + share * (wind - self._breeze) if np.isfinite(self._breeze) else wind
        self._looked_at = time

    def _best_fit(self, now: float, place: complex) -> Sighting | None:
        time, places, haze, wind = np.concatenate(self._log, axis=1)
        weight, haze, gust = np.exp((time.real - now) / _FADING), haze.real - self._clear, wind - self._breeze
        seen, felt = weight * ~np.isnan(haze), weight * np.isfinite(gust)
        haze, gust = np.nan_to_num(haze), np.nan_to_num(gust)
        calm = float(felt @ abs(gust) ** 2) / _WIND_ERROR**2
        plain = _misfit(haze, seen) + calm
        if plain < _EVIDENCE:
            return None
        inward = place + _RING[:, None] - places
        apart = abs(inward)
        effect = np.exp(np.minimum(_CORE - apart, 0) / _DECAY)
        hazy = _misfit(haze - np.log(1 - T("A",0.9) * effect), seen)
        swirl = np.exp(1j * math.copysign(math.pi / 2 - _INFLOW, -self._chart.origin[2]))
        blown = effect * (_GALE * swirl * inward / (apart + 1) - np.nan_to_num(self._breeze))
        misfits = np.array([hazy + calm, hazy + abs(gust - blown) ** 2 @ felt / _WIND_ERROR**2])
        is_storm, best = np.unravel_index(misfits.argmin(), misfits.shape)
        return Sighting(now, place + _RING[best], bool(is_storm)) if misfits.min() < plain - _EVIDENCE else None


def _misfit(error: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """χ² over the last axis, once the background has shifted as far as it plausibly may."""
    shift = (error @ weight) ** 2 / (weight.sum() + (_HAZE_ERROR / _BACKGROUND_ERROR) ** 2)
    return (error**2 @ weight - shift) / _HAZE_ERROR**2
