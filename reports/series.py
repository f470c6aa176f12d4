"""Charts against time of the truth at a vessel, its readings and its forecasts."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection

from ..forecasters.scores.names import CATEGORIES, PERSISTENCE
from ..sim.variables import VARIABLES
from .logbook import Columns, Logbook, evenly, is_derived
from .palette import ALARM, FORECASTERS, INK, MUTED, READINGS, REMOTE_READINGS, RULE
from .sheet import PLATE, Picture, Sheet, Style, dots, joined, short
from .units import KNOTS, NAUTICAL_MILE, SCALES, Scale, duration, length, number, round_down

_PLOT = (44, 304, 118)
_MOST_DOTS, _COLUMNS, _MOST_SITES = 400, 300, 4
_TIME_STEPS = (1, 5, 15, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200, 86400)

_VISIBILITY_MARKS = (1, 10, 50, 200, 1000, *(miles * NAUTICAL_MILE for miles in (2, 5, 10, 20, 100, 500)))


class Chart(NamedTuple):
    title: str
    column: str
    scale: Scale
    signal: str  # its name in requirements
    least_span: float  # in the scale's unit, so that a steady value does not look wild
    from_zero: bool = True


def _weather(title: str, variable: str, signal: str, least_span: float, from_zero: bool = True) -> Chart:
    return Chart(title, VARIABLES[variable].column, SCALES[variable], signal, least_span, from_zero)


_VISIBILITY = _weather("Visibility", "visibility", "visibility", 0.8, from_zero=False)
_WIND = _weather("Wind", "wind_speed", "wind", 10)
_SPEED = Chart("Speed through the water", "speed_ms", KNOTS, "speed", 2)
_RAIN = _weather("Rain", "rain", "rain", 1)
_BACKGROUND = (
    _weather("Wave height", "wave_height", "wave_height", 1),
    _weather("Pressure", "pressure", "", 4, from_zero=False),
    _weather("Air temperature", "air_temperature", "", 4, from_zero=False),
)
_IF_REQUIRED = (
    _BACKGROUND[0],
    _RAIN,
    _weather("Current", "current_speed", "current", 1),
    Chart("Fuel burnt", "fuel_kg", Scale("t", 1000), "fuel", 0.01),
)


class _Trace(NamedTuple):
    label: str
    times: np.ndarray
    values: np.ndarray
    style: Style


def draw_series(book: Logbook) -> Iterator[Picture]:
    """The first vessel gets every chart, and others the main ones."""
    forecasts = [(choice, book.forecasts(choice)) for choice in book.forecasters[: len(FORECASTERS)]]
    charts = [
        _VISIBILITY,
        _WIND,
        _RAIN if book.is_station else _SPEED,
        *_BACKGROUND[: 1 if book.index else None],
    ]
    charts += [chart for chart in _IF_REQUIRED if chart not in charts and any(_limits(book, chart.signal))]
    for chart in charts:
        truth = _truth(book.truth["elapsed_s"], book.truth[chart.column])
        groups = {"drones, stations": book.readings[1:], "read aboard": book.readings[:1]}
        traces = [*_readings(chart, groups), *_forecasts(book, chart, forecasts), truth]
        yield _draw(book, chart, traces, chart.column.rpartition("_")[0].replace("_", "-"))
    if not book.index and any(_foretells_sites(choice) for choice, _ in forecasts):
        yield from _site_charts(book)


def _foretells_sites(choice: Any) -> bool:
    """Persistence only repeats the readings, and a derived forecast does not use them."""
    forecaster = choice.example
    return "visibility" in forecaster.gives and forecaster.name != PERSISTENCE and not is_derived(choice)


def _site_charts(book: Logbook) -> Iterator[Picture]:
    """The visibility at the drones and stations that gave any reading of it."""
    active = (n for n, own in enumerate(book.readings) if n and np.isfinite(own[_VISIBILITY.column]).any())
    for site in islice(active, _MOST_SITES):
        chart = _VISIBILITY._replace(title=f"Visibility at {short(book.setup.site_names[site])}", signal="")
        said = [(choice, book.forecasts(choice, site)) for choice in book.forecasters[: len(FORECASTERS)]]
        traces = [*_readings(chart, {"read there": [book.readings[site]]}), *_forecasts(book, chart, said)]
        yield _draw(book, chart, [*traces, _truth(*book.visibility_at(site))], f"site-{site}-visibility")


def _truth(times: np.ndarray, values: np.ndarray) -> _Trace:
    return _Trace("truth", *_outline(times, values), {"color": INK, "lw": 1.2})


def _draw(book: Logbook, chart: Chart, traces: list[_Trace], name: str) -> Picture:
    limits = list(_limits(book, chart.signal))
    traces += [_limit_trace(book, *limit) for limit in limits if limit[1] is not None]
    spells = [spell for spell in book.violations if spell.requirement in {name for name, _, _ in limits}]
    key = {
        trace.label: trace.style for trace in sorted(traces, key=lambda t: t.label != "truth") if trace.label
    }
    key |= {"violated": dots(f"{ALARM}30", 8, "s")} if spells else {}
    is_visibility = chart.column == _VISIBILITY.column
    sheet = Sheet(chart.title if is_visibility else f"{chart.title}, {chart.scale.unit}", _PLOT, key)

    height: Callable[[Any], Any] = (lambda m: np.log10(np.maximum(m, 1))) if is_visibility else chart.scale
    # A forecast's spread has no label, and does not set the scale: its far tail would flatten the rest.
    low, high = _span(chart, height(np.concatenate([trace.values for trace in traces if trace.label])))
    sheet.limit(complex(0, low), complex(book.end, high))
    if is_visibility:
        _name_categories(sheet, book.end, low, high)
        marks = {height(metres): length(metres) for metres in _VISIBILITY_MARKS}
    else:
        step = round_down((high - low) / 2.2)
        marks = {
            value: number(value, 6) for value in np.arange(np.ceil(low / step), high / step) * step + 0.0
        }
    _draw_grid(sheet, book.end, low, high, {y: text for y, text in marks.items() if low <= y <= high})
    if spells:
        boxes = [[(a, low), (b, low), (b, high), (a, high)] for _, a, b in spells]
        sheet.axes.add_collection(PolyCollection(boxes, color=ALARM, lw=0.5, alpha=0.16), autolim=False)
    for trace in traces:
        sheet.line(trace.times + 1j * height(trace.values), trace.style)
    return sheet.picture(f"vessel-{book.index + 1}-{name}")


def _readings(chart: Chart, groups: dict[str, list[Columns]]) -> Iterator[_Trace]:
    """The last group is that of the chart's own site."""
    styles = [dots(REMOTE_READINGS, 2.2), dots(READINGS, 2.4)][-len(groups) :]
    for (label, sites), style in zip(groups.items(), styles, strict=True):
        if sites and chart.column in sites[0]:
            times, values = (np.concatenate([site[c] for site in sites]) for c in ("elapsed_s", chart.column))
            rows = np.flatnonzero((times >= 0) & np.isfinite(values))
            if len(rows := rows[evenly(len(rows), _MOST_DOTS)]):
                yield _Trace(label, times[rows], values[rows], style)


