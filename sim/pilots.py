"""The decide phase: show each agent that is due what it may know, and put its order into effect."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from .brief import Brief, brief_of
from .earth import NAUTICAL_MILE, wgs84
from .env.policy import BatchPolicy, gives_orders
from .errors import RunError
from .forecasts.feed import Feed
from .forecasts.forecast import Forecast, Outlook
from .land import Area
from .plugins import Agent, Contact, Order, Readings, View
from .ports.feeds import ClearingFeed
from .ports.harbour import port_view
from .ports.tables import ENTERS
from .records import bearing_of, toward
from .schedule import Schedule
from .sensors.inbox import Inbox
from .traffic.lookout import scan_radar
from .traffic.tables import ECHO
from .variables import SENSED
from .vessels.tables import HOLD_COURSE, HOLD_HEADING, HOLD_ROUTE, UNDERWAY
from .weather.coverage import uncharted
from .world import Setup, Worlds

RADAR_RANGE = 24 * NAUTICAL_MILE
_LONGEST_NOTE = 300


def give_order(ship: Any, order: Order) -> None:
    """Check an order and write it to a SHIP record."""
    if not isinstance(order, Order):
        raise RunError(f"an order must be an Order, not {type(order).__name__}.")
    if not isinstance(order.note, str | None):
        raise RunError(f"the order's note must be text, not {order.note!r}.")
    for name, value in (("speed", order.speed), ("course", order.course), ("heading", order.heading)):
        if value is not None and not (isinstance(value, float | Real) or getattr(value, "shape", None) == ()):
            raise RunError(f"the order's {name} must be one number, not {value!r}.")
        if value is not None and not math.isfinite(value):
            raise RunError(f"the order's {name} is NaN or infinite.")
    if order.speed is not None and order.speed < 0:
        raise RunError(f"the order's speed is {order.speed:g} m/s; a ship cannot be ordered astern.")
    if order.course is not None and order.heading is not None:
        raise RunError("an order has a course or a heading, not both.")
    steering, bearing = (
        (HOLD_COURSE, order.course) if order.heading is None else (HOLD_HEADING, order.heading)
    )
    ship["ordered_speed"] = math.nan if order.speed is None else order.speed
    ship["steering"] = HOLD_ROUTE if bearing is None else steering
    ship["ordered_direction"] = toward(float(bearing or 0))


def _set_out(ship: Any) -> None:
    """Put a ship that has yet to move on its order, with no need to turn or slow."""
    ship["speed"] = np.fmin(ship["speed"], ship["ordered_speed"])
    if ship["steering"] != HOLD_ROUTE:
        ship["heading"] = ship["ordered_direction"]


def _bearing(vector: complex) -> float:
    return float(bearing_of(vector))


def _contacts(echoes: np.ndarray) -> list[Contact]:
    return [
        Contact(
            math.degrees(math.atan2(z, math.hypot(x, y))),
            math.degrees(math.atan2(y, x)),
            course,
            abs(velocity),
            length,
        )
        for (x, y, z), course, velocity, length in zip(
            echoes["position"].tolist(),
            bearing_of(echoes["velocity"]).tolist(),
            echoes["velocity"].tolist(),
            echoes["length"].tolist(),
            strict=True,
        )
    ]


class Pilot:
    """One vessel's agent, in every world."""

    def __init__(
        self,
        setup: Setup,
        worlds: Worlds,
        vessel: int,
        feeds: Sequence[Feed],
        clearing: Sequence[ClearingFeed],
    ) -> None:
        self._setup, self._worlds, self._vessel, self._feeds = setup, worlds, vessel, feeds
        self._calls, self._clearing = range(*worlds.ships["calls"][0, vessel]), clearing
        self._choice = setup.vessels[vessel].agent
        self._schedule = Schedule(worlds, vessel, self._choice.example.interval or setup.step, 0.0)
        self._instances: dict[int, Agent] = {}
        self._briefs: dict[int, Brief] = {}
        self._forecasts: dict[int, dict[int, Forecast]] = {}
        self.notes: dict[int, list[tuple[float, str]]] = {}  # what the agent has said in each world, and when
        self.overruled = np.zeros(worlds.size, bool)
        self.silent = not gives_orders(self._choice.example)
        is_bound = bool(self._calls) and worlds.calls["role"][0, self._calls[-1]] == ENTERS
        # The call from which it gives no more orders.
        self.last_call = self._calls[-1] if is_bound and self._choice.example.rests_at_anchor else None

    def reset(self, rows: np.ndarray) -> None:
        for kept in filter(None, (self._briefs, self._forecasts, self.notes)):
            for row in rows.tolist():
                kept.pop(row, None)
        if not self.silent:
            self._schedule.reset(rows)
            self.overruled[rows] = False
        if not (self.silent or isinstance(self._choice.example, BatchPolicy)):
            for row, seed in zip(rows.tolist(), self._worlds.clocks["seed"][rows].tolist(), strict=True):
                self._instances[row] = self._choice.start(seed, self._setup.vessels[self._vessel].name)

    def phase(self, ring: np.ndarray) -> Callable[[], None]:
        inboxes = self.inboxes(ring)
        return lambda: self._decide(inboxes)

    def inboxes(self, ring: np.ndarray) -> list[Inbox]:
        """The vessel's own, and then that of each port that it calls at."""
        setup, worlds = self._setup, self._worlds
        sites = [(worlds.ships["sites"][0, self._vessel, 0], setup.vessels[self._vessel].site_names)]
        sites += [
            (worlds.ports["site"][0, n], (setup.ports[n],)) for n in worlds.calls["port"][0, self._calls]
        ]
        history = self._choice.example.history
        return [Inbox(worlds, ring, int(first), names, history, SENSED) for first, names in sites]

    def view(self, world: int, readings: Readings, *of_ports: Readings) -> View:
        ship = self._worlds.ships[world, self._vessel]
        if world not in self._briefs:
            self._briefs[world] = brief_of(self._setup, self._worlds, world, self._vessel, self._uncharted)
        brief, waypoint = self._briefs[world], int(ship["leg"] - ship["first_waypoint"])
        own, *others = self._radar(world)
        bearing, _, distance = wgs84().inv(
            own.lon, own.lat, brief.route_lon[waypoint], brief.route_lat[waypoint]
        )
        to_go = distance + float(self._worlds.waypoints["remaining"][world, ship["leg"]])
        return View(
            time=readings.time,
            lat=own.lat,
            lon=own.lon,
            heading=_bearing(ship["heading"]),
            speed=float(ship["speed"]),
            course=own.course,
            ground_speed=own.speed,
            route_speed=float(brief.route_speeds[waypoint]),
            fuel=float(ship["fuel"]),
            underway=bool(ship["status"] == UNDERWAY),
            waypoint=waypoint,
            waypoint_bearing=bearing % 360,
            waypoint_distance=distance,
            route_lat=brief.route_lat,
            route_lon=brief.route_lon,
            readings=readings,
            forecast=self._outlook(world),
            land=self._setup.land,
            zones=dict(self._setup.zones),
            traffic=tuple(others),
            brief=brief,
            to_go=to_go,
            ports=tuple(
                port_view(self._setup, self._worlds, world, call, to_go, own, self._clearing)
                for call, own in zip(self._calls, of_ports, strict=True)
            ),
        )

    @cached_property
    def _uncharted(self) -> Area:
        return uncharted(self._setup.replay)

    def _outlook(self, world: int) -> Outlook:
        """Each forecast is copied once, when it arrives."""
        held = self._forecasts.setdefault(world, {})
        for number, feed in enumerate(self._feeds):
            if number not in held or held[number].issued != feed.issued[world]:
                held[number] = feed.forecast(world)
        return Outlook(list(held.values()))

    @cached_property
    def _echoes(self) -> np.ndarray:
        """Room for every ship that can be at sea at once."""
        traffic = self._setup.traffic
        recorded = np.diff(traffic.slots["pieces"]).max() if traffic else 0
        return np.zeros(len(self._setup.vessels) + recorded + 1, ECHO)

    def _radar(self, world: int) -> list[Contact]:
        """The vessel itself, and then the others."""
        worlds, traffic, echoes = self._worlds, self._setup.traffic, self._echoes
        shown = scan_radar(self._vessel, worlds.clocks, worlds.ships, traffic, RADAR_RANGE, echoes, world)
        return _contacts(echoes[:shown])

    def _take_due(self) -> np.ndarray:
        rows = self._schedule.take_due()
        if self.last_call is not None:
            rows = rows[self._worlds.calls["asked_at"][rows, self.last_call] == np.inf]
        return rows[~self.overruled[rows]]

    def _decide(self, inboxes: Sequence[Inbox]) -> None:
        rows = self._take_due()
        if not len(rows):
            return
        readings = [inbox.collect(rows) for inbox in inboxes]
        for number, row in enumerate(rows.tolist()):
            view = self.view(row, *[own.of_world(number) for own in readings])
            with self._choice.blamed(self._worlds.clocks["seed"][row], view.time):
                order = self._instances[row].act(view)
                give_order(self._worlds.ships[row, self._vessel], order)
            if view.time <= 0 and self._instances[row].sets_out:
                _set_out(self._worlds.ships[row, self._vessel])
            if order.note:
                self._log_note(row, view.time, order.note)

    def _log_note(self, world: int, time: float, note: str) -> None:
        """As one line that cannot drive a terminal."""
        text = " ".join("".join(c if c.isprintable() else " " for c in note[:_LONGEST_NOTE]).split())
        said = self.notes.setdefault(world, [])
        if text and (not said or said[-1][1] != text):
            said.append((time, text))
