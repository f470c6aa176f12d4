"""The further numbers of the `port` form: the state of the next port, and the forecast of its opening."""

import math

from ..clock import INSTANT
from ..jit import Record, Table, inline, kernel
from ..lane_math import mix
from ..ports.closure import next_delivery
from ..ports.queue import ships_waiting
from ..ports.tables import PASSES, VACANT
from ..weather.sampling import VISIBILITY
from .layout import CLEARING_LEADS, HALF_QUEUE, HALF_WAIT
from .outset import haze_of, route_left, squashed


@inline
def _next_call(ship: Record, waypoints: Table, calls: Table) -> tuple[int, float]:
    """Its number or −1, and the time to it at the ordered speed. A channel may have been left aside."""
    to_go = route_left(ship, waypoints) * waypoints[ship.first_waypoint].remaining
    for index in range(ship.calls[0], ship.calls[1]):
        call = calls[index]
        distance, has_asked = to_go - call.remaining, call.asked_at < math.inf
        if call.admitted_at == math.inf and (has_asked or distance > 0.0 or call.role != PASSES):
            return index, 0.0 if has_asked else max(distance, 0.0) / waypoints[ship.leg].speed
    return -1, 0.0


@inline
def _chance_by(site: Record, times: Table, chances: Table, time: float) -> float:
    """As `Clearing.chance_by`."""
    readings = math.floor((time - next_delivery(site) + INSTANT) / site.interval)
    time = next_delivery(site) + readings * site.interval
    if readings < 0 or time <= times[0]:
        return 0.0
    for knot in range(1, len(times)):
        if time < times[knot]:
            return mix(
                chances[knot - 1], chances[knot], (time - times[knot - 1]) / (times[knot] - times[knot - 1])
            )
    return chances[len(chances) - 1]


@kernel
def observe_port(
    vessel: int,
    clocks: Table,
    ships: Table,
    waypoints: Table,
    ports: Table,
    servers: Table,
    calls: Table,
    sites: Table,
    rows: Table,
    out: Table,
) -> None:
    """For the worlds in `rows`, into the same rows of `out`, which hold zeros."""
    for world in rows:
        index, away = _next_call(ships[world, vessel], waypoints[world], calls[world])
        if index < 0:
            continue
        call, now, seen = calls[world, index], clocks[world].now, out[world]
        port = ports[world, call.port]
        seen.port_valid, seen.port_open, seen.port_queued = 1.0, not port.closed, call.asked_at < math.inf
        seen.port_away, seen.port_since = (
            squashed(away, HALF_WAIT),
            squashed(max(now - port.since, 0.0), HALF_WAIT),
        )
        visibility = sites[world, port.site].latest[VISIBILITY]
        if not math.isnan(visibility):
            seen.port_haze_valid, seen.port_haze = 1.0, haze_of(visibility)
        seen.port_queue = squashed(ships_waiting(port, call.port, calls[world]), HALF_QUEUE)
        vacant = idle = 0
        for berth in servers[world, port.berths[0] : port.berths[1]]:
            vacant += berth.until == VACANT
        for pilot in servers[world, port.pilots[0] : port.pilots[1]]:
            idle += pilot.until <= now
        berths, pilots = port.berths[1] - port.berths[0], port.pilots[1] - port.pilots[0]
        seen.port_free_berths = vacant / berths if berths else 1.0
        seen.port_free_pilots = idle / pilots if pilots else 1.0


@kernel
def observe_clearing(
    vessel: int,
    clocks: Table,
    ships: Table,
    waypoints: Table,
    ports: Table,
    calls: Table,
    sites: Table,
    call: int,
    issued: Table,
    times: Table,
    chances: Table,
    rows: Table,
    out: Table,
) -> None:
    """One feed's forecast, where it is of the next port and no earlier feed has given one."""
    for world in rows:
        index, away = _next_call(ships[world, vessel], waypoints[world], calls[world])
        port, now, seen = ports[world, calls[world, call].port], clocks[world].now, out[world]
        stands = port.closed and issued[world] + INSTANT >= port.since and not math.isnan(chances[world, -1])
        if index == call and stands and not seen.clearing_valid:
            site, seen.clearing_valid = sites[world, port.site], 1.0
            seen.clearing_on_arrival = _chance_by(site, times[world], chances[world], now + away)
            for number, lead in enumerate(CLEARING_LEADS):
                seen.clearing[number] = _chance_by(site, times[world], chances[world], now + lead)
