"""GeoJSON: each line as a route, else the points of the file in order; and sailed tracks written out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ..geojson import parse_geojson
from ..tables.positions import wrap_longitude
from .lines import cut_at_antimeridian, join_parts
from .route import Route, arriving_speeds, check_count, clean_name, coordinates, make_route, track_times
from .speeds import SPEED_FIELDS, speed_unit


def geojson_routes(data: bytes, source: str, wanted: str | None) -> list[Route]:
    """The routes of a file. A point is one too if it has the `wanted` name, as a station's track does."""
    routes: list[Route] = []
    points: list[tuple[Any, dict[str, Any]]] = []
    for geometry, raw_properties in parse_geojson(data, source):
        properties = {key.lower(): value for key, value in raw_properties.items()}
        kind = geometry["type"].removeprefix("Multi")
        parts = [geometry["coordinates"]] if kind == geometry["type"] else geometry["coordinates"]
        if kind == "Point":
            points += [(part, properties) for part in parts]
        elif kind == "LineString":
            if not all(isinstance(part, list) for part in parts):
                raise InputError(f"{source}: a MultiLineString holds lists of positions, not {parts!r:.60}.")
            check_count(sum(map(len, parts)) - 2 * (len(parts) - 1), source)
            lines = join_parts(coordinates(part, source) for part in parts)
            routes += [make_route(source, "GeoJSON", _name(properties), line) for line in lines]

    check_count(len(points), source)
    named = [point for point in points if wanted and _name(point[1]) == wanted]
    if named and all(route.name != wanted for route in routes):
        return [_through_points(named, source)]
    return [_through_points(points, source)] if points and not routes else routes


def tracks_geojson(tracks: Sequence[tuple[Mapping[str, Any], ArrayLike, ArrayLike]]) -> str:
    """An RFC 7946 FeatureCollection with one feature for each (properties, latitudes, longitudes).

    A track is a LineString, a MultiLineString if it crosses 180°, or a Point if it never moves.
    """
    features = [
        {"type": "Feature", "properties": _jsonable(properties), "geometry": _geometry(lat, lon)}
        for properties, lat, lon in tracks
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False) + "\n"


def _through_points(points: list[tuple[Any, dict[str, Any]]], source: str) -> Route:
    names = [_name(properties) for _, properties in points]
    return make_route(
        source,
        "GeoJSON",
        names[0] if len(set(names)) == 1 else None,
        [position for position, _ in points],
        names=names,
        speed=arriving_speeds(np.array([_speed(properties) for _, properties in points])),
        time=track_times([properties.get("time") for _, properties in points]),
    )


def _name(properties: dict[str, Any]) -> str:
    names = (properties.get(key) for key in ("name", "title", "vessel"))
    return clean_name(next((str(name) for name in names if name is not None), None))


def _speed(properties: dict[str, Any]) -> float:
    """A point's speed in m/s if it comes with a unit, as `speed_kn` or as `speed: {value, unit}`."""
    stated = [(properties.get(field), field.removeprefix("speed_")) for field in SPEED_FIELDS]
    if isinstance(speed := properties.get("speed"), dict):
        stated.append((speed.get("value"), str(speed.get("unit"))))
    for value, unit in stated:
        # Routing tools write a negative number for a speed that is missing.
        if isinstance(value, int | float) and 0 <= value < 1e6 and (factor := speed_unit(unit)):
            return value * factor
    return np.nan


def _geometry(lat: ArrayLike, lon: ArrayLike) -> dict[str, Any] | None:
    # Seven decimals are a centimetre.
    line = np.column_stack(
        [wrap_longitude(np.asarray(lon, dtype=float)), np.asarray(lat, dtype=float)]
    ).round(7)
    line = line[np.isfinite(line).all(axis=1)]
    if not len(line):
        return None
    if not wrap_longitude(line - line[0]).any():
        return {"type": "Point", "coordinates": line[0].tolist()}
    parts = cut_at_antimeridian(line)
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0]}
    return {"type": "MultiLineString", "coordinates": parts}


def _jsonable(value: Any) -> Any:
    """A property as JSON can hold it: NaN becomes null, and a time its ISO text."""
    match value:
        case Mapping():
            return {str(key): _jsonable(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return [_jsonable(item) for item in value]
        case float() | np.floating():
            return float(value) if np.isfinite(value) else None
        case np.integer() | np.bool_():
            return value.item()
        case str() | int() | None:
            return value
        case _:
            return value.isoformat() if hasattr(value, "isoformat") else str(value)
