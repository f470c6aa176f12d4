"""A table with one waypoint a row. A column of route or vessel names splits it into several routes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..tables.layout import Table, how_to_choose, parse_table, words
from ..tables.points import positions_or
from ..tables.positions import POSITION_FIELDS, parse_each, plain
from ..tables.times import TIME_FIELDS, utc_times
from ..tables.writing import restore_text
from .route import MAX_WAYPOINTS, Route, arriving_speeds, make_route
from .speeds import SPEED_FIELDS, speed_unit

_FIELDS = {
    **POSITION_FIELDS,
    "name": ("name", "waypointname", "wpname", "wptname", "label", "waypoint", "wp", "wpt"),
    "route": ("route", "routename", "routeid", "trackname", "trackid", "mmsi", "vessel", "vesselname"),
    "leg": ("geometry", "leggeometry", "geometrytype", "legtype", "rlgc", "sailing", "leg"),
    **SPEED_FIELDS,
    "speed": ("speed", "plannedspeed", "legspeed"),
    **TIME_FIELDS,
}
_RHUMB = ("rhumbline", "rhumb", "rl", "loxodrome")
_SPEED = re.compile(r"(\d+\.?\d*(?:e[-+]?\d+)?|\.\d+) ?(\D.*)?")
_NO_VALUE = ("", "-", "--", "—", "na", "n/a", "nan", "null", "none")


class TableHints(NamedTuple):
    """What a table does not say for itself."""

    columns: Mapping[str, str] | None = None
    timezone: str | None = None
    position: tuple[float, float] | None = None


def csv_routes(data: bytes, source: str, hints: TableHints) -> list[Route]:
    required = ("time",) if hints.position else ("lat", "lon")
    table = parse_table(
        data, source, _FIELDS, required=required, columns=hints.columns, max_rows=MAX_WAYPOINTS
    )
    lat, lon = positions_or(table, hints.position)
    names, groups, legs = (
        [restore_text(cell.strip()) for cell in table.cells.get(field, [""] * len(lat))]
        for field in ("name", "route", "leg")
    )
    rhumb = np.array(["".join(words(leg)) in _RHUMB for leg in legs])
    speed, time = _speeds(table), _times(table, hints.timezone)

    rows_of: dict[str, list[int]] = {}
    current = ""
    for row, group in enumerate(groups):
        current = group or current  # people name a route on its first row only
        rows_of.setdefault(current, []).append(row)
    return [
        make_route(
            source,
            "CSV",
            name,
            np.column_stack([lon[rows], lat[rows]]),
            names=[names[row] for row in rows],
            rhumb=rhumb[rows],
            speed=arriving_speeds(speed[rows]),
            time=None if time is None else time[rows],
        )
        for name, rows in rows_of.items()
    ]


def _speeds(table: Table) -> NDArray[np.float64]:
    field = next((field for field in (*SPEED_FIELDS, "speed") if field in table.cells), None)
    if field is None:
        return np.full(len(table.lines), np.nan)
    heading = table.headings[field]
    column_unit = speed_unit(field.removeprefix("speed_")) or speed_unit(heading.rpartition("(")[2])

    def parse(cell: str) -> float:
        text = plain(cell[:100]).lower()
        if text in _NO_VALUE:
            return np.nan
        if not (match := _SPEED.fullmatch(text)) or np.isinf(float(match[1])):
            raise ValueError("is not a speed")
        if factor := (speed_unit(match[2]) if match[2] else column_unit):
            return float(match[1]) * factor
        raise ValueError(
            f"has no known unit. Head the column {', '.join(SPEED_FIELDS)}, or say which it is with "
            f"{how_to_choose(speed_kn=heading)}; `speed=` with no heading leaves it unread"
        )

    return parse_each(table, field, table.cells[field], parse)


def _times(table: Table, timezone: str | None) -> NDArray[np.datetime64] | None:
    """The times of a track. Sailing does not use them, so a column of leg durations is no error."""
    try:
        return utc_times(table, timezone) if "time" in table.cells else None
    except InputError:
        if timezone:
            raise
        return None
