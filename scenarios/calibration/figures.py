"""The single figures by which simulated weather is judged against a record, and the verdict on each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .course import Course
from .statistics import (
    FOG,
    GALE,
    HOUR,
    autocorrelation,
    correlation,
    mean,
    mean_by,
    share_under,
    spell_quantiles,
)

FOG_SHARE = "fog_share"
_FEWEST = 12  # reports in a mean


class Figure(NamedTuple):
    key: str
    title: str
    unit: str  # SI; or how it reads: "share", "rain" for such a speed, "celsius" for such kelvins
    call: tuple[Any, ...]  # a function, and its arguments before the course
    tolerance: float | str  # in SI, or a percentage of the record's figure
    later_tolerance: float | None = None  # where years that were not fitted are allowed more

    def of(self, course: Course) -> float:
        return self.call[0](*self.call[1:], course)

    def allowed(self, real: float, later: bool) -> float:
        if isinstance(self.tolerance, str):
            return real * float(self.tolerance.rstrip("%")) / 100
        return (later and self.later_tolerance) or self.tolerance


def _quantile(values: np.ndarray, level: float) -> float:
    known = values[~np.isnan(values)]
    return float(np.quantile(known, level)) if len(known) else np.nan


def range_of(runs: ArrayLike) -> np.ndarray:
    """Along the first axis: the two values between which one more run falls nine times in ten."""
    return np.nanquantile(np.asarray(runs, float), (0.05, 0.95), axis=0, method="weibull")


def _spell(level: float, course: Course) -> float:
    return spell_quantiles(course["visibility"], course.interval, [level])[0]


def _memory(name: str, hours: int, course: Course) -> float:
    return autocorrelation(course[name], course.interval, [hours * HOUR])[0]


def _scatter(name: str, course: Course) -> float:
    return np.sqrt(mean((course[name] - mean(course[name])) ** 2))


def _swing(values: np.ndarray, groups: np.ndarray, count: int) -> float:
    """From the lowest mean of a month or an hour to the highest, if it has a third of them."""
    means = mean_by(values, groups, count, _FEWEST)
    return float(np.nanmax(means) - np.nanmin(means)) if np.sum(~np.isnan(means)) >= count / 3 else np.nan


def _yearly(name: str, course: Course) -> float:
    return _swing(course[name], course.calendar.month, 12)


def _daily(name: str, course: Course) -> float:
    return _swing(course[name], course.calendar.hour, 24)


def _in_winter(course: Course) -> float:
    """The share of its fog, if it has both halves of the year."""
    winter, fog = (course.calendar.month + 3) % 12 < 6, course["fog"]
    return mean(winter[fog == 1]) if 0.1 < mean(winter[~np.isnan(fog)]) < 0.9 else np.nan


def _in_fog(name: str, course: Course) -> float:
    return mean(course[name][course["fog"] == 1])


def _under(limit: float, course: Course) -> float:
    return share_under(course["visibility"], limit)


def _mean(name: str, course: Course) -> float:
    return mean(course[name])


def _level(name: str, level: float, course: Course) -> float:
    return _quantile(course[name], level)


def _gales(course: Course) -> float:
    return 1 - share_under(course["wind_speed"], GALE)


def _with_visibility(name: str, course: Course) -> float:
    return correlation(course["log_visibility"], course[name])


_AIR, _WIND, _LOG = "air_temperature", "wind_speed", "log_visibility"
FIGURES = {
    "Fog and visibility": (
        Figure(FOG_SHARE, "Time in fog, under 1 km", "share", (_under, FOG), "25%"),
        Figure("dense_fog_share", "Time under 200 m", "share", (_under, 200), "40%"),
        Figure("mist_share", "Time under 5 km", "share", (_under, 5000), "25%"),
        Figure("median_visibility", "Median visibility", "m", (_level, "visibility", 0.5), "20%"),
        Figure("median_spell", "Median spell of fog", "s", (_spell, 0.5), "30%"),
        Figure("long_spell", "90th-percentile spell", "s", (_spell, 0.9), "30%"),
        *(
            Figure(f"autocorrelation_{n}h", f"Autocorrelation at {n} h", "1", (_memory, _LOG, n), 0.05, 0.1)
            for n in (1, 3, 12)
        ),
    ),
    "Wind": (
        Figure("mean_wind", "Mean wind", "m/s", (_mean, _WIND), "10%"),
        Figure("strong_wind", "99th-percentile wind", "m/s", (_level, _WIND, 0.99), "10%"),
        Figure("gale_share", "Time in gales", "share", (_gales,), "40%"),
        Figure("wind_autocorrelation_12h", "Wind's autocorrelation at 12 h", "1", (_memory, _WIND, 12), 0.1),
    ),
    "Air, sea and sky": (
        Figure("mean_temperature", "Mean temperature", "celsius", (_mean, _AIR), 0.5, 1),
        Figure("temperature_sd", "Temperature's standard deviation", "K", (_scatter, _AIR), "10%"),
        Figure("mean_humidity", "Mean relative humidity", "share", (_mean, "humidity"), 0.03),
        Figure("mean_sea_temperature", "Mean sea temperature", "celsius", (_mean, "sea_temperature"), 0.5, 1),
        Figure("mean_cloud", "Mean cloud cover", "share", (_mean, "cloud"), 0.05),
        Figure("mean_rain", "Mean rain", "rain", (_mean, "rain"), "25%"),
        Figure("pressure_sd", "Pressure's standard deviation", "Pa", (_scatter, "pressure"), "15%"),
    ),
    "Seasons and hours": (
        Figure("fog_from_october_to_march", "Fog that is in October to March", "share", (_in_winter,), 0.1),
        Figure("fog_at_night", "Fog that is at night", "share", (_in_fog, "night"), 0.1),
        Figure("fog_yearly_swing", "Yearly swing of the time in fog", "share", (_yearly, "fog"), "40%"),
        Figure("fog_daily_swing", "Daily swing of the time in fog", "share", (_daily, "fog"), "40%"),
        Figure("wind_yearly_swing", "Yearly swing of the wind", "m/s", (_yearly, _WIND), "30%"),
        Figure("temperature_yearly_swing", "Yearly swing of temperature", "K", (_yearly, _AIR), 1.5),
        Figure("temperature_daily_swing", "Daily swing of temperature", "K", (_daily, _AIR), 0.5),
        Figure("humidity_daily_swing", "Daily swing of humidity", "share", (_daily, "humidity"), 0.03),
    ),
    "Together": (
        Figure("wind_in_fog", "Mean wind in fog", "m/s", (_in_fog, _WIND), "25%"),
        Figure("visibility_with_wind", "Visibility with the wind", "1", (_with_visibility, _WIND), 0.1),
        Figure(
            "visibility_with_humidity", "Visibility with humidity", "1", (_with_visibility, "humidity"), 0.1
        ),
    ),
}
_LISTED = [(group, figure) for group, figures in FIGURES.items() for figure in figures]


def measure(course: Course) -> np.ndarray:
    return np.array([figure.of(course) for _, figure in _LISTED])


def judge(
    real: np.ndarray, simulated: Sequence[np.ndarray], fog_spread: float | None
) -> list[dict[str, Any]]:
    """A row for each figure that the record has. `fog_spread` is for years that were not fitted: the standard
    deviation of the record's yearly shares of fog, within which any other years' share is as right as can be.
    """
    rows = []
    for (group, figure), own, others in zip(_LISTED, real, np.transpose(simulated), strict=True):
        if np.isnan(own):
            continue
        tolerance = figure.allowed(own, later=fog_spread is not None)
        tolerance = np.fmax(tolerance, fog_spread or 0) if figure.key == FOG_SHARE else tolerance
        usual, (low, high) = mean(others), range_of(others)
        if figure.unit == "s":  # a spell is a whole number of reports
            usual, low, high = np.nanquantile(others, (0.5, 0.05, 0.95), method="nearest")
        if np.isnan(usual):
            verdict = "never simulated"
        elif abs(usual - own) <= tolerance * (1 + 1e-9):
            verdict = "close"
        elif low <= own <= high:
            verdict = "within chance"
        else:
            verdict = "too high" if usual > own else "too low"
        about = {"key": figure.key, "group": group, "title": figure.title, "unit": figure.unit}
        numbers = {"record": own, "simulated": usual, "low": low, "high": high, "tolerance": tolerance}
        rows.append(about | numbers | {"verdict": verdict})
    return rows
