"""KML: each placemark's line or track, else the points of the file in order."""

from xml.etree.ElementTree import Element

from .lines import join_parts
from .route import Route, coordinates, make_route, track_times


def kml_routes(root: Element, source: str) -> list[Route]:
    routes: list[Route] = []
    points: list[list[str]] = []
    names: list[str | None] = []
    for placemark in root.iterfind(".//Placemark"):
        name = placemark.findtext("name")
        parts = (coordinates(_tuples(line), source) for line in _geometries(placemark, "LineString"))
        routes += [make_route(source, "KML", name, line) for line in join_parts(parts)]

        tracks = _geometries(placemark, "Track")
        fixes = [(coord.text or "").split() for track in tracks for coord in track.iterfind("coord")]
        times = [when.text for track in tracks for when in track.iterfind("when")]
        if known := [index for index, fix in enumerate(fixes) if fix]:  # an empty fix marks a gap
            time = track_times([times[index] for index in known]) if len(times) == len(fixes) else None
            routes.append(make_route(source, "KML", name, [fixes[index] for index in known], time=time))

        for point in _geometries(placemark, "Point"):
            for position in _tuples(point):
                points.append(position)
                names.append(name)
    if points and not routes:
        return [make_route(source, "KML", root.findtext("*/name"), points, names=names)]
    return routes


def _geometries(placemark: Element, tag: str) -> list[Element]:
    """The geometries of one kind in a placemark, directly or inside collections."""
    found, pending = [], list(placemark)[::-1]
    while pending:
        element = pending.pop()
        if element.tag == tag:
            found.append(element)
        elif element.tag in ("MultiGeometry", "MultiTrack"):
            pending += list(element)[::-1]
    return found


def _tuples(geometry: Element) -> list[list[str]]:
    """Spaces separate tuples, but people also type them beside the commas inside one."""
    text = " ".join(geometry.findtext("coordinates", "").split())
    return [position.split(",") for position in text.replace(", ", ",").replace(" ,", ",").split()]
