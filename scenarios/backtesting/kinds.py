"""Whether a training or a backtest is of visibility, of clearing or of wind maps, and refusing a mixture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...sim.data.grids import is_grid
from ...sim.errors import InputError
from ...sim.forecasts.derived import DerivedForecaster
from ...sim.plugins import ClearingForecaster, Forecaster, MapForecaster
from .sources import is_scenario

_OF_MAPS = {"regions": "--region", "train_regions": "--train-region"}
_OF_CLEARING = {"lasting": "--lasting", "split": "--split"}
_OF_VISIBILITY = {
    "cap": "--cap",
    "neighbours": "--neighbour",
    "columns": "--columns",
    "timezone": "--timezone",
    "position": "--position",
}


def is_of_maps(
    sources: Sequence[str | Path], forecasters: Mapping[str, Forecaster], options: Mapping[str, Any]
) -> bool:
    """`forecasters` are by label. Scenarios, `oracle` and `nwp` serve both kinds."""
    maps: list[str] = []
    visibility: list[str] = []
    for file in (Path(one) for one in sources if not is_scenario(one)):
        if is_grid(file):
            maps.append(f"{file} is a grid, of which the wind is forecast as maps")
        elif file.is_file():  # or else its reader says what is wrong
            visibility.append(f"{file} is not NetCDF or GRIB, so it is read as a station's visibility")
    for label, one in forecasters.items():
        if isinstance(one, MapForecaster):
            maps.append(f"{label} forecasts wind maps")
        elif not isinstance(one, DerivedForecaster):
            visibility.append(f"{label} forecasts from the readings at sites")
    maps += [f"{flag} is for wind maps" for key, flag in _OF_MAPS.items() if options.get(key)]
    visibility += [f"{flag} is for visibility" for key, flag in _OF_VISIBILITY.items() if options.get(key)]
    if maps and visibility:
        raise InputError(f"{maps[0]}, but {visibility[0]}. One command does one of the two.")
    return bool(maps)


def is_of_clearing(
    forecasters: Mapping[str, Forecaster], options: Mapping[str, Any], *, trains: bool = False
) -> bool:
    clearing = [label for label, one in forecasters.items() if isinstance(one, ClearingForecaster)]
    given = [key for key, value in options.items() if value is not None]
    if not clearing:
        flags = _OF_CLEARING | ({"thresholds": "--threshold"} if trains else {})
        for key in filter(flags.__contains__, given):
            raise InputError(f"{flags[key]} is for a forecaster of when fog clears, such as fog-dissipation.")
        return False
    others = [f"{label} forecasts the weather itself" for label in forecasters if label not in clearing]
    for other in others + ["--cap is for forecasts of visibility"] * ("cap" in given):
        raise InputError(
            f"{clearing[0]} forecasts when fog clears, but {other}. One command does one of the two."
        )
    return True
