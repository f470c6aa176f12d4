"""A station's record as calibration takes it: one place, and reports at regular times."""

import calendar
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ...sim.data.stations import Cadence, Station, read_stations, resample, routine
from ...sim.earth import MEAN_RADIUS, to_normal
from ...sim.errors import InputError
from ...sim.variables import VARIABLES
from ..compiler.station import chosen_station, station_label
from ..phrases import counted
from ..schema.start import FIRST_YEAR, LAST_YEAR
from .statistics import FOG, HOUR, spells

CALIBRATED = tuple(VARIABLES)[:9]

_SPARSEST = 6 * HOUR
FEWEST_REPORTS = 100  # of a variable, for the station to count as having it
_FARTHEST = 100e3  # metres from its usual place, for all but a tenth of the reports
_ZERO_VISIBILITY = 50.0  # a report of zero means less than the least step, which is at most 100 m
_USUAL_CAP = 0.1  # of the reports that reach a cap, the share that stop at it if it is the ceiling
_DENSE_FOG = 200.0
_NEEDS = {"wind_from": "wind_speed", "dew_point": "air_temperature"}  # to be of any use
_FEWEST_DAYS, _FEWEST_SPELLS = 5, 30
_RARE_HOUR, _UNSEEN_HOURS = 0.1, 0.2  # of the reports in the fullest hour, and of the day


@dataclass(frozen=True, eq=False)
class Record:
    """`table` has a regular UTC index, and a column in SI for each variable of `CALIBRATED` that the station
    reports. A missing value is NaN, as is the direction of a calm or variable wind. Visibility is above zero.
    """

    name: str
    lat: float
    lon: float
    interval: float  # seconds
    table: pd.DataFrame
    ceiling: float = math.inf  # a visibility of this means "at least this", and none is higher
    credit: str = ""
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()  # what was assumed or left out

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.table.index)

    @property
    def seconds(self) -> np.ndarray:
        """The Unix time of each row."""
        return self.times.to_numpy("M8[us]").astype(np.int64) / 1e6

    @cached_property
    def levels(self) -> dict[str, np.ndarray]:
        """The values that each variable has taken, in order."""
        return {name: np.unique(self.table[name].dropna()) for name in self.table}

    def between(self, start: float = -math.inf, end: float = math.inf) -> "Record":
        """The rows from one Unix time up to another, with the variables that they have enough of."""
        return replace(self, table=_trimmed(self.table.loc[(self.seconds >= start) & (self.seconds < end)]))


def read_record(
    files: Sequence[str | Path] | str | Path,
    *,
    station: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    position: tuple[float, float] | None = None,
) -> Record:
    """The one station in these files, or the one that is named."""
    stations = read_stations(files, columns=columns, timezone=timezone, position=position)
    return record_of(chosen_station(stations, station, "with --station"))


def record_of(station: Station) -> Record:
    """Hourly if the station reports that often, with the latest report at each hour and never a mean."""
    title = f"{station.files[0]}: Station {station_label(station)}"
    reports = station.table.rename(columns={VARIABLES[name].column: name for name in CALIBRATED})
    counts = reports.count().to_dict()
    names = [name for name in CALIBRATED if counts.get(name, 0) >= FEWEST_REPORTS]
    too_few = InputError(
        f"{title} has too little to calibrate on. That takes {FEWEST_REPORTS} reports, an hour or more "
        "apart, of visibility, wind speed, temperature, pressure, rain or cloud. See `offing inspect`."
    )
    if not names:
        raise too_few
    first, last = reports["time"].iloc[[0, -1]]
    if first.year < FIRST_YEAR or last.year > LAST_YEAR:
        raise InputError(
            f"{title} runs from {first.date()} to {last.date()}, and a scenario must lie in {FIRST_YEAR} to "
            f"{LAST_YEAR}. See whether a date is wrong."
        )
    cadence = routine(reports["time"][reports[names[0]].notna()])
    if cadence.interval > _SPARSEST:
        raise InputError(
            f"{title} reports every {cadence.interval / HOUR:g} h. The course of a day takes a report at "
            f"least every {_SPARSEST / HOUR:g} h."
        )
    cadence = cadence if cadence.interval > HOUR else Cadence(HOUR)
    lat, lon = _place(reports, title)
    ceiling = _cap_visibility(reports) if "visibility" in names else math.inf
    table = _trimmed(_on_grid(reports, names, cadence))
    if table.empty:
        raise too_few
    name = station.place or station.name
    return Record(
        name, lat, lon, cadence.interval, table, ceiling, station.credit, station.files, station.notes
    )


def shortcomings(record: Record) -> list[str]:
    """Sentences on what it is too short or too sparse to show."""
    reported, notes = record.table.iloc[:, 0].notna().to_numpy(), []
    days = np.bincount(record.times.month, reported, 13) * record.interval / (24 * HOUR)
    if lacking := [calendar.month_abbr[month] for month in range(1, 13) if days[month] < _FEWEST_DAYS]:
        notes.append(
            f"The record has under {_FEWEST_DAYS} days of {', '.join(lacking)}. The weather of "
            f"{'those months' if lacking[1:] else 'that month'} is not the station's own."
        )
    by_hour = np.bincount(record.times.hour, reported)[np.unique(record.times.hour)]
    if (unseen := np.mean(by_hour < _RARE_HOUR * by_hour.max())) >= _UNSEEN_HOURS:
        notes.append(
            f"The station seldom reports in {round(24 * unseen)} hours of the day. Their weather is inferred "
            "from that of the others."
        )
    count = len(spells(record.table["visibility"])[0]) if "visibility" in record.table else math.inf
    if count < _FEWEST_SPELLS:
        notes.append(
            f"The record has {counted(int(count), 'spell')} of fog, too few to settle how it behaves."
        )
    return notes


