"""Plots of one curve each: the simulated records' mean and range, with the real one over them."""

import calendar
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap

from ...scenarios.calibration.curves import COMING, HOURS_A_CELL
from ..palette import FORECASTERS, INK, READINGS, REMOTE_READINGS, Bands
from ..plot import Axis, plot
from ..sheet import Key, Picture, Sheet, Style, dots, joined
from ..units import CELSIUS, KNOTS, SCALES, Scale, duration, number
from .words import RAIN, distance, share

COLOURS = {"fitted": INK, "later": FORECASTERS[0]}
_SIMULATED: Style = {"color": READINGS, "lw": 1.6, "zorder": 3}
_RANGE: Style = {"color": REMOTE_READINGS, "lw": 7, "alpha": 0.6, "solid_capstyle": "butt"}
_HEIGHT, _MOST_DECADES = 120, 4
_DASH = np.array([-0.02, 0.02])  # of an axis
_SEASONS = ("Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov")
_FOG_COLOURS = ("#f3f8fc", "#dfe9f3", "#c5d1e6", "#a6b1d4", "#8186b8", "#5a5590", "#37305f")


class Across(NamedTuple):
    """An axis, and how a curve's places fall on it. Lines break between pieces of so many places."""

    axis: Axis
    place: Callable[[np.ndarray], np.ndarray] = np.asarray
    piece: int | None = None


class Up(NamedTuple):
    form: Callable[[float], str]
    scale: Scale = Scale("")
    from_zero: bool = True
    logarithmic: bool = False


def in_unit(scale: Scale, from_zero: bool = True) -> Up:
    return Up(lambda value: f"{number(value, 4)} {scale.unit}", scale, from_zero)


_SHARE, _RARE_SHARE = Up(share), Up(share, logarithmic=True)
_WIND, _WARMTH = in_unit(KNOTS), in_unit(CELSIUS, from_zero=False)
_HUMIDITY, _CORRELATION = Up(share, from_zero=False), Up(number)


def _ticked(places: range, form: str, title: str, room: float = 0.5) -> Axis:
    return Axis(places[0] - room, places[-1] + room, [(at, form.format(at)) for at in places], title)


def _hours(seconds: np.ndarray) -> np.ndarray:
    return seconds / 3600


def visibility_axis(low: float, high: float, title: str = "") -> Axis:
    """It is of the logarithm."""
    marks = [at for at in (100, 300, 1000, 3000, 10_000, 30_000) if low <= at <= high]
    return Axis(
        np.log10(low) - 0.05, np.log10(high) + 0.05, [(np.log10(at), distance(at)) for at in marks], title
    )


