"""The ports of each world, and its vessels' calls at them."""

import logging
import math
from typing import Any

import numpy as np

from ...sim.clock import INSTANT
from ...sim.earth import MEAN_RADIUS, to_lat_lon, wgs84
from ...sim.ports.tables import CALL, ENTERS, LEAVES, PASSES, PORT, ROLES, SERVER, VACANT
from ...sim.records import fill
from ..distributions import bounds
from ..schema import Port, Scenario
from ..source import Key
from .draws import Draws, is_drawn
from .replay import Replayed

log = logging.getLogger("offing")

# Before its warm-up a port works in clear weather, from empty: for so many visits' time, but for at least
# and at most so many arrivals.
_SETTLING_VISITS, _SETTLING_ARRIVALS = 20, (200, 5000)

_TABLES = PORT, SERVER, CALL


class PortPlan:
    def __init__(self, scenario: Scenario, history: float) -> None:
        """Plug-ins want so many seconds of a port's past readings."""
        self._scenario, self.names = scenario, tuple(port.name for port in scenario.ports)
        self._calls = [
            (index, ROLES.index(role), self.names.index(name))
            for index, vessel in enumerate(scenario.vessels)
            for role, name in vessel.calls
        ]
        self._read_for = [max(port.warm_up, history) for port in scenario.ports]
        # The first reading is taken up to this long before the start.
        self.lookback = max(map(_lookback, scenario.ports, self._read_for), default=0.0)
        self._warned = False

    def check_record(self, replayed: Replayed) -> None:
        for number, port in enumerate(self._scenario.ports):
            if bounds(port.reopening)[1] > (cap := replayed.visibility_cap):
                message = f"It would never reopen: the station's visibility stops at {cap:,.0f} m."
                raise self._scenario.source.error(("ports", number), message)

    def draw(
        self, ships: np.ndarray, waypoints: np.ndarray, sites: np.ndarray, replayed: Replayed, draw: Draws
    ) -> tuple[np.ndarray, ...]:
        """PORT, SERVER and CALL rows; and the ports' part of `ships` and `sites`, whose last are theirs."""
        most = [int(bounds(n or 0)[1]) for port in self._scenario.ports for n in (port.berths, port.pilots)]
        sizes = len(self.names), sum(most), len(self._calls)
        ports, servers, calls = (
            np.zeros((draw.size, n), kind) for n, kind in zip(sizes, _TABLES, strict=True)
        )
        for number, port in enumerate(self._scenario.ports):
            site, key = sites.shape[1] - len(self.names) + number, ("ports", number)
            fill(ports[:, number], site=site, position=sites["position"][:, site])
            _draw_closure(ports[:, number], sites[:, site], port, self._read_for[number], key, draw)
            first_berth, first_pilot = sum(most[: 2 * number]), sum(most[: 2 * number + 1])
            _draw_queue(ports[:, number], port, first_berth, first_pilot, key, draw)
            servers["until"][:, first_berth:first_pilot] = VACANT
            servers["until"][:, first_pilot:] = -np.inf
            _check_place(ports[:, number], port, replayed, key, draw)
        for index, (vessel, role, number) in enumerate(self._calls):
            fill(calls[:, index], vessel=vessel, role=role, port=number, asked_at=np.inf, admitted_at=np.inf)
            ship = ships[:, vessel]
            route = waypoints[:, ship["first_waypoint"][0] : ship["last_waypoint"][0] + 1]
            if route.shape[1] == 1:
                continue  # a station, which is refused
            if not ship["calls"][0, 1]:
                fill(
                    ship,
                    calls=(index, index + len(self._scenario.vessels[vessel].calls)),
                    due_at=_time_in_a_calm(ship, route),
                )
            self._place_call(calls[:, index], ship, route, ports[:, number])
        self._warned = True
        return ports, servers, calls

    def _place_call(self, calls: np.ndarray, ships: np.ndarray, route: np.ndarray, ports: np.ndarray) -> None:
        role = calls["role"][0]
        ships["due_at"] += ports["pilotage"] * (role != PASSES)
        if role == LEAVES:
            fill(ships, departed_at=np.inf, held_until=np.inf)
            calls["remaining"] = np.inf
        elif role == ENTERS:
            calls["remaining"] = ships["arrival_radius"]
        else:
            beyond = _route_beyond(route, ports["position"], ports["radius"])
            direct = MEAN_RADIUS * np.linalg.norm(route["position"][:, -1] - ports["position"], axis=-1)
            calls["remaining"] = np.where(np.isfinite(beyond), beyond, direct + ports["radius"])
            if not (self._warned or np.isfinite(beyond).any()):
                names = self._scenario.vessels[calls["vessel"][0]].name, self.names[calls["port"][0]]
                log.warning(
                    "The route of %s never comes within the radius of %s, so it may not wait.", *names
                )


