"""Planning one passage: search for routes, refine them, and keep the best."""

import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...sim.brief import Brief, Requirement
from ...sim.land import Area
from ...sim.lanes import WIDTH
from ...sim.records import fill, opaque
from ...sim.signals import FIRST_ZONE, RAIN, UNDERWAY
from ...sim.vessels.tables import PROPULSIVE_EFFICIENCY, SHIP
from ...sim.weather.tables import CURRENT
from .agent import Objective
from .belief import DOUBT_GROWTH, Members
from .chart import chart_for
from .kernels.fairway import first_in_sight, follow
from .kernels.refine import refine
from .kernels.search import EXHAUSTED, QUEUED, SEARCH, SLOT, find
from .kernels.tables import BLOCKED, CELL, CONTACT, NODE, ORDERED, TERMS, WORK, Passage, new_route
from .rules import BREACH, compile_rules

# What a second costs; what the fuel of a second at full speed does; and a second in weather at a limit.
_COSTS = {"time": (1.0, 0.0, 0.0), "fuel": (0.01, 1.0, 0.0), "risk": (1.0, 0.0, 40.0)}

# It plans to arrive with this share of the time to a deadline in hand. Missing one is as bad as so long a breach.
_RESERVE, _MISSED_DEADLINE = 0.04, 3600.0

# Shares of the arrival radius within which a route ends, and passes a waypoint that it must reach.
_GOAL_LEASH, _GATE_LEASH = 0.95, 0.5

_MOST_LABELS, _MOST_CORNERS, _MOST_NODES = 1 << 16, 4096, 200
_OPEN_SEA = np.zeros(0, CELL)


class Lattice(NamedTuple):
    cells: int  # along the way
    stride: float  # in cells
    fan: float
    timed: bool


_COARSE, _FINE, _TIMED = Lattice(36, 3, 0.6, False), Lattice(80, 4.5, 0.5, False), Lattice(24, 2.3, 1, True)

# A current of this share of the ship's speed calls for the fine lattice, and for legs short enough to follow it.
_STRONG_CURRENT = 0.2


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.labels, self.queue = np.zeros(_MOST_LABELS, NODE), np.zeros(_MOST_LABELS, QUEUED)
        self.slots = np.zeros(2 * _MOST_LABELS, SLOT)


_scratch = _Scratch()


