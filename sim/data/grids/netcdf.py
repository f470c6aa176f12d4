"""Finding and reading the layers of a NetCDF file, without xarray, which is slow to import."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise, product

import numpy as np
from netCDF4 import Dataset, Variable

from ...errors import InputError
from . import cf
from .axes import Floats, Indices
from .catalogue import BY_NAME, BY_STANDARD_NAME, Match
from .layer import Contents, Layer, UnusableError
from .sources import Source
from .units import Conversion, conversion

_NOT_A_STATE = re.compile(r"\b(max(imum)?|min(imum)?|sum|accum|standard_deviation|variance)\b")


@contextmanager
def _opened(source: Source) -> Iterator[Dataset]:
    try:
        # The library reads a classic header in blocks, and refuses to run past the end of a buffer.
        memory = source.unpacked and source.unpacked + bytes(8192 * source.unpacked.startswith(b"CDF"))
        with Dataset(source.path.absolute(), memory=memory) as dataset:
            dataset.set_auto_maskandscale(False)
            yield dataset
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, TypeError, LookupError, AttributeError, MemoryError) as error:
        raise source.damaged(getattr(error, "strerror", None) or error) from error


def scan(source: Source) -> Contents:
    with _opened(source) as dataset:
        is_classic = dataset.data_model.startswith("NETCDF3")
        if is_classic and source.size < _least_classic_size(dataset):
            raise source.damaged(f"its header describes more than its {source.size:,} bytes")
        located_by = {
            name for each in dataset.variables.values() for name in cf.text(each, "coordinates").split()
        }
        located_by |= set(dataset.dimensions)
        names = [name for name, each in dataset.variables.items() if each.ndim and name not in located_by]
        contents = Contents("NetCDF classic" if is_classic else "NetCDF-4", names.copy)
        for name in names:
            if match := _recognise(variable := dataset.variables[name]):
                try:
                    if layer := _layer(source, variable, match):
                        contents.layers.append(layer)
                except UnusableError as reason:
                    contents.refusals.setdefault(match.part, f"{source.label}: {name} {reason}.")
    return contents


def _least_classic_size(dataset: Dataset) -> int:
    """Header and data by the format's grammar. The library reads what is cut off a classic file as zeros."""

    def counted(content: object) -> int:
        size = (
            len(content.encode("ascii", "replace"))
            if isinstance(content, str)
            else np.asarray(content).nbytes
        )
        return 4 + 4 * math.ceil(size / 4)

    def attributes(owner: Dataset | Variable) -> int:
        return 8 + sum(counted(name) + 4 + counted(owner.getncattr(name)) for name in owner.ncattrs())

    offset = 4 if dataset.data_model == "NETCDF3_CLASSIC" else 8
    size = 24 + attributes(dataset) + sum(counted(name) + 4 for name in dataset.dimensions)
    for name, variable in dataset.variables.items():
        size += counted(name) + 4 * variable.ndim + attributes(variable) + 12 + offset
        size += math.prod(variable.shape) * variable.dtype.itemsize
    return size


def _recognise(variable: Variable) -> Match | None:
    name = variable.name.lower()
    if not cf.is_numeric(variable) or _NOT_A_STATE.search(
        f"{cf.text(variable, 'cell_methods')} {cf.text(variable, 'GRIB_stepType')}"
    ):
        return None
    named = BY_NAME.get(name) or BY_STANDARD_NAME.get(name)
    standard = BY_STANDARD_NAME.get(cf.text(variable, "standard_name"))
    return standard if standard and (not named or named.part != standard.part) else named


def _layer(source: Source, variable: Variable, match: Match) -> Layer | None:
    quantity, units = match.part.quantity, cf.text(variable, "units")
    coordinates = cf.coordinates_of(variable)
    level = cf.level(variable, coordinates, quantity, is_named=variable.name.lower() in BY_NAME)
    if level is None or (quantity.name == "rain" and conversion(units, "rain total")):
        return None
    fixed, depth = level
    lat, lon, axes = cf.place(variable, coordinates)
    time, times, leads = cf.when(variable, coordinates)
    fixed |= cf.other_dimensions(variable, [lat, lon, *time, *fixed])
    read = partial(_read, source, variable.name, cf.Layout(lat, lon, time, fixed))
    to_si = _conversion(units, match)
    return Layer(
        source,
        variable.name,
        match.part,
        match.rank,
        to_si,
        axes,
        times,
        leads,
        read,
        depth,
        cf.member(coordinates),
    )


def _conversion(units: str, match: Match) -> Conversion:
    is_stated = units.lower() not in ("", "unknown", "none", "~", "-")
    if found := conversion(units if is_stated else match.unit or "", match.part.kind):
        return found
    example = "degree" if match.part.kind == "bearing" else match.part.quantity.unit
    problem = (
        f"has units {units!r}, which are not known as a {match.part.kind}" if is_stated else "has no units"
    )
    raise UnusableError(f"{problem}. Set its `units` attribute to what it holds, such as {example!r}")


def _runs(indices: Indices) -> list[tuple[slice, slice]]:
    """Sorted unique indices as runs of neighbours: where each is in the file, and where among the indices."""
    edges = [0, *(np.flatnonzero(np.diff(indices) > 1) + 1).tolist(), len(indices)]
    return [
        (slice(int(indices[first]), int(indices[end - 1]) + 1), slice(first, end))
        for first, end in pairwise(edges)
    ]


def _read(source: Source, name: str, layout: cf.Layout, *wanted: Indices) -> Floats:
    """Reads [sample, row, column] in as few blocks as the file's order allows."""
    unique, inverse = zip(*(np.unique(indices, return_inverse=True) for indices in wanted), strict=True)
    values = np.empty([len(indices) for indices in unique])
    with _opened(source) as dataset:
        variable = dataset.variables[name]
        if len(layout.time) == 1:
            moments = [({layout.time[0]: stored}, target) for stored, target in _runs(unique[0])]
        else:
            places = (np.unravel_index(sample, cf.sizes(variable, layout.time)) for sample in unique[0])
            moments = [
                (
                    {dimension: slice(at, at + 1) for dimension, at in zip(layout.time, place, strict=True)},
                    target,
                )
                for target, place in enumerate(places)
            ]
        kept = [*layout.time, layout.lat, layout.lon]
        order = [dimension for dimension in variable.dimensions if dimension not in layout.fixed]
        merged_first = [order.index(each) for each in [*(each for each in order if each not in kept), *kept]]
        for (moment, samples), (lat, rows), (lon, columns) in product(
            moments, _runs(unique[1]), _runs(unique[2])
        ):
            index = {**layout.fixed, **moment, layout.lat: lat, layout.lon: lon}
            block = cf.unpacked(variable, tuple(index.get(each, slice(None)) for each in variable.dimensions))
            target = values[samples, rows, columns]
            target[...], *later_versions = block.transpose(merged_first).reshape(-1, *target.shape)
            for version in later_versions:
                np.copyto(target, version, where=np.isnan(target))
    for axis, indices in enumerate(inverse):
        if not np.array_equal(indices, np.arange(len(indices))):
            values = values.take(indices, axis)
    return values
