"""The planner's search and refinement on a bare routing problem: a current, two points and a speed."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...sim.brief import Brief, Hull
from ...sim.earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS
from ...sim.errors import InputError
from ...sim.land import Area
from ...sim.weather.coverage import uncharted
from ...sim.weather.tables import CURRENT, GRID, QUANTITIES, SYSTEM, Replay

Current = Callable[
    [NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]], tuple[ArrayLike, ArrayLike]
]

# The problem is laid along the equator as so many metres at so many metres a second, where the Earth is flat.
_WAY, _SPEED = 20e3, 5.0
_METRES_A_DEGREE = math.radians(EQUATORIAL_RADIUS) * np.array([1, 1 - ECCENTRICITY_SQUARED])

# Points of the grid, across and in time, for a steady current and for one that changes.
_STEADY_GRID, _UNSTEADY_GRID = (601, 2), (121, 81)

# A hull that no current slows, and so small that it needs no berth.
_POINT = Hull(1, 1, 1, _SPEED, 1, 1, 1, 1, 0, 0, 1e9, 0, 1)


class PlannedRoute(NamedTuple):
    """Straight legs over the ground, each sailed at full speed through the water or else waited out."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    time: NDArray[np.float64]  # at each point; the last is the time of the passage


def plan_route(
    current: Current,
    start: tuple[float, float],
    goal: tuple[float, float],
    speed: float = 1.0,
    *,
    room: float = 1.0,
    horizon: float = 4.0,
) -> PlannedRoute:
    """The quickest way from one point of a plane to another, at a speed through the water, from time 0.

    `current(x, y, t)` gives the two parts of the current at arrays that broadcast together. Any consistent units
    will do. The route stays within `room` times the distance between the points, and the current is taken as
    steady after `horizon` times the passage in still water. Raises InputError if it finds no way.
    """
    from .belief import members_of, plain_weather
    from .problem import Problem
    from .router import Router

    first, way = complex(*start), complex(*goal) - complex(*start)
    if not all(0 < value < math.inf for value in (abs(way), speed, room, horizon)):
        raise InputError("plan_route needs two different points, and a speed, room and horizon above 0.")
    seconds = _WAY / _SPEED / (abs(way) / speed)  # in each of the problem's units of time
    replay = _sampled(current, first, way, speed, room, horizon, seconds)

    ends, never = np.array([0, _WAY / _METRES_A_DEGREE[0]]), 1e3 * horizon * _WAY / _SPEED
    route = np.zeros(2), ends, np.full(2, _SPEED)
    brief = Brief(_POINT, *route, False, 1e-3, 1.0, 1.0, never, never, (), {}, uncharted(replay))
    problem, calm = Problem(brief, Area.empty(), {}, (), "time"), plain_weather(0j, np.zeros(0, SYSTEM), 0.0)
    calm.sky["replayed"] = 1 << CURRENT
    problem.expect(members_of([replace(calm, replay=replay)], 0.0, 0.0, 0.0), 0.0, math.inf)
    problem.advance(0.0, 1)
    nodes = Router(problem).plan(problem.start(problem.chart.waypoints[0], 0.0)).route
    if nodes["penalty"][-1] > 0.01 * nodes["time"][-1]:
        raise InputError("No route was found that can be held against this current. Try more room.")
    lat, lon = problem.chart.lat_lon(nodes["place"])
    places = first + way * (lon * _METRES_A_DEGREE[0] + 1j * lat * _METRES_A_DEGREE[1]) / _WAY
    return PlannedRoute(places.real, places.imag, nodes["time"] / seconds)


def _sampled(
    current: Current, first: complex, way: complex, speed: float, room: float, horizon: float, seconds: float
) -> Replay:
    """The current as replayed data, turned so that the goal lies east."""

    def at(points: int, times: Any) -> tuple[list[np.ndarray], np.ndarray]:
        along, across = np.linspace(-room, 1 + room, points), np.linspace(-room, room, points * 2 // 3 | 1)
        places = first + way * (along + 1j * across[:, None])
        east, north = current(places.real[None], places.imag[None], times[:, None, None])
        flow = np.empty(np.broadcast(east, north, places[None]).shape, np.complex64)
        flow.real, flow.imag = east, north
        flow *= abs(way) / way * _SPEED / speed
        return [
            times * seconds,
            across * _WAY / _METRES_A_DEGREE[1],
            along * _WAY / _METRES_A_DEGREE[0],
        ], flow

    steady = len(at(3, np.zeros(2))[1]) == 1  # it made no use of the time
    points, moments = _STEADY_GRID if steady else _UNSTEADY_GRID
    axes, flow = at(points, np.linspace(0, horizon * abs(way) / speed, moments))
    if not np.isfinite(flow).all():
        raise InputError("The current must be finite everywhere.")
    grids, sizes = np.zeros(len(QUANTITIES), GRID), [len(axis) for axis in axes]
    grids[CURRENT] = np.cumsum([0, *sizes[:2]]), sizes, 0, 2
    return Replay(grids, np.concatenate(axes), np.broadcast_to(flow, sizes).copy().view(np.float32).ravel())
