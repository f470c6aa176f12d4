"""What the dimensions of a NetCDF variable mean: place, time, level and ensemble member."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import cftime
import numpy as np
from netCDF4 import Variable, default_fillvals

from .axes import Axes, Floats
from .catalogue import Quantity, is_at_grib_level
from .layer import NOT_REGULAR, ONE_MEMBER, STEADY, UnusableError
from .units import conversion

_TIME_NAME = re.compile(r"(valid_?|ref|init_?)?time\d*|date|step|lead_?time|forecast_(period|reference_time)")
_LEVEL_NAME = re.compile(r"lev|height|depth|^alt|sigma|hybrid|isobaric|pressure|layer|^z$")
_MEMBER_NAME = re.compile(r"number|realization|(ens(emble)?_?)?member|ens(emble)?\d*")
_STATED_LEVEL = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)[ _-]?(m|met(?:re|er)s?|hpa|mb|mbar)(?![a-z/]| s)")
_YEARS_1_TO_9999 = (-62_135_596_800, 253_402_300_799)


class Layout(NamedTuple):
    """The dimensions of a variable by meaning. Samples count through the time dimensions in C order."""

    lat: str
    lon: str
    time: tuple[str, ...]
    fixed: dict[str, int]  # the index taken on each other dimension; those left out are merged


def text(variable: Variable, attribute: str) -> str:
    return str(variable.getncattr(attribute)).strip() if attribute in variable.ncattrs() else ""


def unpacked(variable: Variable, index: Any = ...) -> Any:
    """Numbers with NaN for missing ones.

    netCDF4's own masking applies a valid range in physical units to packed integers, and so loses good data.
    """
    stored = np.asarray(variable[index])
    attributes = {name: variable.getncattr(name) for name in variable.ncattrs()}
    default = default_fillvals[stored.dtype.str[1:]] if stored.itemsize > 1 else []
    missing = np.zeros(stored.shape, bool)
    for marks in (attributes.get("_FillValue", default), attributes.get("missing_value", [])):
        for mark in np.ravel(marks).astype(stored.dtype if stored.dtype.kind == "f" else float):
            missing |= stored == mark
    if str(attributes.get("_Unsigned")).lower() == "true":
        stored = stored.view(stored.dtype.str.replace("i", "u"))
    low, high = attributes.get("valid_range", (attributes.get("valid_min"), attributes.get("valid_max")))
    for limit, is_beyond in ((low, np.less), (high, np.greater)):
        if np.asarray(limit).dtype == stored.dtype:
            missing |= is_beyond(stored, limit)
    values = stored * np.float64(attributes.get("scale_factor", 1)) + np.float64(
        attributes.get("add_offset", 0)
    )
    return np.where(missing, np.nan, values)


def coordinates_of(variable: Variable) -> list[Variable]:
    """Variables that may locate this one: its dimensions, those it lists, and any named as coordinates."""
    listed = {*variable.dimensions, *text(variable, "coordinates").split()}
    return [
        other
        for name, other in variable.group().variables.items()
        if set(other.dimensions) <= set(variable.dimensions)
        and (name in listed or _TIME_NAME.fullmatch(name.lower()) or _is_lat(other) or _is_lon(other))
        and is_numeric(other)
    ]


def is_numeric(variable: Variable) -> bool:
    return isinstance(variable.datatype, np.dtype) and variable.datatype.kind in "iuf"


def _is_axis(variable: Variable, name: str, side: str) -> bool:
    standard = text(variable, "standard_name")
    if standard == name or standard.startswith(("grid_", "projection_")):
        return standard == name
    return variable.name.lower() in (name, name[:3], f"{name[:3]}s") or bool(
        re.fullmatch(f"degrees?_?({side}|{side[0]})", text(variable, "units").lower()) and variable.ndim == 1
    )


def _is_lat(variable: Variable) -> bool:
    return _is_axis(variable, "latitude", "north")


def _is_lon(variable: Variable) -> bool:
    return _is_axis(variable, "longitude", "east")


def place(variable: Variable, coordinates: list[Variable]) -> tuple[str, str, Axes]:
    """The latitude and longitude dimensions, and their axes."""
    lat, lon = (
        min(filter(test, coordinates), key=lambda c: c.ndim, default=None) for test in (_is_lat, _is_lon)
    )
    mapping = variable.group().variables.get(text(variable, "grid_mapping"))
    projection = "" if mapping is None else text(mapping, "grid_mapping_name")
    if "rotated" in projection or (projection and (lat is None or lon is None)):
        raise UnusableError(f"is on a {projection} grid. {NOT_REGULAR}")
    if lat is None or lon is None:
        dimensions = ", ".join(variable.dimensions)
        raise UnusableError(
            f"has no latitude and longitude: its dimensions are ({dimensions}). {NOT_REGULAR}"
        )
    (lat_dimension, lats), (lon_dimension, lons) = _along_one_dimension(lat), _along_one_dimension(lon)
    if lat_dimension == lon_dimension:
        raise UnusableError(f"is on a list of points, not a grid. {NOT_REGULAR}")
    if not (axes := Axes.from_stored(lats, lons)):
        raise UnusableError(f"has coordinates {lat.name} and {lon.name} that are missing or not in degrees")
    return lat_dimension, lon_dimension, axes


def _along_one_dimension(coordinate: Variable) -> tuple[str, Floats]:
    """Some models write a regular grid's coordinates out for every cell."""
    if not coordinate.ndim:
        raise UnusableError("is at a single point, not on a grid")
    values = unpacked(coordinate)
    for axis in np.argsort(values.shape)[::-1]:
        lines = np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1 if values.size else 1)
        if np.allclose(lines, lines[:, :1], rtol=0, atol=1e-5, equal_nan=True):
            line = lines[:, 0]
            if coordinate.dtype == np.float32:  # 50.2 was meant, not 50.200001
                line = line.astype(np.float32).astype(str).astype(float)
            return coordinate.dimensions[axis], line
    raise UnusableError(f"is on a curvilinear or projected grid. {NOT_REGULAR}")


