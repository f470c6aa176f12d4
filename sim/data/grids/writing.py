"""Writing weather as CF NetCDF."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...variables import VARIABLES

if TYPE_CHECKING:
    from netCDF4 import Dataset

_AXES = {
    "time": {
        "standard_name": "time",
        "units": "seconds since 1970-01-01 00:00:00",
        "calendar": "proleptic_gregorian",
        "axis": "T",
    },
    "lat": {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"},
    "lon": {"standard_name": "longitude", "units": "degrees_east", "axis": "X"},
}


def write_grid(
    path: Path,
    times: ArrayLike,
    lat: ArrayLike,
    lon: ArrayLike,
    slices: Iterable[Mapping[str, ArrayLike]],
    attrs: Mapping[str, Any] | None = None,
) -> None:
    """Writes one slice for each of `times` (Unix seconds), holding only one in memory.

    A slice maps names in `VARIABLES` to [lat, lon] arrays in their units. The file appears once complete.
    """
    from netCDF4 import Dataset

    path, times = Path(path), np.asarray(times, float)
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".offing-") as folder:
            draft = Path(folder, "grid.nc")
            with Dataset(draft, "w") as dataset:
                dataset.setncatts({**(attrs or {}), "Conventions": "CF-1.8"})
                for (name, attributes), values in zip(_AXES.items(), (times, lat, lon), strict=True):
                    dataset.createDimension(name, np.size(values))
                    axis = dataset.createVariable(name, "f8", (name,))
                    axis.setncatts(attributes)
                    axis[:] = values
                for step, weather in zip(range(len(times)), slices, strict=True):
                    for name, values in weather.items():
                        if name not in dataset.variables:
                            _add_variable(dataset, name)
                        dataset.variables[name][step] = values
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


def _add_variable(dataset: "Dataset", name: str) -> None:
    one_time = (1, len(dataset.dimensions["lat"]), len(dataset.dimensions["lon"]))
    stored = dataset.createVariable(
        name, "f4", tuple(_AXES), compression="zlib", complevel=1, chunksizes=one_time, fill_value=np.nan
    )
    stored.set_var_chunk_cache(size=1)  # no slice is written twice, so none need be kept
    variable = VARIABLES[name]
    stored.setncatts(
        {"standard_name": variable.standard_name, "long_name": name.replace("_", " "), "units": variable.unit}
    )
