"""Plots of what drives a margin, and of where rare violations lie among the draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from ...scenarios.campaigns.causes import Factor, bin_edges, numbers_of
from ...scenarios.compiler.draws import TIMES
from ..palette import ALARM, INK, MUTED, READINGS, REMOTE_READINGS
from ..plot import Axis, plot
from ..sheet import Key, Picture, dots, joined, short
from ..tables import parameter_unit
from ..units import Scale, clock, number, scale_for
from .words import Json, percent

_MOST_BARS, _MOST_BINS, _MOST_CELLS = 8, 16, 10
_HEAT = LinearSegmentedColormap.from_list("heat", ["#f6f3ee", "#f2b276", ALARM, "#5c0a12"])
VIOLATED_BELOW: Key = {"violated below": {"color": ALARM, "lw": 0.9, "dashes": (3, 2.5)}}
_BAND: Key = {
    "median": {"color": READINGS, "lw": 1.6},
    "middle 80% of runs": {"color": REMOTE_READINGS, "lw": 6, "solid_capstyle": "butt"},
    **VIOLATED_BELOW,
}


def gist(parameter: str) -> str:
    return short(parameter.removeprefix("weather."), 38)


def margin_axis(margins: np.ndarray, scale: Scale) -> Axis:
    """`margins` are in the scale's unit already. Zero is always in view."""
    title = f"Margin, {scale.unit}".removesuffix(", ")
    return Axis.over(np.append(margins, 0), lambda value: number(value, 5), title)


def index_plot(name: str, requirement: str, causes: Sequence[Json]) -> Picture:
    causes = causes[:_MOST_BARS][::-1]
    value, low, high, violation = np.array(
        [[c[k] for k in ("index", "low", "high", "violation_index")] for c in causes]
    ).T
    key: Key = {
        "of the margin": {"color": REMOTE_READINGS, "lw": 7, "solid_capstyle": "butt"},
        "95% interval": {"color": INK, "lw": 0.8},
        "of whether it is violated": dots(ALARM, 4, "D"),
    }
    across = Axis.over([0, *high, *violation], percent, "Share of the variance explained", most=4)
    rows, title = 1j * np.arange(len(causes)), f"What drives {short(requirement, 40)}"
    sheet = plot(
        title, across, Axis.of([gist(cause["parameter"]) for cause in causes]), key, 15 * len(causes) + 8
    )
    bars = [joined(np.stack([start + rows, end + rows], axis=1)) for start, end in ((0, value), (low, high))]
    for points, style in zip(
        (*bars, (violation + rows) * (1 if violation.any() else np.nan)), key.values(), strict=True
    ):
        sheet.line(points, style)
    return sheet.picture(name)


def _parameter_axis(column: str, values: np.ndarray, title: str = "") -> tuple[Axis, Scale]:
    if column in TIMES:
        places = np.linspace(values.min(), values.max(), 7)
        ticks = [(at, clock(at)[: 10 if np.ptp(values) > 5 * 86400 else 16]) for at in places[1::2]]
        return Axis(places[0] - 1, places[-1] + 1, ticks, title), Scale("")
    scale = scale_for(parameter_unit(column), np.abs(values).max())
    title += f", {scale.unit}" * bool(scale.unit and title)
    return Axis.over(scale(values), lambda value: number(value, 7), title), scale


def effect_plot(name: str, factor: Factor, runs: Any, margins: np.ndarray, unit: str | Scale) -> Picture:
    """The copies of a system are pooled."""
    values = np.hstack([[numbers_of(runs[column]) for column in columns] for columns in factor.columns])
    margins = np.tile(margins, len(factor.columns))
    known = np.isfinite(margins) & np.isfinite(values[0])
    values, margins = values[:, known], margins[known]
    if len(values) == 2:
        return _position_plot(name, factor.name, values, margins, unit)
    x, scale = _parameter_axis(factor.columns[0][0], values[0], gist(factor.name))
    bins = np.searchsorted(
        bin_edges(values[0], min(_MOST_BINS, len(margins) // 15 + 2)), values[0], side="right"
    )
    members = [bins == one for one in np.unique(bins)]
    middles = scale(np.array([np.median(values[0, own]) for own in members]))
    levels = np.array([np.percentile(margins[own], (10, 50, 90)) for own in members]).T
    size = scale_for(unit, np.abs(levels).max())
    levels /= size.size
    sheet = plot(f"Margin against {gist(factor.name)}", x, margin_axis(levels, size), _BAND)
    sheet.axes.fill_between(middles, levels[0], levels[2], fc=REMOTE_READINGS, ec="none", alpha=0.7)
    sheet.line([x.low, x.high], _BAND["violated below"])
    sheet.line(middles + 1j * levels[1], _BAND["median"])
    return sheet.picture(name)


def _position_plot(
    name: str, parameter: str, values: np.ndarray, margins: np.ndarray, unit: str | Scale
) -> Picture:
    (lat, lon), cells = values, int(np.clip(np.sqrt(len(margins) / 100), 2, _MOST_CELLS))
    violated = 0 < (margins < 0).mean() < 1
    counts, *edges = np.histogram2d(lon, lat, cells)
    sums = np.histogram2d(lon, lat, edges, weights=margins < 0 if violated else -margins)[0]
    means = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts >= min(5, counts.max()))
    size = scale_for(unit, np.nanmax(np.abs(means)))
    levels = np.linspace(np.nanmin(means), np.nanmax(means), 4)
    texts = [
        percent(round(level, 3)) if violated else f"{number(-level / size.size)} {size.unit}"
        for level in levels
    ]
    key = {text: dots(_HEAT(place / 3), 8, "s", edge=MUTED) for place, text in enumerate(texts)}  # pyright: ignore[reportArgumentType]
    x, y = (Axis.over(own, lambda value: f"{number(value, 7)}°").cut_to(own[0], own[-1]) for own in edges)
    title = f"{'Share violated' if violated else 'Mean margin'} by {gist(parameter)}"
    sheet = plot(title, x._replace(title="Longitude"), y._replace(title="Latitude"), key)
    sheet.axes.pcolormesh(*edges, means.T, cmap=_HEAT, zorder=3)
    return sheet.picture(name)


def rare_plot(name: str, column: str, values: np.ndarray, plain: np.ndarray, weights: np.ndarray) -> Picture:
    """A parameter's distribution among violations, beside its own."""
    known = np.isfinite(values)
    x, scale = _parameter_axis(column, values[known & (plain | (weights > 0))], gist(column))
    edges = np.linspace(x.low, x.high, 61)
    key: Key = {"violations": {"color": ALARM, "lw": 1.3}, "all voyages": {"color": READINGS, "lw": 1.3}}
    shares = [
        np.histogram(scale(values[known]), edges, weights=own[known] / own.sum())[0]
        for own in (weights, plain)
    ]
    sheet = plot(f"Where violations lie in {gist(column)}", x, Axis.over(np.append(shares, 0), percent), key)
    for own, style in zip(shares, key.values(), strict=True):
        sheet.line(np.repeat(edges, 2)[1:-1] + 1j * np.repeat(own, 2), style)
    return sheet.picture(name)
