"""GPX 1.0 and 1.1: the routes of a file, else its tracks, else its waypoints in order."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ...errors import InputError
from .route import Route, knots, make_route, track_times

_USED = {
    "rte",
    "rtept",
    "trk",
    "trkseg",
    "trkpt",
    "wpt",
    "name",
    "time",
    "extensions",
    "planned_speed",
    "rte_properties",
}


def gpx_routes(root: Element, source: str) -> list[Route]:
    import gpxpy
    from gpxpy.gpx import GPXException

    # gpxpy refuses a whole file over one odd value, even in a field that a route does not need.
    for element in root.iter():
        element[:] = [child for child in element if child.tag in _USED]
    root.attrib.clear()
    try:
        gpx = gpxpy.parse(tostring(root, encoding="unicode"), version="1.1")
    except (GPXException, ValueError, RecursionError) as error:
        raise InputError(
            f"{source}: not valid GPX: {error!s:.200}. Each point needs lat and lon in decimal degrees."
        ) from None

    tracks = [
        (track.name, [point for part in track.segments for point in part.points]) for track in gpx.tracks
    ]
    return (
        [
            _route(source, route.name, route.points, speed=_speeds(route, source))
            for route in gpx.routes
            if route.points
        ]
        or [
            _route(source, name, points, time=track_times([point.time for point in points]))
            for name, points in tracks
            if points
        ]
        or ([_route(source, None, gpx.waypoints)] if gpx.waypoints else [])
    )


def _route(source: str, name: str | None, points: Sequence[Any], **legs: Any) -> Route:
    positions = [(point.longitude, point.latitude) for point in points]
    return make_route(source, "GPX", name, positions, names=[point.name for point in points], **legs)


def _speeds(route: Any, source: str) -> list[float]:
    """OpenCPN's planned speeds: one for the route, and one for the leg to a point where that differs."""
    overall = next((element.text for element in route.extensions if element.tag == "planned_speed"), None)
    speeds = []
    for point in route.points:
        own = knots(
            next((e.get("planned_speed") for e in point.extensions if e.tag == "rte_properties"), None),
            source,
        )
        speeds.append(own if own > 0 else knots(overall, source))
    return speeds