def _lookback(port: Port, read_for: float) -> float:
    span = read_for + bounds(port.sensors.latency)[1]
    return span + bounds(port.sensors.interval)[1] * bool(span)


def _draw_closure(
    rows: np.ndarray, sites: np.ndarray, port: Port, read_for: float, key: Key, draw: Draws
) -> None:
    closes = draw(port.closes_under, (*key, "closes_under"))
    reopens = closes if port.reopens_over is None else draw(port.reopens_over, (*key, "reopens_over"))
    draw.object(
        reopens < closes, (*key, "reopens_over"), lambda _: "It is under closes_under.", by_chance=True
    )
    first, heeded = (
        np.floor((-span - sites["latency"]) / sites["interval"] + INSTANT)
        for span in (read_for, port.warm_up)
    )
    fill(sites, first=first, measured=first, delivered=first)
    fill(
        rows,
        closes_under=closes,
        reopens_over=reopens,
        reopens_after=port.reopens_after,
        first_heeded=heeded,
        since=-port.warm_up,
        clear_since=np.inf,
        radius=draw(port.radius, (*key, "radius")),
    )


def _draw_queue(
    rows: np.ndarray, port: Port, first_berth: int, first_pilot: int, key: Key, draw: Draws
) -> None:
    def value(name: str, omitted: float = 0.0) -> Any:
        number = getattr(port, name)
        return np.broadcast_to(omitted if number is None else draw(number, (*key, name)), draw.size)

    berths, pilots, pilotage, stay = map(value, ("berths", "pilots", "pilotage", "stay"))
    gap = value("arrivals_every", math.inf)
    settling = np.clip(_SETTLING_VISITS * (pilotage + stay) / gap, *_SETTLING_ARRIVALS) * gap
    first_arrival = np.inf if port.arrivals_every is None else -port.warm_up - settling
    fill(
        rows,
        key=draw.keys(f"ships that call at {port.name}"),
        served_to=-np.inf,
        next_arrival=first_arrival,
        first_in_line=first_arrival,
        arrival_gap=gap,
        pilotage=pilotage,
        stay=stay,
        stay_log_sd=np.sqrt(np.log1p(value("stay_variation") ** 2)),
        berths=np.column_stack([berths * 0, berths]) + first_berth,
        pilots=np.column_stack([pilots * 0, pilots]) + first_pilot,
    )
    by_chance = is_drawn(port.berths, port.pilots, port.pilotage, port.stay, port.arrivals_every)
    # A ship that takes a berth needs a pilot to leave, too.
    loads = {
        "berths": (berths, (pilotage + stay) / gap),
        "pilots": (pilots, pilotage * (1 + (berths > 0)) / gap),
    }
    for name, (servers, busy) in loads.items():
        advice = f"{name} busy, so the queue would grow without end. Add {name}, or raise arrivals_every."
        draw.object(
            (servers > 0) & (busy >= servers),
            (*key, name),
            lambda row, busy=busy, advice=advice: f"These arrivals would keep {busy[row]:.3g} {advice}",
            by_chance=by_chance,
        )


def _check_place(rows: np.ndarray, port: Port, replayed: Replayed, key: Key, draw: Draws) -> None:
    if "visibility" in replayed.grids:
        lat, lon = to_lat_lon(rows["position"])
        draw.object(
            replayed.lacks_place("visibility", lat, lon),
            (*key, "position"),
            lambda row: replayed.explain_place("visibility", lat[row], lon[row]),
            by_chance=is_drawn(port.position.lat, port.position.lon),
        )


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
