"""The nearest edge of an outline in each of 16 sectors around a ship. Unlike rays, they miss no islet."""

import math
from typing import NamedTuple

from ..geodesy import Frame, earth_centred
from ..jit import Record, inline, routine
from ..lane_math import clip, sin_cos
from ..lanes import WIDTH, Lanes, count, lane_numbers, maximum, minimum, single, sqrt, where
from .distance import Vector, backtrack, dot, gap_to, on_ellipsoid, vertex
from .outline import Outline


class _Sight(NamedTuple):
    """The ship's place and axes, and the sine and cosine of the bearings on either side of each sector."""

    here: Vector
    ahead: Vector
    starboard: Vector
    left: tuple[Lanes, Lanes]
    right: tuple[Lanes, Lanes]


@inline
def _seen(sight: _Sight, point: Vector) -> tuple[float, float]:
    offset = point[0] - sight.here[0], point[1] - sight.here[1], point[2] - sight.here[2]
    return dot(offset, sight.ahead), dot(offset, sight.starboard)


@inline
def _inside(sight: _Sight, ahead: float, starboard: float) -> tuple[Lanes, Lanes]:
    """How far a point is on the inner side of each sector's two edges."""
    return (
        starboard * sight.left[1] - ahead * sight.left[0],
        ahead * sight.right[0] - starboard * sight.right[1],
    )


@inline
def _may_be_nearer(sight: _Sight, sphere: Record, gap: float, nearest: Lanes) -> bool:
    left, right = _inside(sight, *_seen(sight, (sphere["x"] * 1.0, sphere["y"] * 1.0, sphere["z"] * 1.0)))
    return count((minimum(left, right) > -sphere["radius"]) & (nearest > gap * abs(gap))) > 0


@inline
def _squared_distance(sight: _Sight, start: tuple[float, float], end: tuple[float, float]) -> Lanes:
    """To the part of an edge that lies in each sector; infinite where none does."""
    first, last = single(0.0), single(1.0)
    for at_start, at_end in zip(_inside(sight, *start), _inside(sight, *end)):  # noqa: B905 (Numba)
        crossing = at_start / (at_start - at_end)
        first = where(at_start < 0.0, maximum(first, where(at_end < 0.0, 2.0, crossing)), first)
        last = where(at_end < 0.0, minimum(last, crossing), last)
    run = end[0] - start[0], end[1] - start[1]
    foot = -(start[0] * run[0] + start[1] * run[1]) / (run[0] * run[0] + run[1] * run[1] + 1e-12)
    share = clip(single(foot), first, last)
    ahead, starboard = start[0] + share * run[0], start[1] + share * run[1]
    return where(first <= last, ahead * ahead + starboard * starboard, math.inf)


@routine
def nearest_by_sector(outline: Outline, layer: int, frame: Frame, facing: complex, limits: Lanes) -> Lanes:
    """Metres, up to `limits`. Sector 0 is centred on the unit vector `facing`; the others go clockwise."""
    vertices, spheres, layers = outline
    base = layers[layer]
    leaves = (layers[layer + 1] - base) >> 1
    if leaves == 0:
        return limits
    middle = single(lane_numbers()) * (1 / WIDTH)
    sight = _Sight(
        on_ellipsoid(frame.x, frame.y, frame.z),
        earth_centred(frame, facing.real, facing.imag),
        earth_centred(frame, facing.imag, -facing.real),
        sin_cos(middle - 0.5 / WIDTH),
        sin_cos(middle + 0.5 / WIDTH),
    )
    nearest, node, pending = limits * limits, 1, 0
    gap = gap_to(spheres[base + node], sight.here)
    while True:
        sphere = spheres[base + node]
        if _may_be_nearer(sight, sphere, gap, nearest):
            if node < leaves:
                left = gap_to(spheres[base + 2 * node], sight.here)
                right = gap_to(spheres[base + 2 * node + 1], sight.here)
                node, gap = 2 * node + (right < left), min(left, right)
                farther = max(left, right)
                pending = 2 * pending + (count(nearest > farther * abs(farther)) > 0)
                continue
            start = _seen(sight, vertex(vertices, sphere["first"]))
            for edge in range(sphere["first"], sphere["last"]):
                end = _seen(sight, vertex(vertices, edge + 1))
                nearest, start = minimum(nearest, _squared_distance(sight, start, end)), end
        if pending == 0:
            return where(nearest < limits * limits, sqrt(nearest), limits)
        node, pending = backtrack(node, pending)
        gap = gap_to(spheres[base + node], sight.here)
