"""Maps of the voyages, over the weather at its worst moments."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..sim.earth import MEAN_RADIUS
from ..sim.sensors.tables import STATION
from .base_map import BaseMap, fill, frame
from .logbook import Logbook, evenly
from .lows import DAY, lows_at, tracks_near
from .palette import ALARM, BANDS, CYCLONE, DEPRESSION, INK, MUTED, NO_DATA, TRAFFIC, WAVES, ZONE
from .projection import View, local_axes
from .sheet import PLATE, ROW, Key, Picture, Sheet, dots, joined, short, text_width
from .traffic import nearest_passages
from .units import NAUTICAL_MILE, when
from .verdicts import MISHAPS

_CELLS, _ARROWS = 100, 11  # across the map
_MOST_NAMES, _MOST_WAYPOINTS, _MOST_POINTS = 6, 60, 4000
_TITLES = {
    "visibility": "Visibility when it was least",
    "wind_speed": "Wind when it was strongest",
    "wave_height": "Waves when they were highest",
}
_BANDS = BANDS | {"wave_height": WAVES}

# Maps of an ocean's weather reach at least so many metres from their centre.
_OCEAN_HALF = 600 * NAUTICAL_MILE
_ISOBARS, _MOST_DAYS = np.arange(880, 1064, 4) * 100, 60

_STYLES: Key = {
    "plan": {"color": MUTED, "lw": 0.9, "dashes": (3, 2.5)},
    "AIS ships": {"color": TRAFFIC, "lw": 0.6, "alpha": 0.6},
    "other vessels": {"color": TRAFFIC, "lw": 1.0},
    "track": {"color": INK, "lw": 1.4},
    "violation": {"color": ALARM, "lw": 3.6},
    "zone": {"color": ZONE, "lw": 1.0},
    "start": dots("white", 5, edge=INK),
    "station": dots("white", 6, "^", edge=INK),
    "AIS ships then": dots(TRAFFIC, 4.2, "D", edge="white"),
    "vessel then": dots("#ffd23f", 5.2, "D", edge=INK),
    "accident": dots(ALARM, 10, "X", edge="white"),
}
_LOW_COLOURS = {True: CYCLONE, False: DEPRESSION}  # by whether it is tropical
_SYNOPTIC: Key = {
    "isobars, 4 hPa": {"color": "#9aa6b2", "lw": 0.5},
    "cyclone": {"color": CYCLONE, "lw": 1.1},
    "depression": {"color": DEPRESSION, "lw": 0.9},
    "day from the start": dots(INK, 2.8),
}

# Some variables at some normals.
Values = dict[str, np.ndarray]
Field = Callable[[np.ndarray, Sequence[str]], Values]


def draw_maps(logbooks: Sequence[Logbook]) -> Iterator[Picture]:
    has_ocean = logbooks[0].result.weather.has_ocean
    chart = Chart(logbooks, _OCEAN_HALF * (has_ocean and all(book.is_station for book in logbooks)))
    for variable in BANDS:
        yield chart.draw(variable)
    if has_ocean and logbooks[0].end:
        chart = chart if chart.half >= _OCEAN_HALF else Chart(logbooks, _OCEAN_HALF)
        yield from (chart.draw("wave_height"), chart.draw_tracks())


def _frame(logbooks: Sequence[Logbook]) -> tuple[View, float]:
    """A view of every route, track and station, and the metres from its centre to its edges."""
    normals = np.vstack([part for book in logbooks for part in (book.route, book.normals, _stations(book))])
    return frame(normals, all(book.is_station for book in logbooks))


def _stations(book: Logbook) -> np.ndarray:
    sites = book.result.worlds.sites[0, slice(*book.result.worlds.ships["sites"][0, book.index])]
    ports = book.result.worlds.ports["position"][0, : 0 if book.index else None]
    return np.vstack([sites["position"][sites["kind"] == STATION], ports])


class Chart:
    """What maps of the same area share. It reaches at least so many metres from its centre."""

    def __init__(self, logbooks: Sequence[Logbook], least_half: float = 0.0) -> None:
        self._books, self._result = logbooks, logbooks[0].result
        self._sailed = [book for book in logbooks if len(book.times)]
        self._view, half = _frame(logbooks)
        self.half = max(half, least_half)
        self._base = BaseMap(self._view, self.half, self._result.setup.land, self._result.setup.zones)
        self._passages = [passage for _, passage in nearest_passages(logbooks)]
        self._marks = self._voyage_marks()

    def draw(self, variable: str) -> Picture:
        """The truth at its worst moment."""
        worst = max((book.worst(variable) for book in self._sailed), key=lambda one: one[1], default=(0.0, 0))
        title = _TITLES[variable] if self._sailed else _BANDS[variable].title
        title += f", at {when(worst[0])}"
        name = f"map-{_BANDS[variable].title.lower()}"
        sheet = self._sheet(variable, title, worst[0], self.truth(worst[0]))
        self._draw_lows(sheet, worst[0])
        return sheet.picture(name)

    def draw_tracks(self) -> Picture:
        """Of the lows that came near the first vessel, over the isobars of its strongest wind."""
        book = self._books[0]
        time = book.worst("wind_speed")[0]
        tracks = tracks_near(book, time, self.half)
        key = {label: _STYLES[label] for label in ("plan", "track", "station") if len(self._marks[label])}
        sheet = self._base.sheet(f"Tracks of lows, and pressure at {when(time)}", key | _SYNOPTIC)
        xy, normals = self._square(_CELLS)
        pressure = np.where(np.isnan(xy), np.nan, self.truth(time)(normals, ["pressure"])["pressure"])
        across, isobars = np.linspace(-self.half, self.half, _CELLS), _SYNOPTIC["isobars, 4 hPa"]
        sheet.axes.contour(
            across, across, pressure, _ISOBARS, colors=isobars["color"], linewidths=isobars["lw"], zorder=1
        )
        self._base.draw(sheet)
        days = np.arange(DAY, min(book.end, _MOST_DAYS * DAY) * (not book.is_station), DAY)
        dated = [(book.at(days), days, INK)]
        for normals, times, is_tropical in tracks:
            sheet.line(self._view.project(normals), _SYNOPTIC["cyclone" if is_tropical else "depression"])
            dated.append((normals[times % DAY == 0], times[times % DAY == 0], _LOW_COLOURS[is_tropical]))
        for label, style in key.items():
            sheet.line(self._marks[label], style)
        labels = []
        for normals, times, colour in dated:
            sheet.line(places := self._view.project(normals), dots(colour, 2.8))
            labels += [(f"{time / DAY:.0f}", at, colour) for at, time in zip(places, times, strict=True)]
        self._label(sheet, labels, 6j)
        return sheet.picture("map-tracks")

    def truth(self, time: float) -> Field:
        return lambda normals, names: self._result.weather.at_normals(time, normals, names)[0]

    def draw_field(self, variable: str, title: str, name: str, time: float, field: Field) -> Picture:
        return self._sheet(variable, title, time, field).picture(name)

    def _sheet(self, variable: str, title: str, time: float, field: Field) -> Sheet:
        """With the vessels where they are at a time."""
        worst_first = sorted(self._sailed, key=lambda book: -book.worst(variable)[1])
        then = [
            book.at(time) for book in worst_first[:_MOST_NAMES] if time <= book.end and not book.is_station
        ]
        marks = self._marks | {"vessel then": self._view.project(np.reshape(then, (-1, 3)))}
        recorded = self._view.project(np.reshape([one.at(np.array(time)) for one in self._passages], (-1, 3)))
        marks["AIS ships then"] = recorded[np.maximum(abs(recorded.real), abs(recorded.imag)) <= self.half]
        key = {label: style for label, style in _STYLES.items() if len(marks[label])}
        sheet = self._base.sheet(title, key, _BANDS[variable])
        self._draw_weather(sheet, variable, field)
        self._base.draw(sheet)
        for label, style in key.items():
            if label in ("track", "other vessels", "violation"):  # a pale edge keeps it clear on dark weather
                sheet.line(marks[label], style, color="white", lw=style["lw"] + 1.4, alpha=0.8)
            sheet.line(marks[label], style)
        self._draw_names(sheet)
        return sheet

    def _draw_lows(self, sheet: Sheet, time: float) -> None:
        labels = []
        for low in lows_at(self._result.weather, time, self._result.track_names):
            at, colour = self._view.project(low.normal), _LOW_COLOURS[low.is_tropical]
            sheet.line([at], dots(colour, 4.5, edge="white"))
            labels.append((low.label, at, colour))
        self._label(sheet, labels, 12j, bbox=PLATE)

    def _voyage_marks(self) -> dict[str, np.ndarray]:
        project, most = self._view.project, _MOST_POINTS // math.isqrt(len(self._books))
        moving = [book for book in self._books if not book.is_station]
        tracks = {b.index: project(b.normals[evenly(len(b.times), most)]) for b in moving if len(b.times)}
        stations = [b.waypoints for b in self._books if b.is_station] + [_stations(b) for b in self._books]
        return {
            "plan": joined(project(book.route[evenly(len(book.route), most)]) for book in moving),
            "track": tracks.pop(0, np.empty(0)),
            "AIS ships": joined(self._recorded_tracks()),
            "other vessels": joined(tracks.values()),
            "violation": joined(line for book in moving for line in self._violations(book)),
            "zone": joined(edges for _, edges in self._base.zones.values() if len(edges)),
            "start": np.array([project(book.waypoints[0]) for book in moving]),
            "station": project(np.vstack(stations)),
            "accident": np.array([project(b.normals[-1]) for b in self._sailed if b.outcome in MISHAPS]),
        }

    def _recorded_tracks(self) -> Iterator[np.ndarray]:
        """Those that may cross the map."""
        most = _MOST_POINTS // math.isqrt(len(self._passages) + 1) // 4
        for passage in self._passages:
            line = self._view.project(passage.normals[evenly(len(passage.times), most)])
            if all(axis.min() <= self.half and axis.max() >= -self.half for axis in (line.real, line.imag)):
                yield line

    def _violations(self, book: Logbook) -> Iterator[np.ndarray]:
        for _, began, ended in book.violations:
            between = book.times[slice(*book.times.searchsorted([began, ended]))]
            line = self._view.project(book.at([began, *between, ended]))
            yield np.append(line, line[-1] + self.half / 1000)  # so that it shows where the ship lay still

    def _square(self, count: int, share: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """A grid of points and their normals. Points past the far side of the Earth are NaN."""
        across = np.linspace(-self.half, self.half, count) * share
        xy = across + 1j * across[:, None]
        return np.where(abs(xy) < math.pi * MEAN_RADIUS, xy, np.nan), self._view.normals(xy)

    def _draw_weather(self, sheet: Sheet, variable: str, field: Field) -> None:
        bands, (xy, normals) = _BANDS[variable], self._square(_CELLS)
        values = field(normals, [variable])[variable]
        places = np.where(np.isnan(xy), np.nan, bands.place(values))
        across, levels = np.linspace(-self.half, self.half, _CELLS), np.arange(len(bands.colours) + 1)
        if np.isnan(places).any():
            fill(sheet, joined([self._base.border()]), fc=NO_DATA)
            sheet.label(self.half * (1 + 1j), "grey: no data", -4 - 8j, ha="right")
        if not np.isnan(places).all():
            sheet.axes.contourf(across, across, places, levels, colors=bands.colours)
        if variable == "wind_speed":
            sheet.line(self._arrows(field), {"color": INK, "lw": 0.6, "alpha": 0.55})

    def _arrows(self, field: Field) -> np.ndarray:
        xy, normals = self._square(_ARROWS, 0.91)
        wind = field(normals, ["wind_speed", "wind_from"])
        (east, north), source = local_axes(normals), np.radians(wind["wind_from"])[..., None]
        toward = self._view.project(normals - 1e-6 * (np.sin(source) * east + np.cos(source) * north)) - xy
        blowing = (wind["wind_speed"] > 0.25) & np.isfinite(toward)
        arrow = np.array([-1, 1, np.nan, 0.45 + 0.32j, 1, 0.45 - 0.32j]) * self.half / 24
        return joined(xy[blowing][:, None] + np.exp(1j * np.angle(toward[blowing]))[:, None] * arrow)

    def _draw_names(self, sheet: Sheet) -> None:
        first = self._books[0]
        if 1 < len(first.waypoints) <= _MOST_WAYPOINTS:
            sheet.line(self._view.project(first.waypoints[1:]), dots(INK, 2.8), zorder=1.9)
        named = self._books if len(self._books) <= _MOST_NAMES else [first]
        names = [(short(book.name), self._view.project(book.waypoints[0]), INK) for book in named]
        for name, (rings, _) in list(self._base.zones.items())[:_MOST_NAMES]:
            seen = rings[np.maximum(abs(rings.real), abs(rings.imag)) < 0.95 * self.half]
            names += [(short(name), seen[np.argmin(seen.imag)], ZONE)] if len(seen) else []
        self._label(sheet, names, -11j, bbox=PLATE)

    def _label(self, sheet: Sheet, names: list[tuple[str, Any, str]], shift: complex, **style: Any) -> None:
        """Each text with its place and colour, unless it is off the map or would cover an earlier one."""
        point, taken = 2 * self.half / sheet.width, []  # a point of type, in metres
        for name, at, colour in names:
            half = point * (text_width(name) / 2 + 2)
            x, y = np.clip(at.real, half - self.half, self.half - half), at.imag
            is_inside = max(abs(at.real), abs(y), y + 1.5 * point * shift.imag) < self.half
            if is_inside and all(
                abs(x - x2) > half + half2 or abs(y - y2) > ROW * point for x2, y2, half2 in taken
            ):
                sheet.label(complex(x, y), name, shift, ha="center", color=colour, **style)
                taken.append((x, y, half))
