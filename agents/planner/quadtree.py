"""Building a fairway: the shortest way by water to a goal from everywhere about a route."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from .chart import Chart
from .kernels.fairway import link
from .kernels.tables import CELL

_OPEN_WATER_CELLS, _MOST_SPLITS, _SMALLEST_CELL = 48, 6000, 2.0
_CORNERS = np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]) / 4


@lru_cache(maxsize=16)
def fairway(chart: Chart, first: int, waypoint: int, radius: float, berth: float, attempt: int) -> np.ndarray:
    """CELL rows that lead to within a radius of a waypoint, about the route to it from an earlier one.

    Each further attempt covers more sea in more detail.
    """
    cells = _quadtree(chart, chart.waypoints[first : waypoint + 1], berth, attempt)
    leaves = np.flatnonzero((cells["children"] == 0) & (cells["clearance"] > 0))
    if not len(leaves):
        return cells
    neighbours, costs = np.empty((len(leaves), 9), np.int32), np.empty((len(leaves), 9))
    link(cells, leaves, berth, neighbours, costs)
    row, side = np.nonzero(neighbours >= 0)
    # A small leaf may find a large one on several sides, and a sparse array would add those up.
    pairs, once = np.unique(leaves[row] * len(cells) + neighbours[row, side], return_index=True)
    ends = np.divmod(pairs, len(cells))
    apart = abs(cells["centre"][leaves] - chart.waypoints[waypoint])
    sources = leaves[apart <= max(0.9 * radius, apart.min())]

    def search(weights: np.ndarray) -> tuple[np.ndarray, ...]:
        graph = csr_array((weights, ends), shape=(len(cells), len(cells)))
        return dijkstra(graph, directed=False, indices=sources, return_predecessors=True, min_only=True)

    cells["onward"] = np.maximum(search(costs[row, side][once])[1], -1)
    cells["to_go"] = search(abs(cells["centre"][ends[0]] - cells["centre"][ends[1]]))[0]
    return cells


def _quadtree(chart: Chart, route: np.ndarray, berth: float, attempt: int) -> np.ndarray:
    """Squares are split where a wall may cross them: first near the route, and most finely at its ends."""
    middle = complex(*np.mean([_columns(route).min(axis=0), _columns(route).max(axis=0)], axis=0))
    extent = 2 * abs(route - middle).max()
    size = (2.5 * extent + 20 * berth) * 2.5**attempt
    along = np.r_[0, np.cumsum(abs(np.diff(route)))]
    on_route = np.interp(np.linspace(0, along[-1], 1000), along, route)
    near_route = KDTree(_columns(on_route))
    widest, finest = size / _OPEN_WATER_CELLS / 2, berth / 12 / 2**attempt
    centres, levels, used = np.array([middle]), [], 0
    while len(centres):
        level = np.zeros(len(centres), CELL)
        clearance = chart.room(centres)
        level["centre"], level["size"], level["clearance"] = centres, size, clearance
        level["onward"], level["to_go"] = -1, np.inf
        from_ends = abs(centres[:, None] - route[[0, -1]]).min(axis=1)
        by_an_end = (from_ends < 6 * size) & (size > _SMALLEST_CELL)
        crossed = abs(clearance) < 0.9 * size
        split = np.flatnonzero(
            (crossed & (by_an_end | (size > finest))) | ((clearance > 0) & (size > widest))
        )
        if len(split) > (most := _MOST_SPLITS * 4**attempt):
            off_route = near_route.query(_columns(centres[split]))[0]
            split = split[
                np.argsort(np.minimum(off_route + 0.02 * from_ends[split], from_ends[split]))[:most]
            ]
        used += len(level)
        level["children"][split] = used + 4 * np.arange(len(split))
        levels.append(level)
        centres, size = (centres[split, None] + size * _CORNERS).ravel(), size / 2
    return np.concatenate(levels, dtype=CELL)


def _columns(places: Any) -> np.ndarray:
    return np.column_stack([places.real, places.imag])
