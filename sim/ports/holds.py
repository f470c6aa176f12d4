"""Where a track reaches a port's limits, and what becomes of a track while its ship is held there."""

import math

from ..events import WAYPOINT_PASSED
from ..geodesy import length, offset_to
from ..jit import Record, Table, inline, routine
from ..land.outline import Outline
from ..lane_math import clip, mix
from ..lanes import LAST, Lanes, gather, integer, minimum, single, store
from ..logs import Log
from ..vessels.sail import circle_entry, hold_still, lay_track, run_aground
from ..vessels.tables import PENDING
from ..vessels.track import frame_of, spaced_times


@inline
def entry_time(port: Record, track: Record) -> float:
    """When a track first comes within a port's radius, or inf."""
    centre = offset_to(frame_of(track), port.position[0], port.position[1], port.position[2])
    for knot in range(LAST if length(centre) <= port.radius + track.distance[LAST] else 0):
        here = complex(track.east[knot], track.north[knot])
        move = complex(track.east[knot + 1], track.north[knot + 1]) - here
        share = circle_entry(here - centre, move, port.radius)
        if share <= 1.0:
            time = track.start + (knot + share) / track.knot_rate
            return time if time <= track.until else math.inf
    return math.inf


@inline
def _take_at(values: Table, knots: Lanes) -> None:
    below = minimum(integer(knots), LAST - 1)
    store(values, mix(gather(values, below), gather(values, below + 1), knots - single(below)))


@routine
def insert_pause(track: Record, start: float, end: float, paused_at: float, pause: float) -> None:
    """Make a track run from `start` to `end`, and stand still for a while. Its speeds ignore the pause."""
    times = spaced_times(start, end)
    sailed = times - start - clip(times - paused_at, 0.0, pause)
    knots = clip(single(sailed * track.knot_rate), 0.0, float(LAST))
    _take_at(track.east, knots)
    _take_at(track.north, knots)
    _take_at(track.heading_east, knots)
    _take_at(track.heading_north, knots)
    _take_at(track.speed, knots)
    _take_at(track.distance, knots)
    track.start, track.end, track.knot_rate = start, end, LAST / (end - start)


@inline
def _forget_waypoints(events: Log, vessel: int, start: float) -> None:
    kept = 0
    for row in range(min(events.used[0], len(events.rows))):
        event = events.rows[row]
        if not (event.vessel == vessel and event.happening == WAYPOINT_PASSED and event.time >= start):
            events.rows[kept] = event
            kept += 1
    if events.used[0] <= len(events.rows):  # or else its reader must see the overflow
        events.used[0] = kept


@routine
def lay_around_hold(
    ship: Record,
    track: Record,
    waypoints: Table,
    limits: Table,
    zones: Outline,
    land: Outline,
    events: Log,
    vessel: int,
) -> None:
    """Lay a tick's track again, for only the time in which its ship is free."""
    start, end = track.start, track.end
    paused_at, resumed_at = max(ship.held_from, start), min(ship.held_until, end)
    pause = resumed_at - paused_at
    ship.leg, ship.zone_clearance, ship.land_clearance = track.first_leg, 0.0, 0.0
    _forget_waypoints(events, vessel, start)
    hold_still(ship, track)
    track.until, track.outcome = end, PENDING
    if pause < end - start:
        track.start, track.end = (start, end - pause) if paused_at > start else (resumed_at, end)
        track.until, track.knot_rate = track.end, LAST / (track.end - track.start)
        lay_track(ship, track, waypoints, limits, zones, events, vessel)
        run_aground(ship, track, land)
        ends_later = track.until > paused_at > start
        track.until = end if track.outcome == PENDING else track.until + pause * ends_later
        insert_pause(track, start, end, paused_at, pause)
