"""Recognising a route file by its content, and choosing among its routes."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from ...errors import InputError
from ..archives import FilePath, is_zip, read_bytes, unpack
from .csv import TableHints, csv_routes
from .geojson import geojson_routes
from .gpx import gpx_routes
from .kml import kml_routes
from .markup import parse_xml
from .route import Route, check_count, clean_name
from .rtz import rtz_routes

MAX_BYTES = 50_000_000
_XML_READERS = {"route": rtz_routes, "gpx": gpx_routes, "kml": kml_routes, "Document": kml_routes}
_FORMATS = "Routes are read from RTZ, GPX, KML, GeoJSON and CSV files, or a ZIP of them."
_ROUTE_DOCUMENT = re.compile(rb'<(\w{1,20}:)?(route|gpx|kml)[\s>]|"(features|coordinates)"\s*:')
_MOST_LISTED = 20


def read_routes(
    path: FilePath,
    *,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    position: tuple[float, float] | None = None,
) -> list[Route]:
    """Every route in a file, each with its own name. The options supply what a table does not say."""
    return _read(path, TableHints(columns, timezone, position), None)


def read_route(path: FilePath, *, name: str | None = None, columns: Mapping[str, str] | None = None) -> Route:
    """The only route in a file, or the one called `name`."""
    wanted = clean_name(name)
    routes = _read(path, TableHints(columns), wanted)
    if not wanted and len(routes) == 1:
        return routes[0]
    for key in (str, str.casefold):
        if len(named := [route for route in routes if key(route.name) == key(wanted)]) == 1:
            return named[0]

    listing = ", ".join(f"{route.name!r:.100}" for route in routes[:_MOST_LISTED])
    if len(routes) > _MOST_LISTED:
        listing += f" and {len(routes) - _MOST_LISTED:,} more"
    if wanted:
        raise InputError(f"{path}: no route is named {name!r}. The file holds {listing}.")
    raise InputError(
        f"{path}: the file holds {len(routes):,} routes: {listing}. "
        f"Which one? Name it, as in `route: {{file: {PurePath(path).name}, name: {routes[0].name!r}}}`."
    )


def _read(path: FilePath, hints: TableHints, wanted: str | None) -> list[Route]:
    data = read_bytes(path, MAX_BYTES)
    documents = _route_members(data, str(path)) if is_zip(data) else [(str(path), str(path), data)]
    routes: list[Route] = []
    waypoints = 0
    for source, file_name, content in documents:
        stem = clean_name(PurePath(file_name).stem) or "route"
        for route in _parse(content, source, hints, wanted):
            check_count(waypoints := waypoints + len(route.lat), str(path))
            routes.append(replace(route, name=route.name or stem))
    if not routes:
        raise InputError(f"{path}: the file holds no route, track or waypoints. {_FORMATS}")
    return _named_apart(routes)


def _route_members(data: bytes, path: str) -> list[tuple[str, str, bytes]]:
    """Source, name and content of the routes in an archive, which may hold attachments and icons too."""
    files = [(f"{path} ({name})", name, content) for name, content in unpack(data, path, MAX_BYTES)]
    if any(name in ("xl/workbook.xml", "content.xml") for _, name, _ in files):
        raise InputError(f"{path}: this is a spreadsheet workbook. Save the sheet as CSV.")
    documents = [
        (source, name, content)
        for source, name, content in files
        if _head(content)[:1] in (b"<", b"{") and _ROUTE_DOCUMENT.search(_head(content))
    ]
    return documents or [file for file in files if file[1].lower().endswith((".csv", ".tsv"))]


def _parse(data: bytes, source: str, hints: TableHints, wanted: str | None) -> list[Route]:
    head = _head(data)
    if head.startswith(b"{") or re.search(rb'^\s*{?\s*"type"\s*:', head[:1000], re.MULTILINE):
        return geojson_routes(data, source, wanted)
    if head.startswith(b"<"):
        root = parse_xml(data, source)
        if root.tag not in _XML_READERS:
            raise InputError(f"{source}: a document of the kind <{root.tag:.40}> is not a route. {_FORMATS}")
        return _XML_READERS[root.tag](root, source)
    if re.search(rb"[\x01-\x08]", head[:256]) and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{source}: a binary file of unknown kind. {_FORMATS}")
    return csv_routes(data, source, hints)


def _head(data: bytes) -> bytes:
    """The start of a file, less byte-order marks, leading space and the zero bytes of UTF-16."""
    return data[:16_384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _named_apart(routes: list[Route]) -> list[Route]:
    """The routes, with a number after each name that an earlier one has."""
    uses: Counter[str] = Counter()
    distinct = []
    for route in routes:
        name = route.name
        while uses[name]:
            uses[route.name] += 1
            name = f"{route.name} ({uses[route.name]})"
        uses[name] = 1
        distinct.append(replace(route, name=name))
    return distinct
