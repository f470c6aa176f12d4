"""Sixteen distances to an outline's edges in one search: from points of a track, or in sectors around a ship.

They have no sign, and are measured in the plane of a frame, which shortens 100 km by 4 m.
"""

import math
from typing import NamedTuple

from ..geodesy import Frame, earth_centred
from ..jit import Record, Table, inline, routine
from ..lane_math import clip, sin_cos
from ..lanes import (
    WIDTH,
    Lanes,
    count,
    double,
    gather_runs,
    lane_numbers,
    maximum,
    minimum,
    scratch,
    shifted,
    single,
    sqrt,
    store,
    unsigned,
    where,
)
from .distance import Vector, backtrack, dot, on_ellipsoid
from .outline import GRID, Outline


class _Sight(NamedTuple):
    """A plane with x and y axes, and in each lane a point in it or a sector around its origin."""

    origin: Vector
    x_axis: Vector
    y_axis: Vector
    x: Lanes
    y: Lanes
    by_sector: bool
    left: tuple[Lanes, Lanes]  # the sine and cosine of the angle, from x toward y, at which the sector begins
    right: tuple[Lanes, Lanes]


@inline
def _offset(sight: _Sight, sphere: Record) -> Vector:
    return sphere["x"] - sight.origin[0], sphere["y"] - sight.origin[1], sphere["z"] - sight.origin[2]


@inline
def _inside(sight: _Sight, x: float, y: float) -> tuple[Lanes, Lanes]:
    """How far a point is on the inner side of each sector's two edges."""
    return y * sight.left[1] - x * sight.left[0], x * sight.right[0] - y * sight.right[1]


@inline
def _may_be_nearer(sight: _Sight, sphere: Record, nearest: Lanes) -> Lanes:
    offset, reach = _offset(sight, sphere), nearest * 1.001 + sphere["radius"]
    x, y, squared = dot(offset, sight.x_axis), dot(offset, sight.y_axis), dot(offset, offset)
    if sight.by_sector:
        left, right = _inside(sight, x, y)
        return (minimum(left, right) > -sphere["radius"]) & (squared < reach * reach)
    across, along = x - sight.x, y - sight.y
    return across * across + along * along + (squared - x * x - y * y) < reach * reach


@inline
def _part_inside(at_start: Lanes, at_end: Lanes, first: Lanes, last: Lanes) -> tuple[Lanes, Lanes]:
    """Narrow a range of shares of an edge to the inner side of a line. It may end up empty."""
    crossing = at_start / (at_start - at_end)
    first = where(at_start < 0.0, maximum(first, where(at_end < 0.0, 2.0, crossing)), first)
    return first, where(at_end < 0.0, minimum(last, crossing), last)


@inline
def _to_leaf(sight: _Sight, vertices: Table, leaf: Record, nearest: Lanes) -> Lanes:
    """Here the lanes are first the leaf's vertices, each with the edge that ends at it."""
    edge_count, edges = leaf["last"] - leaf["first"], scratch(5)
    grid_x, grid_y, grid_z = gather_runs(
        vertices[leaf["first"] :], 3 * minimum(lane_numbers(), edge_count), 3
    )
    offset = (
        single(double(grid_x) * GRID - sight.origin[0]),
        single(double(grid_y) * GRID - sight.origin[1]),
        single(double(grid_z) * GRID - sight.origin[2]),
    )
    x, y = dot(offset, sight.x_axis), dot(offset, sight.y_axis)
    run_x, run_y = x - shifted(x, 1), y - shifted(y, 1)
    per_run = 1.0 / (run_x * run_x + run_y * run_y + 1e-12)
    for row, values in enumerate((x, y, run_x, run_y, per_run)):
        store(edges[row], values)

    squared = single(math.inf)
    for end in range(1, edge_count + 1):
        here, before = unsigned(end), unsigned(end - 1)
        from_x, from_y = edges[0, before] - sight.x, edges[1, before] - sight.y
        first, last = single(0.0), single(1.0)
        if sight.by_sector:
            at_start, at_end = _inside(sight, from_x, from_y), _inside(sight, edges[0, here], edges[1, here])
            first, last = _part_inside(at_start[0], at_end[0], first, last)
            first, last = _part_inside(at_start[1], at_end[1], first, last)
        share = clip(-(from_x * edges[2, here] + from_y * edges[3, here]) * edges[4, here], first, last)
        to_x, to_y = from_x + share * edges[2, here], from_y + share * edges[3, here]
        squared = minimum(squared, where(first <= last, to_x * to_x + to_y * to_y, math.inf))
    return minimum(nearest, sqrt(squared))


@inline
def _search(outline: Outline, layer: int, sight: _Sight, nearest: Lanes) -> Lanes:
    vertices, spheres, layers = outline
    tree, leaves = spheres[layers[layer] :], (layers[layer + 1] - layers[layer]) >> 1
    node, pending = 1, 0
    while leaves:
        if count(_may_be_nearer(sight, tree[unsigned(node)], nearest)):
            if node < leaves:
                left, right = (
                    _offset(sight, tree[unsigned(2 * node)]),
                    _offset(sight, tree[unsigned(2 * node + 1)]),
                )
                node, pending = 2 * node + (dot(right, right) < dot(left, left)), 2 * pending + 1
                continue
            nearest = _to_leaf(sight, vertices, tree[unsigned(node)], nearest)
        if pending == 0:
            break
        node, pending = backtrack(node, pending)
    return nearest


@routine
def nearest_by_sector(outline: Outline, layer: int, frame: Frame, facing: complex, limits: Lanes) -> Lanes:
    """Metres, up to `limits`. Sector 0 is centred on the unit vector `facing`; the others go clockwise.

    Unlike rays, sectors miss no islet.
    """
    middle, zero = single(lane_numbers()) * (1 / WIDTH), single(0.0)
    axes = earth_centred(frame, facing.real, facing.imag), earth_centred(frame, facing.imag, -facing.real)
    edges = sin_cos(middle - 0.5 / WIDTH), sin_cos(middle + 0.5 / WIDTH)
    sight = _Sight(on_ellipsoid(frame.x, frame.y, frame.z), *axes, zero, zero, True, *edges)
    return _search(outline, layer, sight, limits)


@routine
def nearest_to_points(
    outline: Outline, layer: int, frame: Frame, east: Lanes, north: Lanes, limit: float
) -> Lanes:
    """Metres, up to a limit."""
    axes, unused = (earth_centred(frame, 1.0, 0.0), earth_centred(frame, 0.0, 1.0)), (east, north)
    sight = _Sight(on_ellipsoid(frame.x, frame.y, frame.z), *axes, east, north, False, unused, unused)
    return _search(outline, layer, sight, single(limit))