class Router:
    """`passage` holds the ship, the chart and the rules, and the weather once it has been told what to `expect`."""

    def __init__(
        self,
        brief: Brief,
        land: Area,
        zones: dict[str, Area],
        requirements: Sequence[Requirement],
        objective: Objective,
    ) -> None:
        self.brief, hull = brief, brief.hull
        no_go = [name for name in zones if name not in brief.speed_limits]
        walls = [land, *(zones[name] for name in no_go), brief.uncharted]
        self.chart = chart = chart_for(
            brief.route_lat, brief.route_lon, land, [*zones.values(), brief.uncharted], walls
        )
        self._berth = berth = 2.5 * hull.turning_radius + hull.length
        self._speeds = np.minimum(brief.route_speeds, hull.top_speed)
        self._length = (
            abs(np.diff(chart.waypoints)).sum()
            if brief.strict
            else abs(chart.waypoints[-1] - chart.waypoints[0])
        )
        self._attempts: dict[int, int] = {}  # by waypoint, which fairway leads there
        self.waypoint, self._current = 1, 0.0

        terms, ship, signals = (
            np.zeros(1, TERMS),
            np.zeros(1, SHIP),
            np.zeros((FIRST_ZONE + len(zones) + 1, WIDTH), np.float32),
        )
        fill(ship, arrival_radius=brief.arrival_radius, **hull._asdict())
        signals[UNDERWAY] = 1
        self.top_speed = float(self._speeds[1:].max())
        time_cost, fuel_cost, caution = _COSTS[objective]
        fill(terms, origin=chart.origin, x_axis=chart.axes[0], y_axis=chart.axes[1], berth=berth)
        fill(terms, time_cost=time_cost, fuel_cost=fuel_cost / self._burn(self.top_speed), caution=caution)
        fill(
            terms,
            top_speed=self.top_speed,
            missed_deadline=BREACH * _MISSED_DEADLINE,
            doubt_growth=DOUBT_GROWTH,
        )
        ordered = np.zeros(len(chart.waypoints) - 1, ORDERED)
        fill(ordered, start=chart.waypoints[:-1], end=chart.waypoints[1:], speed=self._speeds[1:])
        self.terms = terms[0]
        self._ordered = ordered if np.ptp(ordered["speed"]) else ordered[:1]
        self.parts: dict[str, Any] = {
            "terms": terms,
            "hull": ship,
            "ordered": self._ordered,
            "spot_leads": np.ones(1),
            "corrections": np.zeros((0, 0, WIDTH), np.float32),
            "contacts": np.zeros(0, CONTACT),
            "signals": signals,
            "work": np.zeros(1, WORK),
            **compile_rules(requirements, list(zones), no_go, berth)._asdict(),
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"terms": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, terms=state["parts"]["terms"][0])

    @property
    def passage(self) -> Passage:
        return Passage(land=self.chart.land, zones=self.chart.zones, **self.parts)

    def expect(self, weather: Members, issued: float, horizon: float) -> None:
        """Take up a forecast."""
        self.parts |= weather._asdict() | {
            "felt": np.zeros((len(weather.members), RAIN + 1, WIDTH), np.float32)
        }
        sky, terms = weather.skies[0], self.terms
        terms["issued"], terms["earliest"], terms["latest"] = (
            issued,
            issued,
            min(issued + horizon, self.brief.duration),
        )
        terms["resolution"] = min(max(3 * sky["finest_detail"], self._length / 400), self._length / 64)
        self._current = 1.2 * abs(sky["current"])
        if sky["replayed"] >> CURRENT & 1:
            self._current = _strongest_current(weather)

    def set_time(self, now: float, waypoint: int) -> None:
        terms, brief = self.terms, self.brief
        terms["now"] = now
        terms["deadline"] = brief.deadline - _RESERVE * max(brief.deadline - now, 0) - 0.2 * brief.tick
        terms["last_chance"] = brief.duration - 0.5 * _RESERVE * max(brief.duration - now, 0)
        if waypoint != self.waypoint and len(self._ordered) > 1:
            self.parts["ordered"] = self._ordered[waypoint - 1 :]
        self.waypoint = waypoint

    def plan(self, start: np.ndarray, rival: np.ndarray | None = None) -> tuple[np.ndarray, float]:
        """The best route from a NODE, and its cost. A rival, such as the last plan, is kept unless it is beaten."""
        strong = self._current > _STRONG_CURRENT * self.top_speed
        best, cost = self.improve(self.direct(start) if rival is None else rival)
        if cost >= BLOCKED and rival is not None:
            best, cost = self.improve(self.direct(start))
        for lattice in (_FINE if strong else _COARSE, _TIMED):
            # Unrefined, a route that rides the currents well may cost more than a worse one does refined.
            found = self._search(start, lattice, cost * (1.05 if lattice is _FINE else 0.998))
            if found is not None:
                found, found_cost = self.improve(found)
                if found_cost < cost * (1.0 if rival is None else 0.998):
                    best, cost = found, found_cost
        return best, cost

    def improve(self, route: np.ndarray) -> tuple[np.ndarray, float]:
        """A refined copy. Its legs are halved for as long as that pays."""
        passage, strong = self.passage, self._current > _STRONG_CURRENT * self.top_speed
        tolerance, longest = 2e-5 if strong else 5e-4, self._length / 10
        route = _divided(route, longest)
        cost = refine(passage, route, 12, tolerance)
        while strong and len(route) < _MOST_NODES and cost < BLOCKED and longest > self._length / 100:
            longest, count = longest / 2, len(route)
            route, before = _divided(route, longest), cost
            cost = refine(passage, route, 6, tolerance) if len(route) > count else cost
            if len(route) > 1.5 * count and before - cost < 20 * tolerance * cost:
                break
        return route, cost

    def direct(self, start: np.ndarray) -> np.ndarray:
        """The shortest way by water, whatever the weather."""
        parts = [start]
        for waypoint in self._gates():
            parts.append(self._direct_stage(complex(parts[-1]["place"][-1]), waypoint))
        return _joined(parts)

    def _gates(self) -> range:
        """The waypoints that it must still reach."""
        count = len(self.chart.waypoints)
        return range(self.waypoint if self.brief.strict else count - 1, count)

    def _leash(self, waypoint: int) -> float:
        last = waypoint == len(self.chart.waypoints) - 1
        return self.brief.arrival_radius * (_GOAL_LEASH if last else _GATE_LEASH)

    def _tied(self, nodes: np.ndarray, waypoint: int) -> np.ndarray:
        nodes["leash"] = np.inf
        nodes["anchor"][-1], nodes["leash"][-1] = self.chart.waypoints[waypoint], self._leash(waypoint)
        return nodes

    def _direct_stage(self, place: complex, waypoint: int) -> np.ndarray:
        goal, leash, corners = self.chart.waypoints[waypoint], self._leash(waypoint), np.array([place])
        cells, leaf = self._fairway(place, waypoint)
        if leaf >= 0:
            corners = np.empty(_MOST_CORNERS, complex)
            corners = corners[: follow(self.passage, cells, place, leaf, corners)]
        return self._tied(new_route(np.append(corners[1:], _within(corners[-1], goal, leash))), waypoint)

    def _fairway(self, place: complex, waypoint: int) -> tuple[np.ndarray, int]:
        """The fairway to a waypoint and a leaf of it in sight of a place; or none, if the way there is open."""
        passage, goal, leash = self.passage, self.chart.waypoints[waypoint], self._leash(waypoint)
        straight = np.array([_within(place, goal, leash)])
        if (
            waypoint not in self._attempts
            and first_in_sight(passage, place, straight, 0.5 * self._berth) == 0
        ):
            return _OPEN_SEA, -1
        from .fairway import ATTEMPTS, fairway  # SciPy's graphs are slow to import, and open sea needs none

        for attempt in range(self._attempts.get(waypoint, 0), ATTEMPTS):
            self._attempts[waypoint] = attempt
            cells = fairway(
                self.chart, waypoint, waypoint - 1 if self.brief.strict else 0, leash, self._berth, attempt
            )
            leaves = np.flatnonzero(cells["to_go"] < np.inf)
            apart = abs(cells["centre"][leaves] - place)
            near = np.argpartition(apart, min(64, len(leaves) - 1))[:64] if len(leaves) else leaves
            near = leaves[near[np.argsort(apart[near])]]
            if (seen := first_in_sight(passage, place, cells["centre"][near], 0.0)) >= 0:
                return cells, int(near[seen])
        return _OPEN_SEA, -1

    def _search(self, start: np.ndarray, lattice: Lattice, bound: float) -> np.ndarray | None:
        """A route for less than a cost, from each waypoint that it must reach to the next; or None."""
        gates, parts, terms = self._gates(), [start], self.terms
        places = np.append(start["place"], self.chart.waypoints[gates.start :])
        legs = np.maximum(abs(np.diff(places)) - 2 * self.brief.arrival_radius, 0)
        speed = terms["top_speed"] = self._cruising_speed(legs.sum() + self.brief.arrival_radius)
        pace = 1 / (speed + self._current)
        cost = pace * (terms["time_cost"] + terms["fuel_cost"] * self._burn(speed))
        try:
            for number, waypoint in enumerate(gates):
                beyond = legs[number + 1 :].sum()
                search = np.zeros(1, SEARCH)
                fill(
                    search,
                    least_pace=pace,
                    least_cost=cost,
                    beyond=beyond * pace,
                    bound=bound - beyond * cost,
                )
                if (nodes := self._search_stage(parts[-1][-1:], waypoint, lattice, search)) is None:
                    return None
                parts.append(self._tied(nodes, waypoint))
        finally:
            terms["top_speed"] = self.top_speed
        route = _joined(parts)
        if speed < self.top_speed:
            route["least"] = route["took"]
        return route

    def _search_stage(
        self, start: np.ndarray, waypoint: int, lattice: Lattice, search: np.ndarray
    ) -> np.ndarray | None:
        labels, queue, slots = _scratch.labels, _scratch.queue, _scratch.slots
        place, goal = complex(start["place"][0]), self.chart.waypoints[waypoint]
        cells, leaf = self._fairway(place, waypoint)
        way = max(
            abs(goal - place),
            cells["to_go"][leaf] if leaf >= 0 else 0,
            0.3 * self._length / len(self._gates()),
        )
        spacing = way / lattice.cells
        stride, bound = lattice.stride * spacing, search["bound"][0]
        period = stride / self.terms["top_speed"] if lattice.timed else math.inf
        fill(search, goal=goal, radius=self._leash(waypoint), spacing=spacing, stride=stride, fan=lattice.fan)
        fill(search, resolution=max(1.5 * self.terms["resolution"], stride / 6))
        # Where too many routes are as good as one another, it tells fewer times apart.
        for coarsening in (1, 6, 36):
            fill(search, period=period * coarsening, bound=bound)
            opaque(labels)[0] = opaque(start)[0]
            slots.view(np.uint8)[:] = 0
            if (
                last := find(self.passage, search, cells, labels, queue, slots)
            ) != EXHAUSTED or not lattice.timed:
                break
        chain, parents = [], labels["parent"]
        while last > 0:
            chain.append(last)
            last = parents[last]
        return opaque(labels)[chain[::-1]].view(NODE) if chain else None

    def _burn(self, speed: float) -> float:
        """Fuel for each second in calm water."""
        hull = self.brief.hull
        return (
            hull.calm_resistance * speed**3 / PROPULSIVE_EFFICIENCY + hull.auxiliary_power
        ) * hull.fuel_consumption

    def _cruising_speed(self, way: float) -> float:
        """The speed to search at: the cheapest in calm water, or as much more as the deadline needs."""
        terms = self.terms
        if not terms["fuel_cost"]:
            return self.top_speed
        speeds = np.linspace(0.05, 1, 40) * self.top_speed
        cheapest = speeds[np.argmin((terms["time_cost"] + terms["fuel_cost"] * self._burn(speeds)) / speeds)]
        needed = 1.15 * way / max(terms["deadline"] - terms["now"], 1.0) + 0.5 * self._current
        return min(max(cheapest, needed), self.top_speed)


def _strongest_current(weather: Members) -> float:
    grid = weather.replay.grids[CURRENT]
    values = weather.replay.values[grid["first_value"] :][: 2 * grid["size"].prod()].view(np.complex64)
    return float(np.nanmax(abs(values[:: len(values) // 50_000 + 1]), initial=0))


def _within(place: complex, centre: complex, radius: float) -> complex:
    """The nearest point of a disc."""
    return centre + (place - centre) * min(radius / max(abs(place - centre), 1e-9), 1)


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([opaque(part) for part in parts]).view(NODE)


def _divided(route: np.ndarray, longest: float) -> np.ndarray:
    """A copy in which each leg is cut into equal parts that are no longer than a length."""
    legs = np.diff(route["place"], prepend=route["place"][0])
    parts = np.maximum(np.ceil(abs(legs) / longest - 0.25), 1).astype(int)
    owner = np.repeat(np.arange(len(route)), parts)
    short = np.cumsum(parts)[owner] - 1 - np.arange(len(owner))  # parts to go to the end of the leg
    divided = opaque(route)[owner].view(NODE)
    divided["place"] -= legs[owner] * (short / parts[owner])
    divided["least"] /= parts[owner]
    divided["leash"][short > 0] = np.inf
    return divided
