"""The world's coast from GSHHG, prepared once as files that are mapped into memory."""

import contextlib
import logging
import os
import shutil
import struct
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, RunError
from .outline import Floats, Indices, Outline, expand, trace

VERSION = "gshhg-1"  # change it whenever the prepared arrays would change
PER_DEGREE = 1e6  # GSHHG's own resolution
# Finished files carry this modification time, so a later write shows without reading them.
SEAL = 1_500_000_000
LONG_RING = 2_000  # vertices, from which it pays to skip those that are out of sight
POINTS_PER_PASS = 20_000

log = logging.getLogger("offing")


class Rings(NamedTuple):
    """Closed, clockwise rings in millionths of a degree, cut at 180°. They have no holes."""

    points: NDArray[np.int32]  # rows: lon, lat
    starts: NDArray[np.int64]  # of each ring, then the end of the last
    bounds: NDArray[np.int32]  # rows: west, south, east, north

    def contains(self, lat: Floats, lon: Floats) -> NDArray[np.bool]:
        """Which of these positions, in 1-D arrays and within ±180°, are on land."""
        # Just off the cuts at 180° and the pole, which are edges of the rings but not of the land.
        x = np.clip(lon * PER_DEGREE, 0.01 - 180e6, 180e6 - 0.01)
        y = np.maximum(lat * PER_DEGREE, 0.01 - 90e6)
        inside, order = np.zeros(len(x), bool), np.argsort(y)
        for start in range(0, len(x), POINTS_PER_PASS):
            batch = order[start : start + POINTS_PER_PASS]
            inside[batch] = self._winding(x[batch], y[batch]) != 0
        return inside

    def near(
        self, south: float, north: float, west: float, east: float, smallest: float
    ) -> NDArray[np.object_]:
        """Polygons that equal the land within a box, less islands under `smallest` degrees across."""
        import shapely

        box = np.array([west, south, east, north]) * PER_DEGREE
        box = np.concatenate([np.floor(box[:2]), np.ceil(box[2:])]).astype(np.int32)
        low, high = self.bounds[:2], self.bounds[2:]
        chosen = np.flatnonzero(((low <= box[2:, None]) & (high >= box[:2, None])).all(axis=0))
        chosen = chosen[(high[:, chosen] - low[:, chosen]).max(axis=0) >= smallest * PER_DEGREE]
        rings = [ring if ring.shape[1] < LONG_RING else _shortcut(ring, box) for ring in self._rings(chosen)]
        rings = [ring for ring in rings if ring.shape[1] > 3]
        if not rings:
            return np.empty(0, object)
        offsets = np.cumsum([0, *(ring.shape[1] for ring in rings)]), np.arange(len(rings) + 1)
        points = np.divide(np.hstack(rings).T, PER_DEGREE, order="C")
        return shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)

    def _rings(self, chosen: Indices) -> list[NDArray[np.int32]]:
        spans = zip(self.starts[chosen].tolist(), self.starts[chosen + 1].tolist(), strict=True)
        return [self.points[:, start:stop] for start, stop in spans]

    def _winding(self, x: Floats, y: Floats) -> Floats:
        """Northward less southward crossings of the coast due west of each point. `y` is sorted."""
        west, south, east, north = self.bounds
        chosen = np.flatnonzero((south <= y[-1]) & (north >= y[0]) & (west <= x.max()) & (east >= x.min()))
        for low, high, values in ((south, north, y), (west, east, np.sort(x))):
            chosen = chosen[values.searchsorted(low[chosen]) < values.searchsorted(high[chosen], "right")]
        if not len(chosen):
            return np.zeros(len(x))
        rings = self._rings(chosen)
        lat = np.concatenate([ring[1] for ring in rings])
        sizes = self.starts[chosen + 1] - self.starts[chosen]
        ends = np.cumsum(sizes)

        below, above = lat <= int(np.floor(y[0])), lat > int(np.floor(y[-1]))
        missed = (below[:-1] & below[1:]) | (above[:-1] & above[1:])
        missed[ends[:-1] - 1] = True
        edges = np.flatnonzero(~missed)
        edges += (self.starts[chosen + 1] - ends)[ends.searchsorted(edges, "right")]
        edges = edges[np.minimum(self.points[0, edges], self.points[0, edges + 1]) <= x.max()]
        (x0, y0), (x1, y1) = self.points[:, edges].astype(float), self.points[:, edges + 1].astype(float)

        first = y.searchsorted(np.minimum(y0, y1))
        edge, point = expand(y.searchsorted(np.maximum(y0, y1)) - first)
        point += first[edge]
        rise = (y1 - y0)[edge]
        crossing = x0[edge] + (y[point] - y0[edge]) * (x1 - x0)[edge] / rise
        return np.bincount(point, np.sign(rise) * (crossing < x[point]), len(x)).astype(float)


