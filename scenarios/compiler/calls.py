"""The vessels' calls at ports: where on its route each waits, and when it is due."""

import logging

import numpy as np

from ...sim.earth import MEAN_RADIUS, to_lat_lon, wgs84
from ...sim.ports.tables import CALL, ENTERS, LEAVES, PASSES, ROLES
from ...sim.records import fill
from ...sim.world import Worlds
from ..schema import Scenario
from .ships import apart

log = logging.getLogger("offing")

_LONGEST_FAIRWAY = 200e3  # metres from a port to its end of a route, past which one of them is likely wrong


def place_calls(
    scenario: Scenario, ships: np.ndarray, waypoints: np.ndarray, ports: np.ndarray
) -> np.ndarray:
    """CALL rows. It also completes the `ships` that make them."""
    names, first = [port.name for port in scenario.ports], 0
    calls = np.zeros((len(ships), sum(len(vessel.calls) for vessel in scenario.vessels)), CALL)
    fill(calls, asked_at=np.inf, admitted_at=np.inf)
    for index, vessel in enumerate(scenario.vessels):
        ship = ships[:, index]
        if not vessel.calls or (route := _route_of(ship, waypoints)).shape[1] == 1:
            continue  # a station's calls are refused
        fill(ship, calls=(first, first + len(vessel.calls)), due_at=_time_in_a_calm(ship, route))
        for role, name in vessel.calls:
            fill(calls[:, first], vessel=index, role=ROLES.index(role), port=names.index(name))
            _place_call(calls[:, first], ship, route, ports[:, names.index(name)])
            first += 1
    return calls


def warn_of_stray_calls(scenario: Scenario, worlds: Worlds) -> None:
    """Of a port that is not where a vessel's route would meet it."""
    for vessel, number, role in worlds.calls[0][["vessel", "port", "role"]].tolist():
        route, port = _route_of(worlds.ships[:, vessel], worlds.waypoints), worlds.ports[:, number]
        names = scenario.vessels[vessel].name, scenario.ports[number].name
        if role == PASSES:
            if not np.isfinite(_route_beyond(route, port["position"], port["radius"])).any():
                log.warning(
                    "The route of %s never comes within the radius of %s, so it may not wait.", *names
                )
            continue
        verb, end = ("starts", 0) if role == LEAVES else ("ends", -1)
        if (gap := apart(route["position"][:, end], port["position"]).min()) > _LONGEST_FAIRWAY:
            message = "The route of %s %s %s km from %s. See whether a position is wrong."
            log.warning(message, names[0], verb, f"{gap / 1000:,.0f}", names[1])


def _route_of(ship: np.ndarray, waypoints: np.ndarray) -> np.ndarray:
    return waypoints[:, ship["first_waypoint"][0] : ship["last_waypoint"][0] + 1]


def _place_call(calls: np.ndarray, ships: np.ndarray, route: np.ndarray, ports: np.ndarray) -> None:
    role = calls["role"][0]
    ships["due_at"] += ports["pilotage"] * (role != PASSES)
    if role == LEAVES:
        fill(ships, departed_at=np.inf, held_until=np.inf)
        calls["remaining"] = np.inf
    elif role == ENTERS:
        calls["remaining"] = ships["arrival_radius"]
    else:
        beyond = _route_beyond(route, ports["position"], ports["radius"])
        direct = apart(route["position"][:, -1], ports["position"])
        calls["remaining"] = np.where(np.isfinite(beyond), beyond, direct + ports["radius"])


def _time_in_a_calm(ships: np.ndarray, route: np.ndarray) -> np.ndarray:
    """Along the geodesics between the waypoints, up to the arrival circle."""
    is_fixed = (route["position"] == route["position"][:1]).all()
    lat, lon = to_lat_lon(route["position"][: 1 if is_fixed else None])
    lengths = wgs84().inv(lon[:, :-1], lat[:, :-1], lon[:, 1:], lat[:, 1:])[2]
    speeds = np.minimum(route["speed"][:, 1:], ships["top_speed"][:, None])
    return np.maximum(np.sum(lengths / speeds, axis=1) - ships["arrival_radius"] / speeds[:, -1], 0)


def _route_beyond(route: np.ndarray, centre: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Metres of a route from where it first enters a circle, or −inf."""
    start, pole, centre = route["position"][:, :-1], route["pole"][:, 1:], centre[:, None]
    ahead, abeam = (np.sum(centre * axis, axis=-1) for axis in (np.cross(pole, start), pole))
    along = MEAN_RADIUS * np.arctan2(ahead, np.sum(centre * start, axis=-1))
    square = radius[:, None] ** 2 - (MEAN_RADIUS * abeam) ** 2
    half_chord, remaining = np.sqrt(np.maximum(square, 0)), route["remaining"]
    enters = (square >= 0) & (along + half_chord >= 0) & (along - half_chord <= -np.diff(remaining))
    return np.where(enters, remaining[:, :-1] - np.maximum(along - half_chord, 0), -np.inf).max(axis=1)
