"""The course of the weather at a station, real or simulated, with what the comparison derives from it."""

import numpy as np
import pandas as pd

from ...sim.data.stations.codes import relative_humidity
from ...sim.earth import to_normal
from ...sim.forecasts.sunlight import solar_elevation
from .record import CALIBRATED, Record
from .statistics import HOUR, under

_SUN_STEP = HOUR / 2


def zone_of(lon: float) -> int:
    """The whole hours by which the sun's time is ahead of UTC."""
    return round(lon / 15)


class Calendar:
    """Of each row of a record. Months count from 0, and a season is three of them, from December on."""

    def __init__(self, record: Record) -> None:
        times, seconds, normal = record.times, record.seconds, to_normal(record.lat, record.lon)
        self.interval = record.interval
        self.year, self.month = np.asarray(times.year), np.asarray(times.month) - 1
        self.season = (self.month + 1) // 3 % 4
        self.hour = ((seconds // HOUR + zone_of(record.lon)) % 24).astype(int)
        self.is_night = solar_elevation(seconds, normal) < 0
        self.since_sunrise = _since_sunrise(seconds, normal)


def _since_sunrise(seconds: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Hours from the nearest one, which in a polar day or night are more than 12."""
    times = np.arange(seconds[0] - 24 * HOUR, seconds[-1] + 24 * HOUR, _SUN_STEP)
    sun = solar_elevation(times, normal)
    before = np.flatnonzero((sun[:-1] < 0) & (sun[1:] >= 0))
    rises = np.append(times[before] + _SUN_STEP * sun[before] / (sun[before] - sun[before + 1]), np.inf)
    return (seconds - rises[np.searchsorted((rises[:-1] + rises[1:]) / 2, seconds)]) / HOUR


class Course:
    """`course[name]` is a variable or something derived, at each time. Without reports it is all NaN."""

    def __init__(self, table: pd.DataFrame, calendar: Calendar) -> None:
        self.calendar, self.interval = calendar, calendar.interval
        values = dict(zip(CALIBRATED, table.reindex(columns=CALIBRATED).to_numpy(float).T, strict=True))
        air, dew = values["air_temperature"], values["dew_point"]
        self._values = values | {
            "fog": under(values["visibility"]),
            "log_visibility": np.log(values["visibility"]),
            "spread": np.maximum(air - dew, 0),
            "humidity": np.minimum(relative_humidity(air, dew), 1),
            "sector": (values["wind_from"] + 15) % 360 // 30,  # of twelve, with north in the first's middle
            "night": calendar.is_night,
        }

    def __getitem__(self, name: str) -> np.ndarray:
        return self._values[name]

    def fog_coming(self, seconds: float) -> np.ndarray:
        """Where there is no fog: whether there is so much later, or at the first report after that."""
        fog, steps = self["fog"], int(np.ceil(seconds / self.interval))
        return np.where(fog == 0, np.append(fog[steps:], np.full(steps, np.nan)), np.nan)