_MONTHS = Across(Axis.of(calendar.month_abbr[1:]), lambda month: month - 1)
_LAGS = Across(_ticked(range(0, 49, 6), "{} h", "Time between"), _hours)
_SUNRISE = Across(
    Axis(-12.5, 12.5, [(at, f"{at:+} h".replace("-", "−") if at else "sunrise") for at in range(-12, 13, 4)]),
    _hours,
)
_COMPASS = Across(Axis(-15, 345, [(0, "N"), (90, "E"), (180, "S"), (270, "W")], "Wind from"))
_SPREAD = Across(_ticked(range(5), "{} K", "Temperature less dew point", 0.15))
_DAYS = Across(
    Axis(-2, 110, [(28 * number + 12, name) for number, name in enumerate(_SEASONS)], ruled=False),
    lambda hour: hour + 4 * (hour // 24),
    piece=24,
)
_SOON = f"Chance of new fog {duration(COMING)} later"


class Plots:
    """Each method gives the plots of one section, less those of what the station does not report."""

    def __init__(self, curves: pd.DataFrame, labels: dict[str, str], zone: int) -> None:
        """`labels` name each period's record."""
        self._curves, self._labels = dict(list(curves.groupby(["curve", "period"]))), labels
        self._zone = f"Hour, UTC{zone:+}".replace("-", "−").removesuffix("+0")
        self._day = Across(_ticked(range(0, 24, 3), "{:02}", self._zone)._replace(high=23.5))

    def fog(self) -> Iterator[Picture]:
        visibility = Across(visibility_axis(100, 40_000, "Visibility"), np.log10)
        lengths = Across(_ticked(range(0, 49, 6), "{} h", "Length"), _hours)
        yield from self._lines("visibility_under", "Time under each visibility", visibility, _RARE_SHARE)
        yield from self._years()
        yield from self._lines(
            "spells_lasting", "Spells of fog that last at least so long", lengths, _RARE_SHARE
        )
        yield from self._lines(
            "visibility_autocorrelation", "Autocorrelation of log visibility", _LAGS, _CORRELATION
        )

    def cycles(self) -> Iterator[Picture]:
        yield from self._lines("fog_by_month", "Time in fog, by month", _MONTHS, _SHARE)
        yield from self._lines("fog_by_hour", "Time in fog, by hour", self._day, _SHARE)
        yield from self._months_and_hours()

    def causes(self) -> Iterator[Picture]:
        wind = Across(_ticked(range(0, 31, 5), "{} kn", "Wind"), KNOTS)
        cloud = Across(_ticked(range(0, 101, 25), "{}%", "Cloud cover", 2), lambda cover: 100 * cover)
        yield from self._lines("fog_forms", "When fog forms", _SUNRISE, _SHARE)
        yield from self._lines("fog_clears", "When fog clears", _SUNRISE, _SHARE)
        yield from self._lines("fog_by_wind", "Time in fog, by the wind's speed", wind, _SHARE)
        yield from self._lines("fog_by_direction", "Time in fog, by the wind's direction", _COMPASS, _SHARE)
        yield from self._lines("coming_fog_by_spread", f"{_SOON}, by humidity", _SPREAD, _SHARE)
        yield from self._lines("coming_fog_by_cloud", f"{_SOON}, by cloud", cloud, _SHARE)

    def wind(self) -> Iterator[Picture]:
        speeds = Across(_ticked(range(0, 61, 10), "{} kn", "Wind"), KNOTS)
        yield from self._lines("wind_over", "Time over each speed", speeds, _RARE_SHARE)
        yield from self._lines("gales_by_month", "Time in gales, by month", _MONTHS, _SHARE)
        yield from self._lines("wind_by_month", "Mean wind, by month", _MONTHS, _WIND)
        yield from self._lines("wind_by_hour", "Mean wind, by hour", self._day, _WIND)
        yield from self._lines("wind_by_direction", "Time in each 30° of direction", _COMPASS, _SHARE)
        yield from self._lines("wind_autocorrelation", "Autocorrelation of the speed", _LAGS, _CORRELATION)

    def air(self) -> Iterator[Picture]:
        for name, title, up in (
            ("temperature", "Temperature", _WARMTH),
            ("humidity", "Relative humidity", _HUMIDITY),
        ):
            yield from self._lines(f"{name}_by_month", f"{title}, by month", _MONTHS, up)
            yield from self._lines(
                f"{name}_by_season_and_hour", f"{title} from midnight to midnight", _DAYS, up
            )
        for name, title, up in (
            ("sea_temperature", "Sea temperature", _WARMTH),
            ("cloud", "Cloud cover", _SHARE),
            ("rain", "Rain", in_unit(RAIN)),
            ("pressure", "Pressure", in_unit(SCALES["pressure"], from_zero=False)),
        ):
            yield from self._lines(f"{name}_by_month", f"{title}, by month", _MONTHS, up)

    def _of(self, name: str) -> dict[str, pd.DataFrame]:
        """By period, and empty unless the fitted one has it."""
        found = {one: self._curves[name, one] for one in self._labels if (name, one) in self._curves}
        return found if "fitted" in found else {}

    def _key(self, periods: dict[str, pd.DataFrame]) -> Key:
        real: Key = {self._labels[period]: dots(COLOURS[period], 4) for period in periods}
        return real | {"simulated": _SIMULATED, "its 90% range": _RANGE}

    def _lines(self, name: str, title: str, across: Across, up: Up) -> Iterator[Picture]:
        if not (periods := self._of(name)):
            return
        fitted = periods["fitted"]
        lines = [
            fitted["low"],
            fitted["high"],
            fitted["simulated"],
            *(one["record"] for one in periods.values()),
        ]
        axis, place = _upward(np.concatenate(lines[3 * up.logarithmic :]), up)
        sheet = plot(title, across.axis, axis, self._key(periods), _HEIGHT)
        for piece in _pieces(fitted.dropna(subset="simulated"), across):
            x = across.place(piece["at"].to_numpy())
            if len(x) == 1:  # as in a record of one month; a line needs two points
                x, piece = x + _DASH * (across.axis.high - across.axis.low), piece.iloc[[0, 0]]
            low, high = (place(piece[end]) for end in ("low", "high"))
            sheet.axes.fill_between(x, low, high, fc=REMOTE_READINGS, ec="none", alpha=0.6, zorder=2)
            sheet.line(x + 1j * place(piece["simulated"]), _SIMULATED)
        for period, curve in reversed(periods.items()):
            for piece in _pieces(curve.dropna(subset="record"), across):
                points = across.place(piece["at"].to_numpy()) + 1j * place(piece["record"])
                style = {"color": COLOURS[period], "lw": 0.6, "marker": "o", "mec": "none", "zorder": 4}
                sheet.line(points, style, ms=2.4 if across.piece else 3.6)
        yield sheet.picture(name.replace("_", "-"))

    def _years(self) -> Iterator[Picture]:
        """Each is set beside simulated years of the same months."""
        if not (periods := self._of("fog_by_year")):
            return
        years = pd.concat(periods.values()).dropna(subset="record")
        at = np.asarray(years["at"])
        first, last = int(at.min()), int(at.max())
        across = _ticked(range(first, last + 1), "{}", "Year")
        up = Axis.over([0, *years["high"], *years["record"]], share)
        sheet = plot("Time in fog, by year", across, up, self._key(periods), _HEIGHT)
        half = 0.3 * min((last - first + 1) / 6, 1)
        for year, low, high in zip(at, years["low"], years["high"], strict=True):
            sheet.axes.fill_between(
                [year - half, year + half], low, high, fc=REMOTE_READINGS, alpha=0.6, zorder=2
            )
        means = (at + 1j * years["simulated"].to_numpy())[:, None] + [-half, half]
        sheet.line(joined(means), _SIMULATED, solid_capstyle="butt")
        for period, own in periods.items():
            sheet.line(
                own["at"].to_numpy() + 1j * own["record"].to_numpy(), dots(COLOURS[period], 4.5), zorder=4
            )
        yield sheet.picture("fog-by-year")

    def _months_and_hours(self) -> Iterator[Picture]:
        periods = self._of("fog_by_month_and_hour")
        if not periods or not (top := np.nanquantile(periods["fitted"][["record", "simulated"]], 0.98)):
            return
        step = float(f"{top / len(_FOG_COLOURS):.1g}")
        edges = tuple(step * number for number in range(1, len(_FOG_COLOURS)))
        bands = Bands("", edges, tuple(map(share, edges)), _FOG_COLOURS)
        for side, label in (("record", self._labels["fitted"]), ("simulated", "simulated")):
            cells = periods["fitted"][side].to_numpy().reshape(12, -1)
            sheet = Sheet(f"Fog by month and hour: {label}", (30, 304, _HEIGHT), {}, bands, (self._zone, ""))
            _paint(sheet, cells, bands)
            yield sheet.picture(f"fog-by-month-and-hour-{side}")


def _paint(sheet: Sheet, cells: np.ndarray, bands: Bands) -> None:
    """January is at the top. A month without reports stays blank."""
    sheet.limit(-12j, 24)
    shades = np.ma.masked_invalid(np.floor(bands.place(cells)))
    style = {"cmap": ListedColormap(bands.colours), "vmin": -0.5, "vmax": len(bands.colours) - 0.5}
    sheet.axes.pcolormesh(range(0, 25, HOURS_A_CELL), -np.arange(13), shades, ec="white", lw=0.8, **style)
    for month, name in enumerate(calendar.month_abbr[1:]):
        sheet.label(-1j * (month + 0.5), name, -4, ha="right")
    for hour in range(0, 25, HOURS_A_CELL):
        sheet.label(hour - 12j, f"{hour:02}", -8j, ha="center")


def _pieces(curve: pd.DataFrame, across: Across) -> list[pd.DataFrame]:
    return [piece for _, piece in curve.groupby(curve["at"] // across.piece)] if across.piece else [curve]


def _upward(values: np.ndarray, up: Up) -> tuple[Axis, Callable[..., np.ndarray]]:
    """An axis for the values, and what places them on it. On a logarithmic one, zero lies below the foot."""
    if not up.logarithmic:
        axis = Axis.over([*up.scale(values), *[0] * up.from_zero], up.form, most=4)
        return axis, lambda own: up.scale(np.asarray(own))
    foot = int(np.clip(np.floor(np.log10(values[values > 0].min(initial=0.1))), -_MOST_DECADES, -2))
    axis = Axis(foot - 0.05, 0.05, [(power, up.form(10.0**power)) for power in range(foot, 1)])
    return axis, lambda own: np.log10(np.maximum(np.asarray(own), 10.0 ** (foot - 1)))
