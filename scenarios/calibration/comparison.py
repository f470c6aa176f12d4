"""A record beside simulated ones: of the same times and gaps, reported in the same way, from many seeds."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..compiler import CompiledScenario
from ..true_weather import weather_for
from .course import Calendar, Course
from .curves import curves_of
from .figures import judge, measure, range_of
from .record import Record, as_reported
from .statistics import HOUR, mean_by, under

RUNS, FIRST_SEED = 40, 1000

_SAMPLE, _SAMPLE_RANK = 14 * 24 * HOUR, 0.9
_WHOLE_YEAR = 0.8 * 8766 * HOUR


class Comparison(NamedTuple):
    figures: list[dict[str, Any]]
    curves: pd.DataFrame  # curve, at, record, simulated, low, high
    samples: dict[str, pd.DataFrame]  # a fortnight of the record, and of the first simulated one


def compare_with(
    record: Record,
    scenario: CompiledScenario,
    runs: int = RUNS,
    fog_spread: float | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Comparison:
    """`fog_spread` is given for years that were not fitted, as in `judge`."""
    calendar, figures, values = Calendar(record), [], []
    real, samples = Course(record.table, calendar), {"record": _sample(record.table, record.interval)}
    for run in range(runs):
        table = simulated_record(record, scenario, FIRST_SEED + run)
        samples.setdefault("simulated", _sample(table, record.interval))
        course = Course(table, calendar)
        figures.append(measure(course))
        values.append(np.concatenate([own for _, _, own in curves_of(course, record.ceiling)]))
        progress((run + 1) / runs)
    names, places, own = zip(*curves_of(real, record.ceiling), strict=True)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # what no run has is NaN
        usual, (low, high) = np.nanmean(values, axis=0), range_of(values)
        verdicts = judge(measure(real), figures, fog_spread)
    verdicts = [one for one in verdicts if (one["unit"], one["record"]) != ("m", record.ceiling)]
    sizes = list(map(len, places))
    curves = pd.DataFrame(
        {"curve": np.repeat(names, sizes), "at": np.concatenate(places)}
        | {"record": np.concatenate(own), "simulated": usual, "low": low, "high": high}
    )
    reported = np.repeat([not np.isnan(line).all() for line in own], sizes)
    return Comparison(verdicts, curves.loc[reported], samples)


def simulated_record(record: Record, scenario: CompiledScenario, seed: int) -> pd.DataFrame:
    """The table that the station would have had in the world of a seed, from what `weather_at` gives."""
    seconds, lat, lon = record.seconds, np.array([record.lat]), np.array([record.lon])
    weather = weather_for(scenario, seed, seconds[:1], lat, lon)
    values = weather.at(seconds - weather.start, lat, lon, record.table.columns)
    return as_reported(pd.DataFrame(values, record.times), record)


def yearly_fog_spread(record: Record) -> float:
    """The standard deviation of the share of fog between its whole calendar years. With under three, NaN."""
    years = np.asarray(record.times.year) - record.times[0].year
    fog = under(record.table.reindex(columns=["visibility"])["visibility"])
    shares = mean_by(fog, years, years[-1] + 1, int(_WHOLE_YEAR / record.interval))
    shares = shares[~np.isnan(shares)]
    return float(np.std(shares, ddof=1)) if len(shares) > 2 else np.nan


def _sample(table: pd.DataFrame, interval: float) -> pd.DataFrame:
    """Of the fortnights with the fewest gaps, one that is foggier than nine in ten, or else windier."""
    length = min(int(_SAMPLE / interval), len(table))
    values = table.iloc[: len(table) // length * length, 0].to_numpy().reshape(-1, length)
    known = np.sum(~np.isnan(values), axis=1)
    whole = np.flatnonzero(known >= 0.9 * known.max())
    amount = np.nansum(under(values) if table.columns[0] == "visibility" else values, axis=1)
    chosen = whole[np.argsort(amount[whole], kind="stable")[round(_SAMPLE_RANK * (len(whole) - 1))]]
    return table.iloc[chosen * length :][:length].copy()