def as_reported(weather: pd.DataFrame, record: Record) -> pd.DataFrame:
    """True weather, by time and variable as in a record, as the station would have reported it.

    It keeps the record's variables, stops at its ceiling, and takes the nearest value that the station has
    reported, which stands for its classes and rounding. Times that the record covers have its gaps too.
    """
    missing = record.table.isna().reindex(weather.index, fill_value=False)
    reported = {}
    for name in (name for name in record.table if name in weather):
        values, levels = weather[name].to_numpy(float), record.levels[name]
        if name == "visibility":
            values = _visibility_class(np.minimum(values, record.ceiling), levels)
        elif name == "wind_from":
            values = _nearest(values, np.concatenate([levels - 360, levels, levels + 360])) % 360
        elif name != "rain":
            values = _nearest(values, levels)
        reported[name] = np.where(missing[name], np.nan, values)
    if {"wind_speed", "wind_from"} <= reported.keys():
        reported["wind_from"][reported["wind_speed"] == 0] = np.nan
    return pd.DataFrame(reported, weather.index)


def _nearest(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Values beyond the levels stay as they are, or a simulation's excesses would be hidden."""
    nearest = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]
    return np.where((values >= levels[0]) & (values <= levels[-1]), nearest, values)


def _visibility_class(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Fog stays fog, since stations differ in whether they give the middle of a class or its start."""
    if levels[0] <= _DENSE_FOG:
        values = np.maximum(values, levels[0])
    nearest = _nearest(values, levels)
    fog, clear = levels[levels < FOG], levels[levels >= FOG]
    if len(fog) and len(clear):
        return np.where(values < FOG, np.minimum(nearest, fog[-1]), np.maximum(nearest, clear[0]))
    return nearest


def _place(reports: pd.DataFrame, title: str) -> tuple[float, float]:
    """The reported position that is nearest to the middle of them all."""
    places = reports.loc[:, ["lat", "lon"]].dropna().to_numpy()
    if not len(places):
        raise InputError(
            f"{title} has no position, and its weather follows the sun there. Give it as --position LAT,LON."
        )
    normals = to_normal(places[:, 0], places[:, 1])
    middle = np.argmax(normals @ np.median(normals, axis=0))
    reach = MEAN_RADIUS * np.quantile(np.linalg.norm(normals - normals[middle], axis=1), 0.9)
    if reach > _FARTHEST:
        raise InputError(
            f"{title} moves by {reach / 1000:,.0f} km. A climate belongs to one place, so give the reports "
            f"from within {_FARTHEST / 1000:g} km of it."
        )
    return float(places[middle, 0]), float(places[middle, 1])


def _cap_visibility(reports: pd.DataFrame) -> float:
    """Hold it to the lowest usual cap, which is returned. A rare cap under that is taken as missing."""
    seen, capped = reports["visibility"].to_numpy(), reports["visibility_capped"].to_numpy()
    caps, counts = np.unique(seen[capped], return_counts=True)
    reaching = reports["visibility"].count() - np.searchsorted(np.sort(seen), caps)
    ceiling = float(caps[counts >= _USUAL_CAP * reaching].min(initial=math.inf))
    if np.sum(seen == np.nanmax(seen)) >= _USUAL_CAP * reports["visibility"].count():
        ceiling = min(ceiling, float(np.nanmax(seen)))  # an observer's farthest mark, which no file flags
    known = np.where(capped & (seen < ceiling), np.nan, np.minimum(seen, ceiling))
    reports["visibility"] = np.where(known == 0, _ZERO_VISIBILITY, known)
    return ceiling


def _on_grid(reports: pd.DataFrame, names: list[str], cadence: Cadence) -> pd.DataFrame:
    """Each variable from the latest report that has it, and the wind's direction from that of its speed."""
    times = resample(reports.loc[:, ["time"]], cadence)["time"]
    columns = {}
    for name in names:
        given = reports["wind_speed" if name == "wind_from" and "wind_speed" in names else name].notna()
        columns[name] = resample(reports.loc[given, ["time", name]], cadence).set_index("time")[name]
    table = pd.DataFrame(columns).reindex(pd.DatetimeIndex(times))
    if {"wind_speed", "wind_from"} <= set(names):
        table.loc[table["wind_speed"] == 0, "wind_from"] = np.nan
    return table


def _trimmed(table: pd.DataFrame) -> pd.DataFrame:
    kept = table.loc[:, table.count() >= FEWEST_REPORTS]
    kept = kept.loc[:, [_NEEDS.get(name, name) in kept for name in kept]]
    rows = np.flatnonzero(kept.notna().to_numpy().any(axis=1))
    return kept.iloc[rows[0] : rows[-1] + 1] if len(rows) else kept.iloc[:0]
