"""RTZ, the route exchange format of IEC 61174. Versions 1.0 to 1.2 are read, and 1.2 is written."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ...errors import InputError
from .route import KNOT, Route, clean_name, knots, make_route

_NAMESPACE = "http://www.cirm.org/RTZ/1/2"
_IS_RHUMB = {"loxodrome": True, "orthodrome": False}


def rtz_routes(root: Element, source: str) -> list[Route]:
    waypoints = root.findall("waypoints/waypoint")
    if not waypoints:
        return []
    # The schema gives geometryType no default, so a leg is a rhumb line only where the file says so.
    default = _is_rhumb(root.find("waypoints/defaultWaypoint/leg"), False, source)
    speeds = _scheduled_speeds(root, source)
    route = make_route(
        source,
        "RTZ",
        _attribute(root.find("routeInfo"), "routeName"),
        [[_attribute(point.find("position"), axis) for axis in ("lon", "lat")] for point in waypoints],
        names=[point.get("name") for point in waypoints],
        rhumb=[_is_rhumb(point.find("leg"), default, source) for point in waypoints],
        speed=[speeds.get(_attribute(point, "id"), np.nan) for point in waypoints],
    )
    return [route]


def rtz_text(route: Route) -> str:
    """A route as an RTZ 1.2 document, to be saved as UTF-8. The schema asks for two waypoints or more."""
    root = Element("route", xmlns=_NAMESPACE, version="1.2")
    SubElement(root, "routeInfo", routeName=clean_name(route.name))
    waypoints = SubElement(root, "waypoints")
    manual = Element("manual")
    for index, name in enumerate(route.names):
        number = str(index + 1)
        waypoint = SubElement(waypoints, "waypoint", id=number, revision="0")
        if name:
            waypoint.set("name", clean_name(name))
        lon = _decimal(route.lon[index])
        # The schema's longitudes stop short of +180.
        SubElement(waypoint, "position", lat=_decimal(route.lat[index]), lon="-180" if lon == "180" else lon)
        if index:
            SubElement(waypoint, "leg", geometryType="Loxodrome" if route.rhumb[index] else "Orthodrome")
            if 0 < route.speed[index] < np.inf:
                SubElement(
                    manual, "scheduleElement", waypointId=number, speed=_decimal(route.speed[index] / KNOT)
                )
    if len(manual):
        SubElement(SubElement(root, "schedules"), "schedule", id="1").append(manual)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _scheduled_speeds(root: Element, source: str) -> dict[str, float]:
    """Speeds by waypoint id from the first schedule that has any. Manual entries override calculated ones."""
    for schedule in root.iterfind("schedules/schedule"):
        speeds = {
            _attribute(entry, "waypointId"): speed
            for part in ("calculated", "manual")
            for entry in schedule.iterfind(f"{part}/*")  # spelled `sheduleElement` in some files
            if (speed := knots(entry.get("speed"), source)) > 0
        }
        if speeds:
            return speeds
    return {}


def _is_rhumb(leg: Element | None, default: bool, source: str) -> bool:
    geometry = _attribute(leg, "geometryType")
    if geometry and geometry.lower() not in _IS_RHUMB:
        raise InputError(f"{source}: geometryType is {geometry!r:.40}; it must be Loxodrome or Orthodrome.")
    return _IS_RHUMB.get(geometry.lower(), default)


def _attribute(element: Element | None, name: str) -> str:
    return "" if element is None else element.get(name, "").strip()


def _decimal(value: float) -> str:
    """An `xsd:decimal`, which has no exponent."""
    return np.format_float_positional(value, precision=10, trim="-")
