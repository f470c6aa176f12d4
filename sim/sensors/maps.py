"""The maps of the wind that a vessel receives. Each is a pure function of the world and the map's time."""

import math
from dataclasses import dataclass

import numpy as np

from ..clock import INSTANT
from ..errors import InputError
from ..hashing import keys, uniforms
from ..maps import Axis, Maps, Winds, as_components
from ..records import toward
from ..weather.model import Weather
from ..weather.tables import WIND
from ..world import Setup, Worlds
from .tables import MapStream

# A polar orbiter's tracks: degrees of longitude from one to the next, and for each degree of latitude.
_TRACK_SPACING, _TRACK_SLANT = 360 / 14, 0.2


@dataclass(frozen=True, eq=False)
class WindMaps:
    """One vessel's maps in one world. Times are Unix times. A map is by latitude, longitude and axis."""

    stream: MapStream
    sensor: np.void  # a MAP_SENSOR
    weather: Weather
    duration: float

    @classmethod
    def of(cls, setup: Setup, worlds: Worlds, world: int, vessel: int) -> "WindMaps":
        """It holds views of the world's rows."""
        stream = setup.vessels[vessel].maps
        assert stream
        weather = Weather(worlds.skies[world : world + 1], worlds.systems[world], setup.replay)
        duration = float(worlds.clocks["duration"][world])
        return cls(stream, worlds.map_sensors[world, stream.sensor], weather, duration)

    @property
    def lat(self) -> Axis:
        return self.stream.lat

    @property
    def lon(self) -> Axis:
        return self.stream.lon

    @property
    def interval(self) -> float:
        return self.stream.interval

    @property
    def latency(self) -> float:
        return float(self.sensor["latency"])

    @property
    def times(self) -> Axis:
        """Of the maps from the start to the end of the duration."""
        start = self.weather.start
        return self.interval * np.arange(
            math.ceil((start - INSTANT) / self.interval),
            self.number_at(start + self.duration) + 1,
            dtype=float,
        )

    def number_at(self, time: float) -> int:
        """That of the last map up to a time. Map n is of the time n × interval."""
        return math.floor((time + INSTANT) / self.interval)

    def truth(self, time: float) -> Winds:
        """At the cells' centres. It is NaN off replayed data."""
        return self._wind(time, reported=False)

    def received(self, time: float) -> Winds | None:
        """The map of a time, with NaN in the cells that it lacks; or None if it never comes."""
        number, sensor = self.number_at(time), self.sensor
        if time - number * self.interval > INSTANT:
            raise InputError(
                f"No map is of the time {time:.0f}: they are at multiples of {self.interval:g} s."
            )
        key = keys(np.array([sensor["key"], number]).view(np.uint64), "map")
        key = keys(np.bitwise_xor.reduce(key, keepdims=True), "cells")
        reported = bool(self.weather.sky["reads_reports"][0])
        if uniforms(key, "lost")[0] < sensor["dropout"] or (reported and self._is_stale(time)):
            return None
        wind = self._wind(time, reported)
        cells = key + np.arange(wind[..., 0].size, dtype=np.uint64).reshape(wind.shape[:2])
        if sensor["noise"]:
            size = sensor["noise"] * np.sqrt(-2 * np.log(uniforms(cells, "size of the noise")))
            wind += as_components(size * toward(360 * uniforms(cells, "bearing of the noise")))
        if sensor["gaps"]:
            wind[uniforms(cells, "gaps") < sensor["gaps"]] = np.nan
        if sensor["coverage"] < 1:
            across = (self.lon + _TRACK_SLANT * self.lat[:, None]) / _TRACK_SPACING + uniforms(key, "swaths")
            wind[across % 1 >= sensor["coverage"]] = np.nan
        wind[self.stream.blank] = np.nan
        return None if np.isnan(wind).all() else wind

    def shown(self, time: float, history: float) -> Maps:
        """What a forecaster is shown when a time's map arrives: it, and those of so many seconds before."""
        times = time - self.interval * np.arange(round(history / self.interval) + 1)[::-1]
        return self.stacked([self.received(then) for then in times], time)

    def stacked(self, maps: list[Winds | None], time: float) -> Maps:
        missing = np.full((len(self.lat), len(self.lon), 2), np.nan, np.float32)
        wind = np.array([missing if one is None else one for one in maps])
        return Maps(wind, self.lat, self.lon, time, self.interval)

    def _wind(self, time: float, reported: bool) -> Winds:
        since, names = time - self.weather.start, ("wind_speed", "wind_from")
        values, _ = self.weather.at_normals(since, self.stream.normals, names, reported=reported)
        return as_components(-values["wind_speed"] * toward(values["wind_from"]))

    def _is_stale(self, time: float) -> bool:
        """Whether a replayed grid has no sample since the map before, which this one would only repeat."""
        replay = self.weather.replay
        grid = replay.grids[WIND]
        if not (self.stream.follows_samples and grid["components"]):
            return False
        samples = replay.axes[grid["first"][0] :][: grid["size"][0]]
        before, now = samples.searchsorted([time - self.interval + INSTANT, time + INSTANT])
        return bool(before == now)
