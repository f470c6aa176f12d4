"""What was read in a data file, as text for the terminal."""

from collections.abc import Iterator

import numpy as np

from ..scenarios.inspection import Inspection
from ..sim.data.ais import MAX_GAP, MAX_SILENCE, AisRecord
from ..sim.data.grids import GridSummary
from ..sim.data.grids.layer import in_words
from ..sim.data.routes import Route
from ..sim.earth import KNOT, NAUTICAL_MILE

_MOST_SHIPS = 20


def inspection_lines(inspection: Inspection) -> Iterator[str]:
    if inspection.grid:
        yield f"{inspection.path}: {inspection.grid.format}"
        yield from _grid_lines(inspection.grid)
    elif inspection.ais:
        yield f"{inspection.path}: {inspection.ais.format}"
        yield from _ais_lines(inspection.ais)
    elif inspection.area:
        polygons = inspection.area.polygons(-90, 90, -180, 180)
        edges = np.array([polygon.bounds for polygon in polygons])
        (west, south), (east, north) = edges[:, :2].min(axis=0), edges[:, 2:].max(axis=0)
        yield f"{inspection.path}: GeoJSON polygons, for land or a zone"
        yield f"  {len(polygons):,} in latitudes {south:g} to {north:g}, longitudes {west:g} to {east:g}"
    else:
        yield f"{inspection.path}: {inspection.routes[0].format}"
        for route in inspection.routes:
            yield from _route_lines(route)


def _grid_lines(grid: GridSummary) -> Iterator[str]:
    for summary in grid.fields:
        field = summary.field
        yield f"  {field.name} (from {', '.join(field.source_names)})"
        yield f"    {len(field.times) or 1:,} × {len(field.lat):,} × {len(field.lon):,}: {field.coverage()}"
        if summary.minimum is not None:
            missing = f", {summary.missing_share:.0%} missing" if summary.missing_share else ""
            yield f"    {summary.minimum:.6g} to {summary.maximum:.6g} {summary.unit}{missing}"
    if not grid.fields:
        yield "  Nothing here can be replayed."
    if grid.ignored:
        yield f"  Not used: {', '.join(grid.ignored)}"
    yield from (f"  Refused: {problem}" for problem in grid.problems)


def _ais_lines(ais: AisRecord) -> Iterator[str]:
    yield f"  {ais.coverage()}"
    yield f"  rows: {ais.rows:,}; ships: {len(ais.ships):,}; tracks: {len(ais.tracks):,}"
    if ais.left_out:
        yield f"  rows left out: {', '.join(f'{count:,} {reason}' for reason, count in ais.left_out.items())}"
    if gaps := len(ais.gaps()):
        yield f"  gaps of over {MAX_GAP / 60:g} min in a moving ship's reports: {gaps:,}"
    if len(periods := ais.periods(MAX_SILENCE)) > 1:
        start, end = map(in_words, periods[np.ptp(periods, axis=1).argmax()])
        yield f"  holes of over {MAX_SILENCE / 3600:g} h with no report at all: {len(periods) - 1:,}"
        yield f"  longest stretch without a hole: {start} to {end}"
    labels = ais.labels
    for ship in np.argsort(-np.bincount(ais.reports["ship"]), kind="stable")[:_MOST_SHIPS]:
        own, length = ais.reports[ais.reports["ship"] == ship], ais.ships["length"][ship]
        size = "size unknown" if np.isnan(length) else f"{length:g} m"
        (south, north), (west, east), times = (
            np.percentile(own[name], (0, 100)) for name in ("lat", "lon", "time")
        )
        yield f"  {labels[ship]}: {size}, {len(own):,} reports, {' to '.join(map(in_words, times))}"
        yield f"    latitudes {south:.3f} to {north:.3f}, longitudes {west:.3f} to {east:.3f}"
    if len(labels) > _MOST_SHIPS:
        yield f"  and {len(labels) - _MOST_SHIPS:,} more ships, with fewer reports"


def _route_lines(route: Route) -> Iterator[str]:
    length, rhumb = route.length_m, int(route.rhumb.sum())
    yield f"  {route.name}: {len(route.lat):,} waypoints, {length / NAUTICAL_MILE:,.1f} nmi ({length:,.0f} m)"
    yield f"    from {route.lat[0]:.5f}, {route.lon[0]:.5f} to {route.lat[-1]:.5f}, {route.lon[-1]:.5f}"
    yield f"    legs: {len(route.lat) - 1 - rhumb:,} great circle, {rhumb:,} rhumb line"
    if len(speeds := route.speed[~np.isnan(route.speed)] / KNOT):
        yield f"    speeds on {len(speeds):,} legs: {speeds.min():.3g} to {speeds.max():.3g} kn"
    if route.time is not None:
        first, last = np.datetime_as_string([np.nanmin(route.time), np.nanmax(route.time)], "s", "UTC")
        yield f"    times: {first} to {last}"
