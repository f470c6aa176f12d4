"""Real or simulated weather in stretches of a month, with the quantities that the fit compares."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ....sim.earth import to_normal
from ....sim.forecasts.sunlight import solar_elevation
from ....sim.hashing import keys
from ....sim.lanes import WIDTH
from ....sim.records import fill, opaque
from ....sim.weather.local.field import Local, link_local, tabulate_local
from ....sim.weather.local.tables import MID_JANUARY, YEAR
from ....sim.weather.tables import SKY
from ..record import Record
from ..statistics import FOG, HOUR

_STRETCH = 30 * 24 * HOUR
_BATCH = 60  # stretches, whose arrays stay in the cache
_GOLDEN = (5**0.5 - 1) / 2
_LIGHT_AIR = 3.0  # m/s; a wind under this that has no direction counts as calm
_DRIZZLE = 0.1 / 3.6e6


def step(values: np.ndarray, edge: float, width: float) -> np.ndarray:
    """1 under the edge and 0 over it, but smooth, so that a small change of the climate shows."""
    return 0.5 + 0.5 * np.tanh((np.float32(edge) - values) * np.float32(0.5 / width))


class Calendar:
    """The times of some stretches, by stretch and report."""

    def __init__(self, seconds: np.ndarray, interval: float, normal: np.ndarray) -> None:
        self.seconds, self.interval, self.normal = seconds, interval, normal
        year = math.tau / YEAR * (seconds - MID_JANUARY)
        hour = math.tau / (24 * HOUR) * seconds + math.atan2(normal[1], normal[0])
        self.one = np.ones(seconds.shape, np.float32)
        seasons = np.cos(year), np.sin(year), np.cos(2 * year), np.sin(2 * year), np.cos(3 * year)
        hours = np.cos(hour), np.sin(hour), np.cos(2 * hour), np.sin(2 * hour)
        self.seasons, self.hours = ([wave.astype(np.float32) for wave in own] for own in (seasons, hours))
        self.sun, self.sun_before, self.sun_to_come = (self._sun(hours) for hours in (0, -2, 2))

    def _sun(self, hours: float) -> np.ndarray:
        normals = np.broadcast_to(self.normal, (1, self.seconds.size, 3))
        elevation = solar_elevation(self.seconds.ravel() + hours * HOUR, normals).reshape(self.seconds.shape)
        return np.sin(np.radians(np.maximum(elevation, 0, dtype=np.float32)))


class Sample:
    """Arrays by stretch and report, with NaN where the station has nothing."""

    def __init__(self, calendar: Calendar, values: Mapping[str, np.ndarray]) -> None:
        self.calendar, self.values = calendar, values
        self.speed, self.east, self.north = (values[name] for name in ("speed", "wind_east", "wind_north"))
        self.spread, self.cloud, self.visibility = (
            values[name] for name in ("spread", "cloud", "visibility")
        )

    def later(self, values: np.ndarray, hours: float) -> np.ndarray:
        """At least one report later; or earlier, for negative hours."""
        count, shifted = (
            max(round(abs(hours) * HOUR / self.calendar.interval), 1),
            np.full_like(values, np.nan),
        )
        if hours > 0:
            shifted[:, :-count] = values[:, count:]
        else:
            shifted[:, count:] = values[:, :-count]
        return shifted

    @cached_property
    def compass(self) -> list[np.ndarray]:
        """How much the wind is from the north, east, south and west."""
        scale = 1 / np.sqrt(self.east * self.east + self.north * self.north + 4)
        east, north = self.east * scale, self.north * scale
        return [np.maximum(part, 0) ** 2 for part in (-north, -east, north, east)]

    @cached_property
    def calm(self) -> np.ndarray:
        return 1 / (1 + self.speed * self.speed * np.float32(1 / 9))

    @cached_property
    def pressure(self) -> np.ndarray:
        return (self.values["pressure"] - 101_325) * np.float32(1e-3)

    @cached_property
    def falling(self) -> np.ndarray:
        """The pressure's fall in the last 3 h."""
        return self.later(self.pressure, -3) - self.pressure

    @cached_property
    def temperature(self) -> np.ndarray:
        return self.values["air_temperature"] - 283

    @cached_property
    def sea(self) -> np.ndarray:
        return self.values["sea_temperature"] - 283

    @cached_property
    def raining(self) -> np.ndarray:
        return self.values["rain"] / (self.values["rain"] + np.float32(_DRIZZLE))

    @cached_property
    def downpour(self) -> np.ndarray:
        return np.sqrt(self.values["rain"] * np.float32(3.6e6))

    @cached_property
    def dryness(self) -> np.ndarray:
        return np.log(self.spread + np.float32(0.5))

    @cached_property
    def clarity(self) -> np.ndarray:
        return np.log(self.visibility * np.float32(1e-4))

    @cached_property
    def sight(self) -> np.ndarray:
        """The visibility up to 10 km, which is what matters at sea."""
        return np.minimum(self.visibility * np.float32(1e-4), 1)

    @cached_property
    def fog(self) -> np.ndarray:
        return step(self.clarity, math.log(FOG * 1e-4), 0.03)


