"""What was read in a data file, as text for the terminal."""

from collections.abc import Iterator

import numpy as np

from ..scenarios.inspection import Inspection
from ..sim.data.grids import GridSummary
from ..sim.data.routes import Route
from ..sim.earth import KNOT, NAUTICAL_MILE


def inspection_lines(inspection: Inspection) -> Iterator[str]:
    if inspection.grid:
        yield f"{inspection.path}: {inspection.grid.format}"
        yield from _grid_lines(inspection.grid)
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
