"""The ports' part of the move phase. It comes between laying the tracks and following them.

Each track says when its ship would reach a port. The port then runs through the tick in order of time, and
the tracks of the ships that it holds are changed to match.
"""

import math

from ..clock import INSTANT
from ..events import ADMITTED, DEPARTED, NO_VESSEL, PORT_CLOSED, PORT_OPENED, QUEUED
from ..jit import Record, Table, inline, kernel, routine
from ..land.outline import Outline
from ..logs import Log, note
from ..vessels.sail import time_out
from ..vessels.tables import ARRIVED, HELD, PENDING, UNDERWAY
from ..vessels.track import end_voyage
from ..weather.tables import Replay
from .closure import heed_reading, next_delivery, take_readings
from .holds import entry_time, insert_pause, lay_around_hold
from .queue import count_arrivals, serve
from .tables import ENTERS, LEAVES, PASSES


@inline
def _reaches(ship: Record, track: Record, call: Record, port: Record) -> float:
    """When in this tick a ship is ready for a call, or inf. An order to stop keeps it at its berth."""
    if call.role == LEAVES:
        return track.start if ship.status == HELD and ship.ordered_speed != 0.0 else math.inf
    if ship.status != UNDERWAY:
        return math.inf
    if call.role == PASSES:
        return entry_time(port, track)
    return track.until if track.outcome == ARRIVED else math.inf


@inline
def _join_queue(ship: Record, calls: Table, index: int, time: float, events: Log) -> None:
    call = calls[index]
    ship.call, call.asked_at = index, time
    note(events, time, call.vessel, QUEUED, call.port)


@routine
def _ask(ship: Record, track: Record, ports: Table, calls: Table, events: Log) -> None:
    """Join the first queue that the ship reaches in this tick, if any."""
    time, first = math.inf, -1
    for index in range(ship.calls[0], ship.calls[1]):
        call = calls[index]
        if ship.outcome != PENDING and call.admitted_at == math.inf:
            call.asked_at = math.inf  # a wreck gives up its place
        elif call.asked_at == math.inf:
            then = _reaches(ship, track, call, ports[call.port])
            time, first = (then, index) if then < time else (time, first)
    if first >= 0 and ship.outcome == PENDING:
        _join_queue(ship, calls, first, time, events)


@inline
def _time_hold(ship: Record, call: Record, port: Record, events: Log) -> None:
    """Bring a ship's hold up to date with its call. It sails a channel itself, but not a port's fairway."""
    if call.asked_at != ship.queued_at:
        ship.waited += ship.admitted_at - ship.queued_at if ship.queued_at < math.inf else 0.0
        ship.held_for += ship.held_until - ship.held_from if call.role != LEAVES else 0.0
        ship.held_from = 0.0 if call.role == LEAVES else call.asked_at
        ship.queued_at, ship.admitted_at, ship.held_until = call.asked_at, math.inf, math.inf
    if call.admitted_at < ship.admitted_at:
        ship.admitted_at = call.admitted_at
        ship.held_until = call.admitted_at + port.pilotage * (call.role != PASSES)
        note(events, call.admitted_at, call.vessel, ADMITTED, call.port)
        if call.role == LEAVES:
            ship.departed_at = call.admitted_at
            note(events, call.admitted_at, call.vessel, DEPARTED, 0)


@inline
def _stop_at_goal(track: Record) -> None:
    insert_pause(track, track.start, track.end, track.until, track.end - track.until)
    track.until, track.outcome = track.end, PENDING


@kernel
def run_ports(
    clocks: Table,
    skies: Table,
    systems: Table,
    replay: Replay,
    ports: Table,
    servers: Table,
    calls: Table,
    sites: Table,
    instruments: Table,
    faults: Table,
    readings: Table,
    extras: int,
    block: Table,
    events: Log,
) -> None:
    """Bring each port to its world's time. The first tick so runs through the whole warm-up."""
    for world in range(len(clocks)):
        now = clocks[world].now
        for number in range(ports.shape[1] if clocks[world].ticking else 0):
            port = ports[world, number]
            site, ring = sites[world, port.site], readings[world, port.site]
            while next_delivery(site) <= now + INSTANT:
                time = next_delivery(site)
                if site.delivered == site.measured:
                    sensors = site, port.site, instruments[world], faults[world], ring
                    take_readings(skies[world], systems[world], replay, *sensors, now, extras, block)
                serve(port, number, servers[world], calls[world], time - INSTANT)
                if heed_reading(port, site, ring) and time > 0.0:
                    note(events, time, NO_VESSEL, PORT_CLOSED if port.closed else PORT_OPENED, number)
            serve(port, number, servers[world], calls[world], now)
            count_arrivals(port, now)


@kernel
def join_queues(clocks: Table, ships: Table, tracks: Table, ports: Table, calls: Table, events: Log) -> None:
    for world in range(len(clocks)):
        for vessel in range(ships.shape[1] if clocks[world].ticking and clocks[world].now > 0.0 else 0):
            _ask(ships[world, vessel], tracks[world, vessel], ports[world], calls[world], events)


@kernel
def hold_ships(
    clocks: Table,
    ships: Table,
    tracks: Table,
    waypoints: Table,
    limits: Table,
    zones: Outline,
    land: Outline,
    ports: Table,
    calls: Table,
    events: Log,
) -> None:
    for world in range(len(clocks)):
        clock = clocks[world]
        for vessel in range(ships.shape[1] if clock.ticking and clock.now > clock.previous >= 0.0 else 0):
            ship, track = ships[world, vessel], tracks[world, vessel]
            if ship.call < 0 or ship.outcome != PENDING:
                continue
            call = calls[world, ship.call]
            _time_hold(ship, call, ports[world, call.port], events)
            is_held = ship.held_until > max(ship.held_from, track.start)
            if call.role == ENTERS:
                if is_held and track.outcome == ARRIVED:
                    _stop_at_goal(track)
                end_voyage(track, max(ship.held_until, track.start), ARRIVED)
            elif is_held if ship.status == UNDERWAY else ship.held_until < track.end:
                lay_around_hold(ship, track, waypoints[world], limits[world], zones, land, events, vessel)
            ship.status = (
                HELD if ship.held_until > track.end or (is_held and call.role == ENTERS) else UNDERWAY
            )

            # The ports have had this tick, so a ship that also reaches its goal in it queues at its end.
            last = ship.calls[1] - 1
            if track.outcome == ARRIVED and calls[world, last].role == ENTERS and last != ship.call:
                _stop_at_goal(track)
                _join_queue(ship, calls[world], last, track.end, events)
                ship.status = HELD
            time_out(clock, ship, track)