def cut(record: Record) -> Sample:
    """The stretches of a record that have any reports."""
    length = WIDTH * math.ceil(_STRETCH / record.interval / WIDTH)
    count = math.ceil(len(record.table) / length)

    def column(name: str) -> np.ndarray:
        values = np.full(count * length, np.nan, np.float32)
        values[: len(record.table)] = record.table.get(name, np.nan)
        return values.reshape(count, length)

    values = {name: column(name) for name in Local._fields} | {"speed": (speed := column("wind_speed"))}
    values["spread"] = np.maximum(values["air_temperature"] - column("dew_point"), 0)
    bearing = np.radians(column("wind_from"))
    is_calm = np.isnan(bearing) & (speed < _LIGHT_AIR) & ("wind_from" in record.table)
    for name, part in (("wind_east", np.sin), ("wind_north", np.cos)):
        values[name] = np.where(is_calm, np.float32(0), -speed * part(bearing))
    seconds = record.seconds[0] + record.interval * np.arange(count * length).reshape(count, length)
    kept = ~np.all([np.isnan(one).all(axis=1) for one in values.values()], axis=0)
    calendar = Calendar(seconds[kept], record.interval, to_normal(record.lat, record.lon))
    return Sample(calendar, {name: one[kept] for name, one in values.items()})


class Simulator:
    """Simulates a batch of the record's stretches, each with fixed luck, as the station reports them.

    A batch is spread evenly through the seasons, and each `number` has other stretches and other luck.
    """

    def __init__(self, real: Sample, ceiling: float, number: int) -> None:
        own, places = real.calendar, np.arange(_BATCH)
        by_season = np.argsort(own.seconds[:, 0] % YEAR)
        stretches = by_season[((places + number * _GOLDEN % 1) * len(by_season) / _BATCH).astype(int)]
        self._calendar = Calendar(own.seconds[stretches], own.interval, own.normal)
        self._gaps = {name: np.isnan(values[stretches]) for name, values in real.values.items()}
        self._range = np.float32(np.nanmin(real.visibility, initial=FOG)), np.float32(ceiling)
        self._skies = np.zeros(_BATCH, SKY)
        fill(self._skies, key=keys(places, f"calibration {number}").view(np.int64), variability=1)
        self._points = np.empty((_BATCH, 4, own.seconds.shape[1]))
        self._points[:, 0], self._points[:, 1:] = self._calendar.seconds, own.normal[:, None]
        link_local()

    def __call__(self, climate: np.ndarray, luck: int = 0) -> Sample:
        skies = self._skies.copy()
        skies["key"] += 16 * luck
        opaque(skies["climate"])[:] = opaque(climate)
        table = np.empty((len(Local._fields), *self._calendar.seconds.shape), np.float32)
        tabulate_local(skies, self._points, table)
        values = {name: table[field] for field, name in enumerate(Local._fields)}
        values["speed"] = np.sqrt(values["wind_east"] ** 2 + values["wind_north"] ** 2)
        values["visibility"].clip(*self._range, out=values["visibility"])
        for name, gaps in self._gaps.items():
            np.copyto(values[name], np.nan, where=gaps)
        return Sample(self._calendar, values)
