"""The ports of each world, with their berths and pilots."""

import math
from typing import Any

import numpy as np

from ...sim.clock import INSTANT
from ...sim.earth import to_lat_lon
from ...sim.ports.tables import PORT, SERVER, VACANT
from ...sim.records import fill
from ..distributions import bounds
from ..schema import Port, Scenario
from ..source import Key
from .draws import Draws, is_drawn
from .replay import Replayed

# Before its warm-up a port works in clear weather, from empty: for so many visits' time, but for at least
# and at most so many arrivals.
_SETTLING_VISITS, _SETTLING_ARRIVALS = 20, (200, 5000)


class PortPlan:
    def __init__(self, scenario: Scenario, history: float) -> None:
        """Plug-ins want so many seconds of a port's past readings."""
        self._scenario, self.names = scenario, tuple(port.name for port in scenario.ports)
        self._read_for = [max(port.warm_up, history) for port in scenario.ports]
        # The first reading is taken up to this long before the start.
        self.lookback = max(map(_lookback, scenario.ports, self._read_for), default=0.0)

    def check_record(self, replayed: Replayed) -> None:
        for number, port in enumerate(self._scenario.ports):
            if bounds(port.reopening)[1] > (cap := replayed.visibility_cap):
                message = f"It would never reopen: the station's visibility stops at {cap:,.0f} m."
                raise self._scenario.source.error(("ports", number), message)

    def draw(self, sites: np.ndarray, replayed: Replayed, draw: Draws) -> tuple[np.ndarray, np.ndarray]:
        """PORT and SERVER rows. It also completes the last of `sites`, which are the ports' own."""
        most = [int(bounds(n or 0)[1]) for port in self._scenario.ports for n in (port.berths, port.pilots)]
        ports = np.zeros((draw.size, len(self.names)), PORT)
        servers = np.zeros((draw.size, sum(most)), SERVER)
        for number, port in enumerate(self._scenario.ports):
            site, key = sites.shape[1] - len(self.names) + number, ("ports", number)
            fill(ports[:, number], site=site, position=sites["position"][:, site])
            _draw_closure(ports[:, number], sites[:, site], port, self._read_for[number], key, draw)
            first_berth, first_pilot = sum(most[: 2 * number]), sum(most[: 2 * number + 1])
            _draw_queue(ports[:, number], port, first_berth, first_pilot, key, draw)
            servers["until"][:, first_berth:first_pilot] = VACANT
            servers["until"][:, first_pilot:] = -np.inf
            _check_place(ports[:, number], port, replayed, key, draw)
        return ports, servers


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
