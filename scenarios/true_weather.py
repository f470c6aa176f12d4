"""A scenario's true weather, at points or on a grid."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from ..sim.data.grids.axes import Box
from ..sim.earth import MEAN_RADIUS
from ..sim.errors import InputError
from ..sim.variables import VARIABLES
from ..sim.weather.model import Weather
from .compiler import CompiledScenario
from .compiler.replay import box_around
from .opening import Choices, open_scenario

if TYPE_CHECKING:
    import pandas as pd

MAX_GRID_CELLS, MAX_GRID_VALUES = 4_000_000, 2_000_000_000

# By default a grid reaches this many degrees beyond the routes, with about so many cells a side and times.
_MARGIN, _CELLS, _TIMES = 0.4, 128, 200


def weather_at(source: str | Path, points: "pd.DataFrame", **choices: Unpack[Choices]) -> "pd.DataFrame":
    """The rows' `time` (UTC if it has no zone), `lat` and `lon`, with every variable of the weather there.

    The other arguments are those of `open_scenario`.
    """
    import pandas as pd

    time = pd.DatetimeIndex(pd.to_datetime(points["time"], utc=True))
    lat, lon = points["lat"].to_numpy(float), points["lon"].to_numpy(float)
    if time.hasnans or not len(time) or not np.all((np.abs(lat) <= 90) & (np.abs(lon) <= 360)):
        raise InputError("Expected rows that each have a time, a latitude within ±90 and a longitude.")
    unix = time.as_unit("us").to_numpy("M8[us]").astype(np.int64) / 1e6
    compiled = open_scenario(source, **choices)
    weather = weather_for(compiled, compiled.scenario.seed, unix, lat, lon)
    values = weather.at(unix - weather.start, lat, lon)
    return pd.DataFrame(
        {"time": time, "lat": lat, "lon": lon, **{VARIABLES[n].column: v for n, v in values.items()}}
    )


def write_weather_grid(
    source: str | Path,
    path: str | Path,
    *,
    box: Box | None = None,
    spacing: float | None = None,
    interval: float | None = None,
    variables: Iterable[str] = VARIABLES,
    **choices: Unpack[Choices],
) -> Path:
    """Write the weather over the scenario's duration to a new CF NetCDF file, which can be replayed.

    `box` is (south, north, west, east) in degrees, `spacing` metres between rows and `interval` seconds.
    """
    from ..sim.data.grids import write_grid

    path, compiled = Path(path).expanduser(), open_scenario(source, **choices)
    names = list(variables)
    if path.exists():
        raise InputError(f"{path} already exists. Choose another name.")
    south, north, west, east = box or compiled.replayed.within(compiled.region(_MARGIN))
    east += 360 * (east < west)
    if not (-90 <= south < north <= 90 and 0 < east - west <= 360 + 1e-9):
        raise InputError("A box is SOUTH,NORTH,WEST,EAST in degrees, with south below north.")
    if not all(value is None or value > 0 for value in (spacing, interval)):
        raise InputError("A grid's spacing and interval must be above zero.")
    worlds = compiled.draw([compiled.scenario.seed], sailing=False).worlds
    start, duration, step = worlds.skies["start"][0], worlds.clocks["duration"][0], compiled.scenario.step
    height, width = north - south, (east - west) * math.cos(math.radians((north + south) / 2))
    cell = math.degrees(spacing / MEAN_RADIUS) if spacing else max(height, width) / _CELLS
    period: float = interval or step * math.ceil(duration / step / _TIMES)
    rows, columns, steps = (
        math.ceil(count - 1e-9) + 1 for count in (height / cell, width / cell, duration / period)
    )
    if rows * columns > MAX_GRID_CELLS or rows * columns * steps > MAX_GRID_VALUES:
        raise InputError(
            f"The grid would have {steps:,} times of {rows:,} × {columns:,} cells. The limits are "
            f"{MAX_GRID_CELLS:,} cells and {MAX_GRID_VALUES:,} in all. Widen the spacing or the interval."
        )
    lat, lon = np.linspace(south, north, rows), np.linspace(west, east, columns)
    times = np.minimum(np.arange(steps) * period, duration)
    corners = np.broadcast_arrays(start + times[[0, -1], None, None], lat[[0, -1], None], lon)
    weather = weather_for(compiled, compiled.scenario.seed, *(corner.ravel() for corner in corners))
    compiled.replayed.require(start, start + duration, lat[0], lon[0])
    slices = (weather.at(time, lat[:, None], lon, names) for time in times)
    about = {
        "title": compiled.scenario.name,
        "source": f"Simulated by Offing with seed {compiled.scenario.seed}",
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    write_grid(path, start + times, lat, lon, slices, about)
    return path


def weather_for(
    compiled: CompiledScenario, seed: int, unix: np.ndarray, lat: np.ndarray, lon: np.ndarray
) -> Weather:
    """With the replayed data that these points need, wherever the scenario's vessels go."""
    worlds = compiled.draw([seed], sailing=False).worlds
    compiled.replayed.require(unix, unix, lat, lon)
    replay = compiled.replayed.pack(unix.min(), unix.max(), box_around(lat, lon, 0.01))
    return Weather(worlds.skies, worlds.systems[0], replay)
