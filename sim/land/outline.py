"""The edges of areas in Earth-centred axes, under a tree of bounding spheres that kernels can search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS, to_normal

# Vertices are whole multiples of this many metres. Float32 is as large and good to only half a metre, which
# turns short edges round, and with them the sign of the distance far out to sea.
GRID = 1 / 256
LONGEST_EDGE_DEG = 0.02  # so that a chord strays at most 0.2 m from the straight line in lon/lat
EDGES_PER_LEAF = 10
BLOCK = 1 << 15  # rows worked on at once, to stay within the processor's cache

SPHERE = np.dtype([(name, "f4") for name in ("x", "y", "z", "radius")] + [("first", "i4"), ("last", "i4")])

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Outline(NamedTuple):
    """Edges that have their area on the right.

    Layer k owns `spheres[layers[k]:layers[k + 1]]`, a full binary tree: the root is at 1, node i has the
    children 2i and 2i + 1, and the second half are leaves. A leaf holds the line from `first` to `last`.
    """

    vertices: NDArray[np.int32]
    spheres: NDArray[np.void]
    layers: NDArray[np.int64]


def stack(outlines: Sequence[Outline]) -> Outline:
    """One outline with a layer for each of these single-layer ones."""
    vertices, spheres = [np.empty((0, 3), np.int32)], [np.empty(0, SPHERE)]
    offset = 0
    for outline in outlines:
        moved = outline.spheres.copy()
        moved["first"] += offset
        moved["last"] += offset
        offset += len(outline.vertices)
        vertices.append(outline.vertices)
        spheres.append(moved)
    layers = np.cumsum([len(tree) for tree in spheres], dtype=np.int64)
    return Outline(np.concatenate(vertices), np.concatenate(spheres), layers)


def trace(lon: Floats, lat: Floats, ring_ends: Indices) -> Outline:
    """The outline of closed rings, laid end to end within ±180°, that have their area on the right."""
    joined = np.ones(len(lon), bool)  # whether an edge leads from this vertex to the next
    joined[ring_ends - 1] = False
    lon, lat, joined = _densify(*_heal_seam(lon, lat, joined))
    vertices = np.empty((len(lon), 3), np.int32)
    for start in range(0, len(lon), BLOCK):
        block = slice(start, start + BLOCK)
        vertices[block] = np.rint(earth_centred(lat[block], lon[block]) / GRID)
    # This also drops edges along a pole, which have length only on the map.
    joined[:-1] &= np.logical_or.reduce([axis[1:] != axis[:-1] for axis in vertices.T])
    spheres = _tree(vertices, *_runs(joined)) if joined.any() else np.empty(0, SPHERE)
    return Outline(vertices, spheres, np.array([0, len(spheres)], np.int64))


def earth_centred(lat: ArrayLike, lon: ArrayLike) -> Floats:
    """Points on the ellipsoid in metres, with a last axis of 3."""
    points = to_normal(lat, lon)
    points *= EQUATORIAL_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * points[..., 2:] ** 2)
    points[..., 2] *= 1 - ECCENTRICITY_SQUARED
    return points


def expand(counts: Indices) -> tuple[Indices, Indices]:
    """Every pair (i, k) with k below `counts[i]`, as two arrays."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def _heal_seam(lon: Floats, lat: Floats, joined: NDArray[np.bool]) -> tuple[Floats, Floats, NDArray[np.bool]]:
    """Keep edges along 180° only where the area lies on just one side. Elsewhere they cancel in pairs."""
    on_seam = (lon == 180) | (lon == -180)
    edges = np.flatnonzero(joined[:-1] & on_seam[:-1] & (lon[:-1] == lon[1:]))
    joined[edges] = False
    stops, index = np.unique(np.concatenate([lat[edges], lat[edges + 1]]), return_inverse=True)
    northward = np.cumsum(np.bincount(index, np.repeat([1, -1], len(edges))))
    kept = np.flatnonzero(northward)
    if not len(kept):
        return lon, lat, joined
    ends = stops[np.column_stack([kept + (northward[kept] < 0), kept + (northward[kept] > 0)])].ravel()
    return (
        np.append(lon, np.full(len(ends), 180.0)),
        np.append(lat, ends),
        np.append(joined, np.tile([True, False], len(kept))),
    )