def when(variable: Variable, coordinates: list[Variable]) -> tuple[tuple[str, ...], Floats, Floats]:
    """The time dimensions, and each sample's valid time and lead in seconds."""
    valid = issued = period = None
    # The last of a sort wins: `valid_time` if there is one, or else what varies most.
    for coordinate in sorted(
        coordinates, key=lambda c: (c.name == "valid_time", c.ndim, c.name in c.dimensions)
    ):
        name = coordinate.name.lower()
        standard = text(coordinate, "standard_name")
        units = text(coordinate, "units")
        if standard == "forecast_period" or (
            conversion(units, "duration") and re.search("step|lead|period", name)
        ):
            period = coordinate
        elif " since " in units.lower():
            is_issue = standard == "forecast_reference_time" or re.search("ref|init|run", name)
            if is_issue or (valid is not None and valid.name == "time" and name == "valid_time"):
                issued = coordinate if is_issue else valid
            if not is_issue:
                valid = coordinate
    if valid is not None and period is not None and issued is None and valid.name != "valid_time":
        has_own_axis = not set(period.dimensions) <= set(valid.dimensions)
        if has_own_axis or (period.name == "step" and text(valid, "standard_name") != "time"):
            valid, issued = None, valid  # `time` and `step`, as cfgrib lays a forecast out

    timing = [valid] if valid is not None else [each for each in (issued, period) if each is not None]
    dimensions = tuple(
        name for name in variable.dimensions if any(name in each.dimensions for each in timing)
    )
    if valid is None and issued is None:
        names = [*variable.dimensions, *(coordinate.name for coordinate in coordinates)]
        if undated := [name for name in names if _TIME_NAME.fullmatch(name.lower())]:
            raise UnusableError(
                f"has no dates: give {undated[0]} units such as 'hours since 2024-01-01 00:00'"
            )
        return (), np.array([STEADY]), np.zeros(1)

    def spread(coordinate: Variable, values: Floats) -> Floats:
        own = coordinate.dimensions
        values = np.transpose(values, [own.index(name) for name in dimensions if name in own])
        values = np.expand_dims(values, [axis for axis, name in enumerate(dimensions) if name not in own])
        return np.broadcast_to(values, sizes(variable, dimensions)).ravel()

    def on_time_axes(coordinate: Variable | None) -> bool:
        return coordinate is not None and set(coordinate.dimensions) <= set(dimensions)

    times = np.rint(sum(spread(each, _seconds(each, each is not period)) for each in timing))
    if np.isnan(times).all() or np.any((times < _YEARS_1_TO_9999[0]) | (times > _YEARS_1_TO_9999[1])):
        raise UnusableError(f"has no times, or impossible ones, in {timing[0].name}")
    if issued is not None and on_time_axes(issued):
        leads = times - spread(issued, _seconds(issued, is_date=True))
    elif period is not None and on_time_axes(period):
        leads = spread(period, _seconds(period, is_date=False))
    else:
        leads = np.zeros_like(times)
    return dimensions, times, np.rint(np.nan_to_num(leads))


def sizes(variable: Variable, dimensions: Iterable[str]) -> tuple[int, ...]:
    return tuple(variable.shape[variable.dimensions.index(name)] for name in dimensions)


