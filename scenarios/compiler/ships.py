"""The ships of each world, as they are at the start."""

import logging
from typing import Any

import numpy as np

from ...sim.earth import KNOT, MEAN_RADIUS
from ...sim.records import fill
from ...sim.ship_types import CO2_PER_FUEL, SHIP_TYPES
from ...sim.vessels.tables import FIXED, HELD, UNDERWAY, WAITING, describe_hull
from ...sim.world import Worlds
from ..schema import Vessel
from ..source import Key
from .draws import Draws
from .routes import RoutePlan

log = logging.getLogger("offing")


def draw_ship(
    ships: np.ndarray, route: np.ndarray, first: int, vessel: Vessel, plan: RoutePlan, key: Key, draw: Draws
) -> None:
    """Fill one vessel's SHIP rows, and the speeds of its WAYPOINT rows, which begin at row `first`."""
    particulars: dict[str, Any] = SHIP_TYPES[vessel.type.like]._asdict()
    for name in particulars:
        if (stated := getattr(vessel.type, name)) is not None:
            particulars[name] = draw(stated, (*key, "type", name))
    if vessel.type.engine_power is None:  # keep the bundled ship's margin
        bundled = SHIP_TYPES[vessel.type.like]
        particulars["engine_power"] = particulars["service_power"] * (
            bundled.engine_power / bundled.service_power
        )
    describe_hull(ships, co2_per_fuel=CO2_PER_FUEL[particulars.pop("fuel")], **particulars)

    if vessel.speed is None:
        service_speed = np.reshape(particulars["service_speed"], (-1, 1))
        route["speed"] = np.where(np.isnan(plan.file_speed), service_speed, plan.file_speed)
    else:
        route["speed"] = np.reshape(draw(vessel.speed, (*key, "speed")), (-1, 1))
    radius = draw(vessel.arrival_radius, (*key, "arrival_radius"))
    # A round trip that could be cut short would arrive where it starts.
    round_trip = apart(route["position"][:, 0], route["position"][:, -1]) <= 2 * radius
    passage_time = np.sum(-np.diff(route["remaining"]) / route["speed"][:, 1:], axis=1)
    for role, _ in vessel.calls[:1] if plan.is_station else ():
        message = "A route of one point is a fixed station, which calls at no port."
        draw.object(True, (*key, role), lambda _, message=message: message, by_chance=False)
    waits = vessel.depart is not None and not plan.is_station
    fill(
        ships,
        position=route["position"][:, 0],
        heading=1j,
        status=FIXED if plan.is_station else WAITING if waits else HELD if vessel.from_ else UNDERWAY,
        leg=first + (not plan.is_station),
        departed_at=np.inf if waits else 0.0,
        ended_at=np.inf,
        ordered_speed=np.nan,
        call=-1,
        queued_at=np.inf,
        admitted_at=np.inf,
        min_visibility=np.inf,
        max_wind=-np.inf,
        closest_approach=np.inf,
        first_waypoint=first,
        last_waypoint=first + route.shape[1] - 1,
        arrival_radius=radius,
        passage_time=passage_time,
        strict=vessel.route.strict | round_trip,
        longest_wait=draw(vessel.depart.wait, (*key, "depart", "wait")) if vessel.depart else 0.0,
    )


def check_sea_room(ships: np.ndarray, names: list[str], plans: list[RoutePlan], draw: Draws) -> None:
    """Vessels cannot start in collision. Those that wait are in berths, and stations cannot collide."""
    status = ships["status"][0]
    for a in np.flatnonzero(status == UNDERWAY):
        gap = apart(ships["position"], ships["position"][:, a, None])
        touching = (gap <= (ships["length"] + ships["length"][:, a, None]) / 2) & np.isin(
            status, (UNDERWAY, FIXED)
        )
        touching[:, a] = False
        for b in np.flatnonzero(touching.any(axis=0)):
            message = (
                f"{names[a]} starts in collision with {names[b]}. Start them more than a ship's length apart."
            )
            by_chance = plans[a].by_chance or plans[b].by_chance
            draw.object(touching[:, b], plans[a].key, lambda _, message=message: message, by_chance=by_chance)


def warn_of_speeds(worlds: Worlds, names: list[str]) -> None:
    for name, ship in zip(names, worlds.ships[0], strict=True):
        ordered = worlds.waypoints["speed"][0, ship["first_waypoint"] + 1 : ship["last_waypoint"] + 1]
        if ordered.max(initial=0) > 1.001 * ship["top_speed"]:
            message = "%s is ordered to make %.3g kn, but its engine gives at most %.3g kn. See its `type`."
            log.warning(message, name, ordered.max() / KNOT, ship["top_speed"] / KNOT)


def apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Metres between Earth-centred positions, along the chord."""
    return MEAN_RADIUS * np.linalg.norm(a - b, axis=-1)
