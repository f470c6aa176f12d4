"""The climate in each world's sky."""

import logging
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from ...sim.earth import MEAN_RADIUS, to_normal
from ...sim.records import opaque, toward
from ...sim.weather.local.tables import CLIMATE
from ...sim.weather.tables import QUANTITIES
from ...sim.world import Worlds
from ..distributions import Number
from ..schema import Climate, Weather
from .draws import Draws, is_drawn

log = logging.getLogger("offing")

_KEY = ("weather", "climate")
_GROUPS = tuple(name for name in CLIMATE.names or () if CLIMATE[name].names)

_GIVEN = tuple(name for name in QUANTITIES if name not in ("current", "wave_height", "wave_from"))
_NEVER = -1000.0  # the onset of a kind of fog that is switched off
_DETAIL = 0.1  # of a patch's size: samples this far apart cannot miss its extremes
_REACH = 1000e3  # metres from its position, past which a climate is likely the wrong one
_TROPIC = 0.4  # the sine of its latitude


def numbers_of(climate: Climate) -> Iterator[tuple[str, str, int | None, Number]]:
    """Each with its group, its name and its place in a list."""
    for group in _GROUPS:
        for name, value in getattr(climate, group) or ():
            if isinstance(value, tuple):
                yield from ((group, name, index, number) for index, number in enumerate(value))
            else:
                yield group, name, None, value


def put(rows: np.ndarray, group: str, name: str, index: int | None, value: Any) -> None:
    rows[group][name][... if index is None else (..., index)] = value


def axes_at(lat: Any, lon: Any, bearing: Any) -> np.ndarray:
    """Earth-centred: along a bearing, to its left, and up."""
    up, east = to_normal(lat, lon), to_normal(0.0, np.add(lon, 90))
    heading = np.expand_dims(toward(bearing), -1)
    along = east * np.real(heading) + np.cross(up, east) * np.imag(heading)
    return np.stack(np.broadcast_arrays(along, np.cross(up, along), up), axis=-2)


def warn_of_misplaced_climate(worlds: Worlds) -> None:
    """By the first world. A climate keeps its seasons wherever it is put, while the sun does not."""
    climate = worlds.skies["climate"][0]
    middle, air = climate["axes"][2], climate["air_temperature"]["usual"]
    nearest = MEAN_RADIUS * np.arccos(min((worlds.waypoints["position"][0] @ middle).max(), 1.0))
    if nearest > _REACH:
        message = (
            "No waypoint is within %s km of weather.climate.position, so this is another region's climate."
        )
        log.warning(message, f"{nearest // 1000:,.0f}")
    january, july = air[0], air[3]
    if abs(middle[2]) > _TROPIC and (july - january) * middle[2] < 0:
        log.warning(
            "The climate's air is warmer in winter than in summer at its position. Lists by season begin "
            "with January in both hemispheres."
        )


class ClimatePlan:
    """What is the same in every world is worked out once."""

    def __init__(self, weather: Weather, climate: Climate) -> None:
        self._weather, self._climate = weather, climate
        self.fixed, self._drawn = np.zeros(1, CLIMATE), []
        for kind in ("radiation_fog", "advection_fog"):
            self.fixed[kind]["onset"] = _NEVER
        for group, name, index, number in numbers_of(climate):
            if is_drawn(number):
                self._drawn.append((group, name, index, number))
            else:
                put(self.fixed, group, name, index, number)

    def sources(self, replayed: Container[str]) -> dict[str, str]:
        named = f"the climate of {self._climate.like.name}" if self._climate.like else "its climate"
        return {name: f"generated, from {named}" for name in _GIVEN if name not in replayed}

    def draw(self, skies: np.ndarray, draw: Draws) -> None:
        """Complete skies whose other fields are drawn."""
        climate, rows = self._climate, np.repeat(opaque(self.fixed), draw.size).view(CLIMATE)
        for group, name, index, number in self._drawn:
            # One distribution that was typed for a whole list is drawn once.
            listed = getattr(getattr(climate, group), name)
            place = () if index is None or all(other is number for other in listed) else (index,)
            put(rows, group, name, index, draw(number, (*_KEY, group, name, *place)))
        lat, lon = (draw(getattr(climate.position, n), (*_KEY, "position", n)) for n in ("lat", "lon"))
        rows["axes"] = axes_at(lat, lon, draw(climate.patches.toward, (*_KEY, "patches", "toward")))
        rows["patch_size"] = draw(climate.patches.size, (*_KEY, "patches", "size"))
        self._take_background(rows, skies)
        opaque(skies["climate"])[:], skies["has_climate"] = opaque(rows), True
        skies["finest_detail"] = np.minimum(skies["finest_detail"], _DETAIL * rows["patch_size"])

    def _take_background(self, rows: np.ndarray, skies: np.ndarray) -> None:
        """A key of the background that is stated moves the year's mean there, and the seasons with it."""
        stated, air = self._weather.model_fields_set, skies["air_temperature"]
        for key, seasons, mean in (
            ("wind", rows["wind"]["east"], np.real(skies["wind"])),
            ("wind", rows["wind"]["north"], np.imag(skies["wind"])),
            ("pressure", rows["pressure"]["usual"], skies["pressure"]),
            ("cloud", rows["cloud"]["usual"], skies["cloud"]),
            ("air_temperature", rows["air_temperature"]["usual"], air),
            ("sea_temperature", rows["sea_temperature"]["usual"], air + skies["sea_minus_air"]),
        ):
            if key in stated:
                seasons += (mean - seasons.mean(axis=1))[:, None]
        if "dew_point" in stated:
            root = np.sqrt(np.maximum(skies["dew_point_spread"] - rows["dryness"]["least_spread"], 0))
            rows["dryness"]["usual"] += (root - rows["dryness"]["usual"].mean(axis=1))[:, None]
        if "clear_visibility" in stated:
            seasons = rows["haze"]["visibility"]
            seasons *= (skies["clear_visibility"] / seasons.mean(axis=1))[:, None]