def _forecasts(book: Logbook, chart: Chart, forecasts: list[tuple[Any, Columns]]) -> Iterator[_Trace]:
    for (choice, said), colour in zip(forecasts, FORECASTERS, strict=False):
        rows = said["valid"] <= book.end
        label = f"{short(choice.label)}{'*' * is_derived(choice)} {duration(book.lead(choice.example))} ahead"
        for prefix in ("", "low_", "high_"):
            if np.isfinite(values := said.get(prefix + chart.column, np.full(len(rows), np.nan))[rows]).any():
                style = {"color": colour, "lw": 0.5, "alpha": 0.6} if prefix else {"color": colour, "lw": 1.0}
                yield _Trace("" if prefix else label, *_outline(*_broken(said["valid"][rows], values)), style)


def _broken(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With a break wherever forecasts were not issued, as for a drone on deck."""
    steps = np.diff(times)
    gaps = np.flatnonzero(steps > 1.5 * np.median(steps if len(steps) else 0)) + 1
    return np.insert(times, gaps, times[gaps]), np.insert(values, gaps, np.nan)


def _limits(book: Logbook, signal: str) -> Iterator[tuple[str, float | None, bool]]:
    """Each requirement that reads a signal, its threshold if that is fixed, and whether it is in `when`."""
    for name, requirement in book.result.scenario.requirements.items():
        if book.result.requirements[name]["vessel"] == book.name:
            for condition in filter(None, (requirement.always, requirement.eventually, requirement.when)):
                for comparison in (c for group in condition.any_of for c in group):
                    if signal in (comparison.signal, comparison.other):
                        yield (
                            name,
                            None if comparison.other else comparison.threshold,
                            condition is requirement.when,
                        )


def _limit_trace(book: Logbook, name: str, threshold: float | None, in_when: bool) -> _Trace:
    style = {"color": MUTED, "dashes": (1, 2)} if in_when else {"color": ALARM, "dashes": (4, 2.5)}
    label = f"{short(name)} {'applies' if in_when else 'limit'}"
    return _Trace(label, np.array([0, book.end]), np.full(2, threshold), style | {"lw": 0.9})


def _outline(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long series as the least and greatest value in each column of the chart, which loses no extreme."""
    if len(times) <= 3 * _COLUMNS:
        return times, values
    starts = evenly(len(times), _COLUMNS)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return times[starts].repeat(2), extremes.ravel()


def _span(chart: Chart, heights: np.ndarray) -> tuple[float, float]:
    heights = heights[np.isfinite(heights)].astype(float)
    low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 0.0)
    if chart.from_zero:
        high = max(1.08 * high, chart.least_span)
        return -0.02 * high, high
    room = max(0.07 * (high - low), (chart.least_span - (high - low)) / 2)
    return low - room, high + room


def _name_categories(sheet: Sheet, end: float, low: float, high: float) -> None:
    edges = np.clip([*np.log10(np.maximum([start for start, _ in CATEGORIES.values()], 1)), high], low, high)
    for name, bottom, top in zip(CATEGORIES, edges, edges[1:], strict=False):
        if top - bottom > 0.08 * (high - low):
            sheet.label(complex(end, bottom), name, -2 + 5.5j, ha="right", color="#7a8694", bbox=PLATE)


def time_marks(end: float) -> dict[float, str]:
    """Round times from the start, with their labels."""
    step = next((step for step in _TIME_STEPS if step * 6 >= end), 0) or 86400 * round_down(end / 86400 / 2.5)
    return {time: duration(time) if time else "start" for time in np.arange(0, end * 1.0001, step).tolist()}


def _draw_grid(sheet: Sheet, end: float, low: float, high: float, marks: dict[float, str]) -> None:
    times = time_marks(end)
    lines = [[1j * y, end + 1j * y] for y in marks] + [[t + 1j * low, t + 1j * high] for t in times]
    sheet.line(joined(lines), {"color": RULE, "lw": 0.6, "zorder": 0, "clip_on": False})
    for y, text in marks.items():
        sheet.label(1j * y, text, -4, ha="right")
    for time, text in times.items():
        side = "right" if time > 0.95 * end else "center"
        sheet.label(time + 1j * low, text, -8j, ha=side)
