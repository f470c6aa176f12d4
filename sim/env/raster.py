"""The land channel of the raster observation."""

import math

from ..geodesy import displace, scaled
from ..jit import Table, inline, kernel
from ..land.distance import signed_distance
from ..land.outline import Outline
from .layout import RASTER_CELL
from .outset import Outset, outset_of


@inline
def _paint(outline: Outline, layer: int, outset: Outset, offsets: Table, cells: Table) -> None:
    """Mark the cells that an area touches. One search of its edges settles the cells as far as the edge."""
    frame, touch = outset.frame, RASTER_CELL / math.sqrt(2)
    reach = (offsets[2, 0] + touch) * outset.run
    at_ship = signed_distance(outline, layer, frame.x, frame.y, frame.z, reach)
    if at_ship >= reach:
        return
    known_at, distance = 0j, at_ship / outset.run
    for cell in range(len(cells)):
        place = complex(offsets[0, cell], -offsets[1, cell])
        moved = math.hypot(place.real - known_at.real, place.imag - known_at.imag)
        if abs(distance - touch) < 1.01 * moved:
            x, y, z = displace(frame, scaled(place * outset.ahead, outset.run))
            known_at, distance = place, signed_distance(outline, layer, x, y, z, 2.1 * reach) / outset.run
        if distance < touch:
            cells[cell] = 1.0


@kernel
def paint_land(
    vessel: int,
    step: float,
    ships: Table,
    waypoints: Table,
    limits: Table,
    land: Outline,
    zones: Outline,
    offsets: Table,
    rows: Table,
    out: Table,
) -> None:
    """Land and no-go zones, into the last columns of `out`. The first of `offsets` is the farthest."""
    for world in rows:
        outset = outset_of(ships[world, vessel], waypoints[world], step)
        cells = out[world, out.shape[1] - offsets.shape[1] :]
        _paint(land, 0, outset, offsets, cells)
        for zone in range(limits.shape[1]):
            if math.isnan(limits[world, zone].speed_limit):
                _paint(zones, zone, outset, offsets, cells)
