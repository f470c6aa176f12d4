"""Signed distance to the nearest edge of an outline, for kernels."""

import math

import numpy as np
from numpy.typing import NDArray

from ..earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS, MEAN_RADIUS
from ..jit import Record, inline, kernel, routine
from ..lanes import Lanes, sqrt
from .outline import GRID, Outline

# Metres left off both ends of each edge. Of the edges that meet at the nearest vertex, the one that leans
# most toward the position is then the nearest, and that is the one whose side tells inside from outside.
TRIM = 0.001

Vector = tuple[float, float, float]


@routine
def signed_distance(outline: Outline, layer: int, x: float, y: float, z: float, limit: float) -> float:
    """Metres from the position with this normal to the layer's nearest edge, negative inside.

    With no edge nearer than `limit` the answer is `limit`, inside too.
    """
    vertices, spheres, layers = outline
    base = layers[layer]
    leaves = (layers[layer + 1] - base) >> 1
    if leaves == 0:
        return limit
    here = on_ellipsoid(x, y, z)

    # Depth first, nearer child first. For a stack, `pending` has a bit a level: is the sibling still to do?
    chord, nearest, offset = limit, -1, (0.0, 0.0, 0.0)
    node, pending = 1, 0
    gap = _gap(spheres[base + node], here)
    while True:
        if gap < chord:
            if node < leaves:
                left, right = (
                    _gap(spheres[base + 2 * node], here),
                    _gap(spheres[base + 2 * node + 1], here),
                )
                node = 2 * node + (right < left)
                pending = 2 * pending + (max(left, right) < chord)
                gap = min(left, right)
                continue
            leaf = spheres[base + node]
            for edge in range(leaf["first"], leaf["last"]):
                candidate = _offset(_vertex(vertices, edge), _vertex(vertices, edge + 1), here)
                squared = dot(candidate, candidate)
                if squared < chord * chord:
                    chord, nearest, offset = math.sqrt(squared), edge, candidate
        if pending == 0:
            break
        node, pending = backtrack(node, pending)
        gap = _gap(spheres[base + node], here)
    if nearest < 0:
        return limit

    up = dot(offset, (x, y, z))
    level = math.sqrt(max(chord * chord - up * up, 0.0))
    distance = MEAN_RADIUS * math.atan2(level, MEAN_RADIUS - up)
    if distance >= limit:
        return limit
    return (
        distance
        if _is_left(_vertex(vertices, nearest), _vertex(vertices, nearest + 1), offset)
        else -distance
    )


@kernel
def signed_distances(
    outline: Outline, layer: int, normals: NDArray[np.float64], limit: float, out: NDArray[np.float64]
) -> None:
    """`signed_distance` for each row of `normals`."""
    for i in range(len(out)):
        out[i] = signed_distance(outline, layer, normals[i, 0], normals[i, 1], normals[i, 2], limit)


@inline
def on_ellipsoid(x: Lanes, y: Lanes, z: Lanes) -> Vector:
    """The Earth-centred point that has this normal."""
    scale = EQUATORIAL_RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * z * z)
    return scale * x, scale * y, scale * (1 - ECCENTRICITY_SQUARED) * z


@inline
def backtrack(node: int, pending: int) -> tuple[int, int]:
    """The deepest sibling that a search of the tree has still to do, and what is pending after it."""
    while pending & 1 == 0:
        node >>= 1
        pending >>= 1
    return node ^ 1, pending ^ 1


@inline
def _gap(sphere: Record, here: Vector) -> float:
    """No edge in the sphere is nearer than this."""
    x, y, z = here[0] - sphere["x"], here[1] - sphere["y"], here[2] - sphere["z"]
    return math.sqrt(x * x + y * y + z * z) - sphere["radius"]


@inline
def _offset(start: Vector, end: Vector, here: Vector) -> Vector:
    """From the nearest point of the trimmed edge to here."""
    along = (end[0] - start[0], end[1] - start[1], end[2] - start[2])
    away = (here[0] - start[0], here[1] - start[1], here[2] - start[2])
    per_metre = 1 / math.sqrt(dot(along, along))
    share = min(max(dot(away, along) * per_metre * per_metre, TRIM * per_metre), 1 - TRIM * per_metre)
    return away[0] - share * along[0], away[1] - share * along[1], away[2] - share * along[2]


@inline
def _is_left(start: Vector, end: Vector, offset: Vector) -> bool:
    """Whether an offset from the edge points to its left, seen from above."""
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    up = (start[0], start[1], start[2] / (1 - ECCENTRICITY_SQUARED))
    return dot(offset, (up[1] * z - up[2] * y, up[2] * x - up[0] * z, up[0] * y - up[1] * x)) > 0


@inline
def _vertex(vertices: NDArray[np.int32], i: int) -> Vector:
    return vertices[i, 0] * GRID, vertices[i, 1] * GRID, vertices[i, 2] * GRID


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
