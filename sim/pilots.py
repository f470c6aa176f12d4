"""The decide phase: show each agent that is due what it may know, and put its order into effect."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from .earth import to_lat_lon, wgs84
from .errors import RunError
from .forecasts.feeds import Feed
from .forecasts.forecast import Outlook
from .plugins import Agent, Order, Readings, View
from .records import bearing_of, toward
from .schedule import Schedule
from .sensors.inbox import Inbox
from .variables import SENSED
from .vessels.tables import HOLD_COURSE, HOLD_HEADING, HOLD_ROUTE, UNDERWAY
from .world import Setup, Worlds


def give_order(ship: Any, order: Order) -> None:
    """Check an order and write it to a SHIP record."""
    if not isinstance(order, Order):
        raise RunError(f"an order must be an Order, not {type(order).__name__}.")
    for name, value in order._asdict().items():
        if value is not None and not (isinstance(value, Real) or getattr(value, "shape", None) == ()):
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


class Pilot:
    """One vessel's agent, in every world."""

    def __init__(self, setup: Setup, worlds: Worlds, vessel: int, feeds: Sequence[Feed]) -> None:
        self._setup, self._worlds, self._vessel, self._feeds = setup, worlds, vessel, feeds
        self._choice = setup.vessels[vessel].agent
        self._schedule = Schedule(worlds, vessel, self._choice.example.interval or setup.step, 0.0)
        self._instances: dict[int, Agent] = {}
        self.overruled = np.zeros(worlds.size, bool)
        # A ship holds its route until it is told otherwise, so an agent that never says more is not asked.
        self.silent = type(self._choice.example).act is Agent.act

    def reset(self, rows: np.ndarray) -> None:
        if not self.silent:
            self._schedule.reset(rows)
            self.overruled[rows] = False
            for row, seed in zip(rows.tolist(), self._worlds.clocks["seed"][rows].tolist(), strict=True):
                self._instances[row] = self._choice.start(seed, self._setup.vessels[self._vessel].name)

    def phase(self, ring: np.ndarray) -> Callable[[], None]:
        inbox = self.inbox(ring)
        return lambda: self._decide(inbox)

    def inbox(self, ring: np.ndarray) -> Inbox:
        names = self._setup.vessels[self._vessel].site_names
        return Inbox(self._worlds, ring, self._vessel, names, self._choice.example.history, SENSED)

    def view(self, world: int, readings: Readings) -> View:
        ship = self._worlds.ships[world, self._vessel]
        route = self._worlds.waypoints[world, ship["first_waypoint"] : ship["last_waypoint"] + 1]
        waypoint = int(ship["leg"] - ship["first_waypoint"])
        lat, lon = to_lat_lon(ship["position"])
        route_lat, route_lon = to_lat_lon(route["position"])
        bearing, _, distance = wgs84().inv(lon, lat, route_lon[waypoint], route_lat[waypoint])
        return View(
            time=readings.time,
            lat=float(lat),
            lon=float(lon),
            heading=float(bearing_of(ship["heading"])),
            speed=float(ship["speed"]),
            route_speed=float(route["speed"][waypoint]),
            fuel=float(ship["fuel"]),
            underway=bool(ship["status"] == UNDERWAY),
            waypoint=waypoint,
            waypoint_bearing=bearing % 360,
            waypoint_distance=distance,
            route_lat=route_lat,
            route_lon=route_lon,
            readings=readings,
            forecast=Outlook([feed.forecast(world) for feed in self._feeds]),
            land=self._setup.land,
            zones=dict(self._setup.zones),
        )

    def _decide(self, inbox: Inbox) -> None:
        rows = self._schedule.take_due()
        rows = rows[~self.overruled[rows]]
        if not len(rows):
            return
        readings = inbox.collect(rows)
        for number, row in enumerate(rows.tolist()):
            view = self.view(row, readings.of_world(number))
            with self._choice.blamed(self._worlds.clocks["seed"][row], view.time):
                give_order(self._worlds.ships[row, self._vessel], self._instances[row].act(view))
