"""The ocean's weather in each world: its climate, and the tracks of scripted and recorded lows."""

import logging
from typing import Any

import numpy as np

from ...sim.earth import MEAN_RADIUS
from ...sim.records import fill, toward
from ...sim.weather.ocean.shapes import GALE, usual_pressure_fall
from ...sim.weather.ocean.tracks import fixes_of, with_fixes
from ..distributions import Number
from ..schema import Low, Scenario
from ..source import Key, dotted
from .draws import Draws
from .recorded_lows import recorded_lows
from .replay import Replayed

log = logging.getLogger("offing")

_AGES = np.linspace(0, 1, 25)  # of a scripted low's fixes
_FIRST_WIND = 0.3  # of the peak, at both ends of its life
_HIGHEST_LATITUDE = 85.0


class OceanPlan:
    def __init__(self, scenario: Scenario, replayed: Replayed, window: tuple[float, float]) -> None:
        self._weather = weather = scenario.weather
        self._climate = None if "wind" in replayed.fields else weather.ocean
        if weather.ocean and not self._climate:
            log.info("The real wind replaces that of weather.ocean, with its depressions and cyclones.")
        self._scripted = [
            (("weather", kind, index), low)
            for kind in ("depressions", "cyclones")
            for index, low in enumerate(getattr(weather, kind))
        ]
        self._recorded = recorded_lows(scenario, window)
        self.exists = bool(self._climate or self._scripted or self._recorded)

    @property
    def track_names(self) -> list[str]:
        """In the order of the tracks among a world's systems."""
        scripted = [f"{kind[:-1]} {index + 1}" for (_, kind, index), _ in self._scripted]
        return [*scripted, *(storm.name for entry in self._recorded for storm in entry.storms)]

    def sources(self) -> dict[str, str]:
        sources = {"wind": "generated, as an ocean's"} if self._climate else {}
        if recorded := [entry.source for entry in self._recorded if entry.storms]:
            sources["cyclones"] = "; ".join(recorded)
        return sources

    def draw(self, skies: np.ndarray, systems: np.ndarray, draw: Draws) -> np.ndarray:
        """Complete the skies, and return the systems with the fixes after them."""
        weather, key = self._weather, ("weather", "ocean")
        if climate := self._climate:
            fill(
                skies,
                has_prevailing=True,
                warmth_by_latitude=not {"air_temperature", "dew_point", "sea_temperature"}
                & weather.model_fields_set,
                prevailing=draw(climate.prevailing, (*key, "prevailing")),
                depression_rate=draw(climate.depressions, (*key, "depressions")),
                cyclone_rate=draw(climate.cyclones, (*key, "cyclones")),
                low_strength=draw(climate.strength, (*key, "strength")),
            )
        tracks = [_scripted(low, key, skies, draw) for key, low in self._scripted]
        tracks += [track for entry in self._recorded for track in entry.draw(skies, draw)]
        return with_fixes(skies, systems, tracks) if self.exists else systems


def _scripted(low: Low, key: Key, skies: np.ndarray, draw: Draws) -> np.ndarray:
    def value(number: Number | None, *names: str) -> Any:
        return draw.column(number, (*key, *names))

    lifetime, peak, frontal = (
        value(low.lifetime, "lifetime"),
        value(low.peak_wind, "peak_wind"),
        key[1] == "depressions",
    )
    speed, heading = value(low.motion.speed, "motion", "speed"), value(low.motion.toward, "motion", "toward")
    faster = turn = 0.0
    if final := low.final_motion:
        faster = value(final.speed, "final_motion", "speed") - speed
        turn = (value(final.toward, "final_motion", "toward") - heading + 180) % 360 - 180
    middles = (_AGES[1:] + _AGES[:-1]) / 2
    steps = (
        (speed + faster * middles)
        * toward(heading + turn * middles)
        * lifetime
        * np.degrees(_AGES[1] / MEAN_RADIUS)
    )
    lat = _summed(value(low.position.lat, "position", "lat"), steps.imag).clip(
        -_HIGHEST_LATITUDE, _HIGHEST_LATITUDE
    )
    eastward = steps.real / np.cos(np.radians(lat[:, 1:] + lat[:, :-1]) / 2)

    grown = 1 - (2 * _AGES - 1) ** 4
    wind = peak * (_FIRST_WIND + (1 - _FIRST_WIND) * grown)
    spread = np.sqrt(np.maximum(wind - GALE, 0) / np.maximum(peak - GALE, 1e-6))
    gale_radius, peak_radius = value(low.gale_radius, "gale_radius"), value(low.peak_radius, "peak_radius")
    fall = skies["pressure"][:, None] - value(low.central_pressure, "central_pressure")
    return fixes_of(
        draw.keys(dotted(key))[:, None],
        value(low.onset, "onset") + lifetime * _AGES,
        lat,
        _summed(value(low.position.lon, "position", "lon"), eastward),
        peak_wind=wind,
        frontal=float(frontal),
        peak_radius=peak_radius,
        gale_radii=(gale_radius * (0.5 + 0.5 * spread))[..., None],
        pressure_fall=fall * usual_pressure_fall(wind, frontal) / usual_pressure_fall(peak, frontal),
        presence=np.minimum(2 * grown, 1),
    )


def _summed(first: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.cumsum(np.hstack([first, steps]), axis=1)