def _shortcut(ring: NDArray[np.int32], box: NDArray[np.int32]) -> NDArray[np.int32]:
    """A ring that goes straight through each of the eight regions round a box, and is unchanged within it."""
    lon, lat = ring
    outside = [lon < box[0], lat < box[1], lon > box[2], lat > box[3]]
    # Clipping reads a ring's direction from the corner at its top, so that stays too.
    moves = np.logical_or.reduce([side[1:] != side[:-1] for side in (*outside, lat == lat.max())])
    keep = ~np.logical_or.reduce(outside)
    keep[1:] |= moves
    keep[:-1] |= moves
    keep[[0, -1]] = True
    return ring.take(np.flatnonzero(keep), axis=1)


def load(cache: Path) -> tuple[Rings, Outline]:
    """The coast, prepared first if the cache lacks it or is damaged."""
    folder = cache / "coast" / VERSION
    files = [folder / f"{name}.npy" for name in Rings._fields + Outline._fields]
    try:
        arrays = [_map(file) for file in files]
    except (OSError, ValueError, EOFError):
        try:
            _prepare(folder, files)
        except OSError as error:
            raise InputError(
                f"{folder}: cannot store the coastline ({error.strerror or error}). "
                "Set OFFING_CACHE to a folder with 300 MB free."
            ) from error
        arrays = [_map(file) for file in files]
    return Rings(*arrays[:3]), Outline(*arrays[3:])


def _map(file: Path) -> NDArray:
    if file.stat().st_mtime != SEAL:
        raise ValueError(f"{file} has changed")
    # Copy-on-write, since Numba would compile every kernel again for a read-only array.
    return np.asarray(np.load(file, mmap_mode="c"))


def _prepare(folder: Path, files: list[Path]) -> None:
    """Write each file whole or not at all. Rival processes write the same bytes, so they need no lock."""
    folder.mkdir(parents=True, exist_ok=True)
    log.info("Preparing the world's coastline in %s. Later runs reuse it.", folder)
    for abandoned in folder.glob("tmp*"):
        with contextlib.suppress(OSError):
            if time.time() - abandoned.stat().st_mtime > 3600:
                shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        rings = _read_gshhg()
        outline = trace(rings.points[0] / PER_DEGREE, rings.points[1] / PER_DEGREE, rings.starts[1:])
        for file, array in zip(files, (*rings, *outline), strict=True):
            draft = Path(scratch, file.name)
            np.save(draft, array)
            os.utime(draft, (SEAL, SEAL))
            draft.replace(file)


def _read_gshhg() -> Rings:
    """Take the rings straight from the WKB: shapely would need several times the time and memory."""
    import roaring_landmask

    source: Any = roaring_landmask
    wkb = source.Shapes.wkb(source.LandmaskProvider.Gshhg)
    header = struct.Struct("<BIII")  # byte order, geometry type, rings, points
    position, rings = 9, []
    while position < len(wkb):
        *kind, size = header.unpack_from(wkb, position)
        if kind != [1, 3, 1]:
            raise RunError("This version of roaring-landmask has an unknown coastline. Install version 0.11.")
        rings.append(np.frombuffer(wkb, "<f8", 2 * size, position + header.size))
        position += header.size + 16 * size
    starts = np.cumsum([0, *(len(ring) // 2 for ring in rings)], dtype=np.int64)
    degrees = np.concatenate(rings)
    degrees *= PER_DEGREE
    points = np.rint(degrees, out=degrees).reshape(-1, 2).T.astype(np.int32, order="C")
    bounds = np.vstack(
        [extreme.reduceat(points, starts[:-1], axis=1) for extreme in (np.minimum, np.maximum)]
    )
    return Rings(points, starts, bounds)