def _densify(lon: Floats, lat: Floats, joined: NDArray[np.bool]) -> tuple[Floats, Floats, NDArray[np.bool]]:
    """Cut long edges into equal pieces."""
    span = np.abs(np.diff(lon))
    np.maximum(span, np.abs(np.diff(lat)), out=span)
    long = np.flatnonzero(joined[:-1] & (span > LONGEST_EDGE_DEG))
    cuts = (span[long] / LONGEST_EDGE_DEG).astype(np.intp)
    owner, cut = expand(cuts)
    edge, share = long[owner], (cut + 1) / (cuts[owner] + 1)
    lon, lat = (np.insert(x, edge + 1, x[edge] + share * (x[edge + 1] - x[edge])) for x in (lon, lat))
    return lon, lat, np.insert(joined, edge + 1, True)


def _runs(joined: NDArray[np.bool]) -> tuple[Indices, Indices]:
    """The first and last vertices of short runs of edges."""
    starts, stops = np.flatnonzero(np.diff(joined, prepend=False)).reshape(-1, 2).T
    line, run = expand(-((starts - stops) // EDGES_PER_LEAF))
    first = starts[line] + run * EDGES_PER_LEAF
    return first, np.minimum(first + EDGES_PER_LEAF, stops[line])


def _tree(vertices: NDArray[np.int32], first: Indices, last: Indices) -> NDArray[np.void]:
    """Spheres round the runs, then round halves of them, split again and again across their longest axis."""
    runs = np.empty((4, len(first)), np.float32)
    for start in range(0, len(first), BLOCK):
        block = slice(start, start + BLOCK)
        members = np.minimum(first[block] + np.arange(EDGES_PER_LEAF + 1)[:, None], last[block])
        points = np.moveaxis(vertices.take(members, axis=0), -1, 0).astype(np.float32, order="C")
        runs[:, block] = _enclose(points * np.float32(GRID), 0, axis=0)[0]

    leaves = 1 << (len(first) - 1).bit_length()
    order = np.arange(leaves) * len(first) // leaves  # repeats some runs to fill the tree
    is_repeat = np.diff(order, prepend=-1) == 0
    first, last = first[order], np.where(is_repeat, first[order], last[order])
    runs, order = runs.take(order, axis=1), np.arange(leaves)

    spheres = np.zeros(2 * leaves, SPHERE)
    for nodes in (1 << level for level in range(leaves.bit_length())):
        groups = runs.reshape(4, nodes, -1)
        bounds, extent = _enclose(groups[:3], groups[3], axis=1)
        for name, values in zip(("x", "y", "z", "radius"), bounds, strict=True):
            spheres[name][nodes : 2 * nodes] = values
        size = leaves // nodes
        if size > 2:
            halves = np.argpartition(groups[extent.argmax(axis=0), np.arange(nodes)], size // 2)
            halves = (halves + np.arange(0, leaves, size)[:, None]).ravel()
            runs, order = runs.take(halves, axis=1), order[halves]
    spheres["first"][leaves:], spheres["last"][leaves:] = first[order], last[order]
    return spheres


def _enclose(
    centres: NDArray[np.float32], radii: NDArray[np.float32] | int, axis: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Spheres (x, y, z, radius) round the groups of spheres along an axis of `radii`, and their extents."""
    low, high = centres.min(axis + 1, keepdims=True), centres.max(axis + 1, keepdims=True)
    middle = (low + high) / 2
    offsets = centres - middle
    reach = np.sqrt(np.einsum("i...,i...->...", offsets, offsets)) + radii
    radius = reach.max(axis) * 1.000001 + 0.5  # allows for float32's rounding
    return np.vstack([middle.squeeze(axis + 1), radius]), (high - low).squeeze(axis + 1)
