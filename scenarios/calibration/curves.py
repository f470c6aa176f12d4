"""The curves that a calibration's report plots: distributions, cycles, and one thing by another."""

from collections.abc import Iterator

import numpy as np

from .course import Course
from .statistics import GALE, HOUR, autocorrelation, mean_by, spell_survival, under

Curve = tuple[str, np.ndarray, np.ndarray]  # its name, its places, and its value at each

_FEWEST = 12  # reports behind a point
_VISIBILITIES = np.array([0.1, 0.2, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 40]) * 1000
_WINDS = np.arange(0.25, 35, 2)  # between the values of stations that round to whole m/s
_LAGS = np.array([0, 1, 2, 3, 4, 6, 9, 12, 15, 18, 21, 24, 30, 36, 42, 48]) * HOUR
_LONGEST_SPELL = 48 * HOUR
_WIND_CLASSES = np.array([0, 1.5, 3.5, 5.5, 7.5, 9.5, 12.5, 15.5])
_SPREAD_CLASSES = np.array([0, 0.25, 0.55, 1.05, 2.05, 3.05, 5.05])
_CLOUD_CLASSES = np.array([0, 0.2, 0.45, 0.7, 0.95, 1.01])
_SECTORS = 30.0 * np.arange(12)

COMING = 3 * HOUR  # fog hides the sky and wets the air, so its causes are read this long before it
HOURS_A_CELL = 3  # of fog by month and hour


def curves_of(course: Course, ceiling: float) -> Iterator[Curve]:
    """A curve of something that the station does not report is all NaN."""
    yield from _distributions(course, ceiling)
    yield from _cycles(course)
    yield from _causes(course)


def _distributions(course: Course, ceiling: float) -> Iterator[Curve]:
    limits = _VISIBILITIES[ceiling >= _VISIBILITIES]
    yield "visibility_under", limits, _shares_under(course["visibility"], limits)
    yield "wind_over", _WINDS, 1 - _shares_under(course["wind_speed"], _WINDS)
    yield "wind_by_direction", _SECTORS, _shares(course["sector"], len(_SECTORS))
    survival, steps = spell_survival(course["visibility"]), np.arange(_LONGEST_SPELL // course.interval)
    yield (
        "spells_lasting",
        (steps + 1) * course.interval,
        np.interp(steps, np.arange(len(survival)), survival),
    )
    for name, values in (("visibility", course["log_visibility"]), ("wind", course["wind_speed"])):
        yield f"{name}_autocorrelation", _LAGS, autocorrelation(values, course.interval, _LAGS.tolist())


def _cycles(course: Course) -> Iterator[Curve]:
    when, years = course.calendar, np.unique(course.calendar.year)
    yield (
        "fog_by_year",
        years,
        mean_by(course["fog"], np.searchsorted(years, when.year), len(years), 10 * _FEWEST),
    )
    cells, count = (24 * when.month + when.hour) // HOURS_A_CELL, 12 * 24 // HOURS_A_CELL
    yield (
        "fog_by_month_and_hour",
        HOURS_A_CELL * np.arange(count),
        mean_by(course["fog"], cells, count, _FEWEST),
    )
    daily = {"fog": course["fog"], "wind": course["wind_speed"]}
    seasonal = {"temperature": course["air_temperature"], "humidity": course["humidity"]}
    monthly = {"gales": 1 - under(course["wind_speed"], GALE)}
    monthly |= {name: course[name] for name in ("sea_temperature", "cloud", "rain", "pressure")}
    for name, values in (daily | seasonal | monthly).items():
        yield f"{name}_by_month", np.arange(1, 13), mean_by(values, when.month, 12, 4 * _FEWEST)
    for name, values in daily.items():
        yield f"{name}_by_hour", np.arange(24), mean_by(values, when.hour, 24, _FEWEST)
    for name, values in seasonal.items():
        hours = 24 * when.season + when.hour
        yield f"{name}_by_season_and_hour", np.arange(96), mean_by(values, hours, 96, _FEWEST)


def _causes(course: Course) -> Iterator[Curve]:
    coming = course.fog_coming(COMING)
    for name, values, cause, edges in (
        ("fog_by_wind", course["fog"], course["wind_speed"], _WIND_CLASSES),
        ("coming_fog_by_spread", coming, course["spread"], _SPREAD_CLASSES),
        ("coming_fog_by_cloud", coming, course["cloud"], _CLOUD_CLASSES),
    ):
        middles = (edges[1:] + edges[:-1]) / 2
        yield name, middles, mean_by(values, np.digitize(cause, edges) - 1, len(middles), _FEWEST)
    yield "fog_by_direction", _SECTORS, mean_by(course["fog"], course["sector"], len(_SECTORS), _FEWEST)

    # A change lies half an interval before the first report that shows it.
    width = 2 if course.interval <= HOUR else 3
    since = course.calendar.since_sunrise[1:] - course.interval / HOUR / 2
    classes, middles = np.floor((np.clip(since, -13, 13) + 12) / width), np.arange(width / 2 - 12, 12, width)
    for name, change in (("fog_forms", 1), ("fog_clears", -1)):
        yield name, middles * HOUR, _shares(classes[np.diff(course["fog"]) == change], len(middles))


def _shares_under(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    known = np.sort(values[~np.isnan(values)])
    return np.searchsorted(known, limits) / (len(known) or np.nan)


def _shares(groups: np.ndarray, count: int) -> np.ndarray:
    """Of the groups 0 to count − 1."""
    sizes = np.bincount(groups[(groups >= 0) & (groups < count)].astype(int), minlength=count)
    return sizes / (sizes.sum() if sizes.sum() >= _FEWEST else np.nan)
