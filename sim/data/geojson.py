"""GeoJSON (RFC 7946) as a flat list of features, for routes, land and zones."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import InputError
from .archives import FilePath, read_bytes

MAX_BYTES = 200_000_000
_GEOMETRIES = ("Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon")
# GeoJSON of 2008 could name a reference system. Its coordinates are longitude first even under EPSG:4326.
_WGS84 = re.compile(r"CRS:?84h?$|EPSG\W[\d.]*\W?(4326|4979)$|^WGS ?84$", re.IGNORECASE)


class Feature(NamedTuple):
    geometry: dict[str, Any]  # never a GeometryCollection; `coordinates` is a list, not checked further
    properties: dict[str, Any]


def read_geojson(path: FilePath) -> list[Feature]:
    """Every geometry in a file, in order, with the properties of the feature that holds it.

    Collections are flattened, and features with no geometry or an empty one are left out.
    """
    return parse_geojson(read_bytes(path, MAX_BYTES), str(path))


def parse_geojson(data: bytes, source: str) -> list[Feature]:
    """`read_geojson` of a file held in memory, called `source` in errors."""
    try:
        return list(_features(json.loads(data), {}, source))
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{source}: not UTF-8 text, which GeoJSON must be. Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{source}: not GeoJSON: it nests too deeply or a number is too long.") from None


def _features(node: Any, properties: dict[str, Any], source: str) -> Iterator[Feature]:
    if not isinstance(node, dict):
        raise InputError(f'{source}: not GeoJSON: expected an object with a "type", found {node!r:.40}.')
    _check_crs(node.get("crs"), source)
    match node.get("type"):
        case "FeatureCollection" | "GeometryCollection" as kind:
            for child in _list(node, "features" if kind == "FeatureCollection" else "geometries", source):
                yield from _features(child, properties, source)
        case "Feature":
            own = node.get("properties")
            if node.get("geometry") is not None:
                yield from _features(node["geometry"], own if isinstance(own, dict) else {}, source)
        case kind if kind in _GEOMETRIES:
            if _list(node, "coordinates", source):
                yield Feature(node, properties)
        case kind:
            raise InputError(
                f'{source}: not GeoJSON: "type" is {kind!r:.40}, not a feature, geometry or collection.'
            )


def _list(node: dict[str, Any], key: str, source: str) -> list[Any]:
    if not isinstance(node.get(key), list):
        raise InputError(f'{source}: a {node["type"]} needs a list of "{key}".')
    return node[key]


def _check_crs(crs: Any, source: str) -> None:
    if not crs:
        return
    match crs:
        case {"properties": {"name": name}}:
            pass
        case {"properties": {"code": code}}:
            name = f"EPSG:{code}"
        case _:
            name = crs
    if not _WGS84.search(str(name)):
        raise InputError(
            f"{source}: the coordinates are in {name!s:.80}, not WGS84 longitude and latitude. "
            "Convert the file, as with `ogr2ogr -t_srs EPSG:4326 NEW.geojson OLD.geojson`."
        )