def _seconds(coordinate: Variable, is_date: bool) -> Floats:
    units, calendar = text(coordinate, "units"), text(coordinate, "calendar").lower() or "standard"
    if calendar not in ("standard", "gregorian", "proleptic_gregorian"):
        raise UnusableError(f"has times in the {calendar} calendar. Convert them to the standard one")
    unit, *origin = re.split(" since ", units, maxsplit=1, flags=re.IGNORECASE)
    unreadable = UnusableError(
        f"has {coordinate.name} in {units!r}, where units such as 'hours since 2024-01-01 00:00' are expected"
    )
    if not (length := conversion(unit, "duration")):
        raise unreadable
    seconds: Any = unpacked(coordinate) * length.scale
    if coordinate.dtype == np.int64:  # how xarray writes "not a time"
        seconds = np.where(coordinate[...] == np.iinfo(np.int64).min, np.nan, seconds)
    if not is_date:
        return seconds
    # cftime silently drops an hour that has no minutes, and a zone whose hour has one digit.
    start = re.sub(r"^(\S+?[ T]\d{1,2})(?=Z?$| )", r"\1:00", origin[0].strip())
    start = re.sub(r"(:[\d.]+ ?[+-])(\d)(?=:|$)", r"\g<1>0\2", start)
    try:
        epoch = cftime.datetime(1970, 1, 1, calendar=calendar)
        return seconds - cftime.date2num(epoch, f"seconds since {start}", calendar)
    except (ValueError, TypeError) as error:
        raise unreadable from error


def _is_level(coordinate: Variable) -> bool:
    return coordinate.ndim <= 1 and bool(
        text(coordinate, "positive")
        or text(coordinate, "axis") == "Z"
        or _LEVEL_NAME.search(coordinate.name.lower())
        or conversion(text(coordinate, "units"), "pressure")
    )


def level(
    variable: Variable, coordinates: list[Variable], quantity: Quantity, is_named: bool
) -> tuple[dict[str, int], float] | None:
    """The index on any vertical dimension, and the depth there. None if the quantity's level is absent.

    `is_named` says that the variable was recognised by its own name, not by a standard name alone.
    """
    levels = [coordinate for coordinate in coordinates if _is_level(coordinate)]
    axis = next((each for each in levels if each.dimensions == (each.name,)), None)
    if axis is not None and quantity.at_sea:
        depths = np.nan_to_num(abs(unpacked(axis)), nan=np.inf)
        return {axis.name: int(depths.argmin())}, float(depths.min())
    if axis is not None:
        index = _index_of_height(axis, quantity)
        is_placeholder = is_named and axis.size == 1 and not _is_measured(axis)
        return None if index is None and not is_placeholder else ({axis.name: index or 0}, 0)
    if not quantity.heights:
        grib_level = text(variable, "GRIB_typeOfLevel")
        is_layer_cloud = (
            quantity.name == "cloud" and grib_level and not is_at_grib_level(quantity, grib_level, None)
        )
        return None if is_layer_cloud else ({}, 0)

    # The variable's own words come first, because merged files attach every scalar level to every variable.
    words = " ".join([variable.name, text(variable, "long_name"), text(variable, "level_desc")]).lower()
    if stated := _STATED_LEVEL.search(words):
        fits = bool(conversion(stated[2], "length")) and quantity.is_at(float(stated[1]))
    elif stated := re.fullmatch(r"[a-z_]+?(\d{2,})[a-z]?", variable.name.lower()):
        fits = quantity.is_at(float(stated[1]))
    elif (grib_level := text(variable, "GRIB_typeOfLevel")) and not is_named:
        fits = is_at_grib_level(quantity, grib_level, None) and _fits_scalar_levels(levels, quantity)
    else:
        fits = _fits_scalar_levels(levels, quantity)
    return ({}, 0) if fits else None


def _is_measured(coordinate: Variable) -> bool:
    return any(conversion(text(coordinate, "units"), kind) for kind in ("length", "pressure"))


def _index_of_height(coordinate: Variable, quantity: Quantity) -> int | None:
    if not (length := conversion(text(coordinate, "units") or "m" * ("height" in coordinate.name), "length")):
        return None
    heights: Any = np.ravel(unpacked(coordinate)) * length.scale
    return next((int(index) for index in np.argsort(heights) if quantity.is_at(heights[index])), None)


def _fits_scalar_levels(levels: list[Variable], quantity: Quantity) -> bool:
    aloft = [each for each in levels if not re.search("depth|surface|meansea", each.name.lower())]
    return not aloft or any(_index_of_height(each, quantity) is not None for each in aloft)


def other_dimensions(variable: Variable, known: Iterable[str]) -> dict[str, int]:
    """Index 0 on each dimension of one. `expver` is left out, to be merged: each time is in one version."""
    others = [name for name in variable.dimensions if name not in {*known, "expver"}]
    for name, size in zip(others, sizes(variable, others), strict=True):
        if size != 1 and _MEMBER_NAME.fullmatch(name.lower()):
            raise UnusableError(f"is an ensemble of {size} members. {ONE_MEMBER}")
        if size != 1:
            raise UnusableError(
                f"has a dimension {name} of {size} that is not time, place or height. Select one"
            )
    return dict.fromkeys(others, 0)


def member(coordinates: list[Variable]) -> int | None:
    numbers = [each for each in coordinates if _MEMBER_NAME.fullmatch(each.name.lower()) and each.size == 1]
    return int(np.ravel(numbers[0][...])[0]) if numbers else None
