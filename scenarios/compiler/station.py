"""A station's record as weather: which station, which of its variables, and how reports are taken."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...sim.earth import KNOT
from ...sim.errors import InputError
from ...sim.records import toward
from ...sim.variables import VARIABLES
from ...sim.weather.tables import QUANTITIES
from ..phrases import counted, first_and_more, quantity_in_words
from ..schema import Scenario
from .draws import is_drawn
from .series import Series
from .sharing import read_once

if TYPE_CHECKING:
    import pandas as pd

    from ...sim.data.stations import Station

log = logging.getLogger("offing")

KEY = ("weather", "station")

# A report of zero means less than the least step. As extinction, it would darken all the time around it.
_ZERO_VISIBILITY = 10.0

# A variable wind keeps the last direction: for so long, or for as long as it is this light.
_DIRECTION_KEPT, _LIGHT_WIND = 6 * 3600.0, 6.5 * KNOT

# A variable's reports may be this far apart, or as far as the station's, and still be a record of it.
_SPARSEST = 6 * 3600.0

# Unless it is asked for, any other variable must cover this share of the time in which the station reports.
_ALWAYS_TAKEN, _LEAST_SHARE = ("visibility", "wind"), 0.5

_MOST_LISTED = 12


def station_of(scenario: Scenario) -> "StationRecord | None":
    if (settings := scenario.weather.station) is None:
        return None
    bearing = scenario.weather.wind.from_
    with scenario.source.locating(KEY):
        return read_once(StationRecord, **dict(settings), wind_from=None if is_drawn(bearing) else bearing)


class StationRecord:
    """`series` has the quantities that are taken, and `left_out` says why others that it holds are not."""

    def __init__(
        self,
        files: list[Path],
        *,
        name: str | None,
        variables: list[str] | None,
        wind_from: float | None,
        **reading: Any,
    ) -> None:
        """`wind_from` serves a record that has speeds and no directions."""
        from ...sim.data.stations import read_stations

        station = chosen_station(read_stations(files, **reading), name, "as name")
        self.name, self.files = station.name, station.files
        self._title = f"Station {station_label(station)} in {first_and_more(station.files)}"
        credit = [f"Data: {station.credit}"] * bool(station.credit)
        self._origin = ". ".join([self._title, *(note.rstrip(".") for note in station.notes), *credit])
        self.series: dict[str, Series] = {}
        self.left_out: dict[str, str] = {}
        self._notes: dict[str, str] = {}
        self._take(station, variables, wind_from)
        if not self.series:
            raise InputError(f"{self._title} has no weather variable. Name their headings in columns.")
        if "visibility" in self.series:
            self._note_caps(station.table)

    def source(self, quantity: str) -> str:
        one = self.series[quantity]
        gaps = len(one.gaps[0])
        holes = len(one.overdue) - gaps - 1
        notes = [
            self._origin,
            self._notes.get(quantity),
            holes and f"{counted(holes, 'short hole')} bridged",
            gaps and counted(gaps, "gap"),
        ]
        return "; ".join(note for note in notes if note)

    def cap(self, start: float, end: float) -> float:
        """The least visibility that a report within a window gives only as "at least", or infinity."""
        visibility = self.series.get("visibility")
        return float(self._caps[visibility.around(start, end)].min()) if visibility else np.inf

    def _take(self, station: "Station", chosen: list[str] | None, wind_from: float | None) -> None:
        times = station.table["time"].to_numpy("M8[us]").astype(np.int64) / 1e6
        reporting = Series(times, np.empty((len(times), 0)), station.files, np.inf)
        for quantity in chosen or QUANTITIES:
            values, words = (
                self._values(quantity, station.table, times, wind_from),
                quantity_in_words(quantity),
            )
            if not (known := ~np.isnan(values).any(axis=1)).any():
                if chosen:
                    raise InputError(f"{self._title} has no {words}.")
                continue
            one = Series(times[known], values[known], station.files, max(reporting.interval, _SPARSEST))
            if chosen or quantity in _ALWAYS_TAKEN or one.covered >= _LEAST_SHARE * reporting.covered:
                self.series[quantity] = one
            else:
                share = _share(one.covered / reporting.covered)
                self.left_out[quantity] = f"the station has it {share} of the time"
                message = "%s has %s %s of the time, so that is not taken. See `variables`."
                log.warning(message, self._title, words, share)

    def _note_caps(self, table: "pd.DataFrame") -> None:
        seen = table[table["visibility_m"].notna()]
        capped = np.asarray(seen["visibility_capped"])
        self._caps = np.where(capped, seen["visibility_m"], np.inf)
        if capped.any():
            least = f"{self._caps.min() / 1000:.5g} km{' or more' * bool(np.ptp(self._caps[capped]))}"
            self._notes["visibility"] = (
                f"{_share(capped.mean())} of its reports are taken at their cap, {least}"
            )

    def _values(
        self, quantity: str, table: "pd.DataFrame", times: np.ndarray, wind_from: float | None
    ) -> np.ndarray:
        """By report and component, with NaN for a report that lacks it."""

        def column(variable: str) -> np.ndarray:
            name = VARIABLES[variable].column
            return table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)

        if quantity == "visibility":
            return 1 / np.where(column(quantity) == 0, _ZERO_VISIBILITY, column(quantity))[:, None]
        if quantity == "wind":
            speed, bearing = column("wind_speed"), column("wind_from")
            if np.isnan(bearing).all() and np.any(speed > 0):
                if wind_from is None:
                    raise InputError(f"{self._title} has no wind direction. Give a fixed weather.wind.from.")
                bearing = np.full(len(table), wind_from)
                self._notes["wind"] = f"it has no direction, so that is the scenario's, from {wind_from:g}°"
            vector = -_flow(times, speed, bearing)
        elif quantity == "current":
            vector = _flow(times, column("current_speed"), column("current_toward"))
        elif quantity == "wave_from":
            vector = -toward(column(quantity))
        else:
            return column(quantity)[:, None]
        return np.column_stack([np.real(vector), np.imag(vector)])


def chosen_station(stations: "list[Station]", name: str | None, how: str) -> "Station":
    found = [one for one in stations if not name or name.lower() in (one.name.lower(), one.place.lower())]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(map(station_label, stations[:_MOST_LISTED])) + ", …" * (len(stations) > _MOST_LISTED)
    problem = f"There is no station {name!r}" if name and not found else f"There are {len(found):,} stations"
    raise InputError(f"{problem}. Give one of these {how}: {listed}.")


def station_label(station: "Station") -> str:
    return f"{station.name} ({station.place})" if station.place else station.name


def _flow(times: np.ndarray, speed: np.ndarray, bearing: np.ndarray) -> np.ndarray:
    """Horizontal vectors. A calm needs no direction, and a variable one takes an earlier report's."""
    directed = ~np.isnan(bearing) & (speed != 0)
    last = np.maximum.accumulate(np.where(directed, np.arange(len(times)), -1))
    kept = (last >= 0) & ((times - times[last] <= _DIRECTION_KEPT) | (speed < _LIGHT_WIND))
    return np.where(speed == 0, 0, speed * toward(np.where(kept, bearing[last], np.nan)))


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
