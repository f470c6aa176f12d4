"""The worst misses and false alarms of a backtest, each plotted with the hours around it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..palette import ALARM, INK
from ..plot import Axis, plot
from ..sheet import Key, Picture, dots, short
from ..units import clock, duration, number
from .results import Results
from .words import metres

Frame = Any  # a pandas DataFrame

_NAMES, _VALUES = ["forecaster", "record", "site"], ["observed_m", "forecast_m", "low_m", "high_m"]
_HEIGHT, _STEPS_AROUND, _LEADS_AROUND, _MOST_DOTS = 120, 12, 3, 100

# Errors are ranked as ratios, since 200 m for 5 km matters more than 20 km for 40 km. The margin is added to
# both sides, so that 10 m for 100 m does not lead.
_MARGIN, _LEAST_RATIO = 200.0, 1.1
_LOWEST = 20.0  # on the logarithmic axis
_MARKS = np.array([20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5])
_TIME_STEPS = (60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)


class Event(NamedTuple):
    record: str
    site: str
    time: float
    reach: float  # seconds either side that belong to it
    forecast: float
    observed: float
    at_least: bool

    def kind(self, thresholds: Sequence[float]) -> str:
        warned, came = (any(side < at for at in thresholds) for side in (self.forecast, self.observed))
        if self.forecast > self.observed:
            return "Miss" if came else "Too clear"
        return "False alarm" if warned else "Too thick"


def rows_at(table: Frame, lead: float, cap: float | None) -> Frame:
    """What the plots of one lead need, with `valid` in seconds and visibility under the cap."""
    columns = [*_NAMES, *_VALUES, "valid", "observed_capped"]
    rows = table.loc[table["lead_s"] == lead, table.columns.intersection(columns)].reindex(columns=columns)
    return rows.astype(dict.fromkeys(_NAMES, "category")).assign(
        valid=rows["valid"].to_numpy("datetime64[ms]").astype(np.int64) / 1000,
        observed_capped=rows["observed_capped"] | (rows["observed_m"] > (cap or np.inf)),
        **{name: rows[name].astype(float).clip(upper=cap) for name in _VALUES},
    )


def worst_events(rows: Frame, label: str, lead: float, most: int) -> list[Event]:
    """So many that were too clear, and as many too thick. No two in one record have plots that overlap."""
    own = rows[rows["forecaster"] == label]
    times, forecast, observed = (own[name].to_numpy() for name in ("valid", "forecast_m", "observed_m"))
    records, sites = (own[name].cat.codes.to_numpy() for name in ("record", "site"))
    error = np.nan_to_num(np.log((np.maximum(forecast, 0) + _MARGIN) / (observed + _MARGIN)))
    at_least, events = own["observed_capped"].to_numpy(), []
    error[at_least & (error > 0)] = 0  # it may have been as clear as was forecast
    for sign in [1, -1] * most * bool(len(own)):
        if sign * error[row := np.argmax(sign * error)] > np.log(_LEAST_RATIO):
            steps = np.diff(np.sort(times[(records == records[row]) & (sites == sites[row])])).astype(float)
            reach = max(_STEPS_AROUND * float(np.median(steps)) if len(steps) else 0, _LEADS_AROUND * lead)
            where = str(own["record"].iloc[row]), str(own["site"].iloc[row])
            events.append(Event(*where, times[row], reach, forecast[row], observed[row], at_least[row]))
            error[(records == records[row]) & (abs(times - times[row]) <= 2 * reach)] = 0
    return events


def event_plots(
    results: Results, rows: Frame, label: str, lead: float, most: int, suffix: str
) -> Iterator[Picture]:
    for count, event in enumerate(worst_events(rows, label, lead, most), start=1):
        near = rows[(rows["valid"] - event.time).abs() <= event.reach]
        near = near[(near["record"] == event.record) & (near["site"] == event.site)].sort_values("valid")
        name = f"event-{results.labels.index(label) + 1}-{count}-{suffix}"
        yield _event_plot(results, near, label, event, name)


def _event_plot(results: Results, near: Frame, label: str, event: Event, name: str) -> Picture:
    times = near["valid"].unique()
    step = np.median(np.diff(times)) if len(times) > 1 else event.reach
    # A time inside each gap breaks the lines there.
    times = np.union1d(times, times[:-1][np.diff(times) > 1.5 * step] + step)

    def heights(rows: Frame, column: str) -> np.ndarray:
        return height_of(rows.groupby("valid")[column].first().reindex(times).to_numpy())

    shown = dict.fromkeys([label, *results.colours])
    said = {one: heights(near[near["forecaster"] == one], "forecast_m") for one in shown}
    low, high = (heights(near[near["forecaster"] == label], end) for end in ("low_m", "high_m"))
    seen, colour = heights(near, "observed_m"), results.colours[label]

    key: Key = {results.summary["against"].replace("observations", "observed"): {"color": INK, "lw": 1.4}}
    key |= {
        results.name(one): {"color": results.colours[one], "lw": 1.6 if one == label else 0.8} for one in said
    }
    key |= {"90% interval": dots(f"{colour}30", 8, "s")} if np.isfinite(low).any() else {}
    place = event.site if event.record == event.site else f"{event.site}, {event.record}"
    came = metres(event.observed) + " or more" * bool(event.at_least)
    title = f"{event.kind(results.summary['thresholds_m'])}: {metres(event.forecast)} forecast, {came} came"
    caption = f"{short(place, 40)} · {clock(event.time)[:16]} UTC"
    lines = np.concatenate([seen, *said.values()])
    up = visibility_axis(np.append(lines, np.maximum(low, np.nanmin(lines) - 0.3)), caption)
    sheet = plot(title, _time_axis(event), up, key, _HEIGHT)

    offsets = times - event.time
    sheet.axes.fill_between(offsets, low, high, color=colour, alpha=0.19, lw=0)
    sheet.line([1j * up.low, 1j * up.high], {"color": ALARM, "lw": 0.7, "dashes": (3, 3)})
    for line, style in reversed(list(zip([seen, *said.values()], key.values(), strict=False))):
        sheet.line(offsets + 1j * line, style)
    sheet.line(offsets + 1j * seen if len(times) <= _MOST_DOTS else [], dots(INK, 2.6))
    sheet.line([1j * height_of(event.forecast)], dots(colour, 5, edge="white"))
    return sheet.picture(name)


def height_of(visibility: np.ndarray | float) -> np.ndarray:
    return np.log10(np.maximum(visibility, _LOWEST))


def visibility_axis(heights: np.ndarray, caption: str) -> Axis:
    middle, half = (
        (np.nanmax(heights) + np.nanmin(heights)) / 2,
        (np.nanmax(heights) - np.nanmin(heights)) / 2,
    )
    half = max(half + 0.1, 0.45)
    ticks = [(float(height_of(at)), f"{number(at / 1000)} km" if at >= 1000 else metres(at)) for at in _MARKS]
    return Axis(0, 0, ticks, caption).cut_to(middle - half, middle + half)


def _time_axis(event: Event) -> Axis:
    step = next((step for step in _TIME_STEPS if step * 2.5 >= event.reach), event.reach / 2)
    offsets = step * np.arange(-(event.reach // step), event.reach // step + 1)
    ticks = [(at, f"{'+' * (at > 0)}{duration(at)}" if at else "0") for at in offsets.tolist()]
    return Axis(-event.reach, event.reach, ticks)
