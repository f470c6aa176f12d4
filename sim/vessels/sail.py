"""The first part of the move phase: advance each clock, and lay each ship's track over the tick."""

import math

from ..events import WAYPOINT_PASSED
from ..geodesy import displace, frame_at, keep_frame, kept_frame, length, scaled, seen_from
from ..jit import Record, Table, inline, kernel, routine
from ..land.distance import signed_distance
from ..land.outline import Outline
from ..lane_math import clip, hypot, running_sum
from ..lanes import LAST, WIDTH, lane_numbers, shifted, single, store, where
from ..logs import Log, note
from ..signals import LAND_HORIZON
from .helm import (
    Leg,
    braking_room,
    has_passed,
    is_manoeuvring,
    leg_to,
    needs_attention,
    offset_of,
    speed_allowed,
    steer,
)
from .tables import (
    ARRIVED,
    CANCELLED,
    FIXED,
    GROUNDED,
    HOLD_ROUTE,
    ON_STATION,
    PENDING,
    TIMEOUT,
    UNDERWAY,
    WAITING,
)
from .track import end_voyage, frame_of, place_at

# A slow ship turns as if it made this speed, with its thrusters.
_PIVOT_SPEED = 1.0

# Seconds between helm orders in the turns of a route, so that where it turns does not depend on the step.
_IN_TURNS = 1.25

# Land narrower than this could be stepped over.
_SHORTEST_STRIDE = 0.5


@inline
def _turn(heading: complex, wanted: complex, angle: float) -> tuple[complex, complex]:
    """The heading after turning by at most an angle, and the mean heading meanwhile."""
    half = min(0.5 * angle * (1.0 + angle * angle * (1 / 12)), 1.0)  # its tangent, up to a quarter turn
    rotation = scaled(complex(1.0 - half * half, 2.0 * half), 1.0 / (1.0 + half * half))
    needed = seen_from(heading, wanted)
    if needed.real >= rotation.real:
        after, share = wanted, length(wanted - heading) / max(length(rotation - 1.0), 1e-30)
    else:
        after, share = heading * (rotation if needed.imag > 0.0 else rotation.conjugate()), 1.0
    swing = after - heading
    chord_per_mean = 1.0 + (swing.real * swing.real + swing.imag * swing.imag) * (1 / 12)
    return after, scaled(heading + after, 0.5 * chord_per_mean * share) + scaled(after, 1.0 - share)


@inline
def respond(
    ship: Record, heading: complex, speed: float, wanted_heading: complex, wanted_speed: float, span: float
) -> tuple[complex, float, complex]:
    """The heading and speed after so many seconds of answering the helm, and the move over the ground."""
    reached = clip(wanted_speed, speed - ship.deceleration * span, speed + ship.acceleration * span)
    through_water, mean_heading = 0.5 * (speed + reached) * span, heading
    if heading != wanted_heading:
        angle = max(through_water, _PIVOT_SPEED * span) / ship.turning_radius
        heading, mean_heading = _turn(heading, wanted_heading, angle)
    return heading, reached, scaled(mean_heading, through_water) + scaled(ship.coming_current, span)


@inline
def _may_arrive(ship: Record, ahead: Record) -> bool:
    """A ship that is bound to its route does not arrive by passing the goal on an earlier leg."""
    return ahead.remaining <= ship.arrival_radius or (ship.steering != HOLD_ROUTE and not ship.strict)


@inline
def circle_entry(start: complex, move: complex, radius: float) -> float:
    """The share of a straight move at which it first comes within a radius of the origin, or inf."""
    beyond = start.real * start.real + start.imag * start.imag - radius * radius
    if beyond <= 0.0:
        return 0.0
    closing = -(start.real * move.real + start.imag * move.imag)
    square = closing * closing - beyond * (move.real * move.real + move.imag * move.imag)
    share = beyond / (closing + math.sqrt(square)) if closing > 0.0 and square >= 0.0 else math.inf
    return share if share <= 1.0 else math.inf


@inline
def hold_still(ship: Record, track: Record) -> None:
    store(track.east, 0.0)
    store(track.north, 0.0)
    store(track.heading_east, ship.heading.real)
    store(track.heading_north, ship.heading.imag)
    store(track.speed, ship.speed if ship.outcome == PENDING else 0.0)
    store(track.distance, 0.0)


@routine
def lay_track(
    ship: Record,
    track: Record,
    waypoints: Table,
    limits: Table,
    zones: Outline,
    events: Log,
    vessel: int,
) -> None:
    """Steer and integrate over the tick's 15 intervals. Before the start, only take up heading and speed."""
    frame, started = frame_of(track), track.end > 0.0
    tick = track.end - track.start if started else 0.0
    interval = tick * (1 / LAST)
    farthest = (ship.top_speed + abs(ship.coming_current.real) + abs(ship.coming_current.imag)) * tick
    goal = offset_of(frame, waypoints[ship.last_waypoint])
    near_goal = length(goal) <= farthest + ship.arrival_radius
    near_limit = len(limits) > 0 and ship.zone_clearance <= farthest + braking_room(ship)
    leg, attentive = Leg(1j, goal), False
    if ship.steering == HOLD_ROUTE or ship.leg < ship.last_waypoint:  # or else the route has no more to say
        leg = leg_to(frame, waypoints[ship.leg])
        attentive = near_limit or needs_attention(ship, leg, farthest)

    here, heading, speed, current = 0j, ship.heading, ship.speed, ship.coming_current
    wanted_heading, wanted_speed = heading, speed
    east = north = single(0.0)
    speeds, headings_east, headings_north = single(speed), single(heading.real), single(heading.imag)
    for knot in range(1, WIDTH):
        velocity, parts = scaled(heading, speed), 1
        if attentive and is_manoeuvring(ship, waypoints[ship.leg], leg, here, velocity, speed * interval):
            parts = max(math.ceil(interval / _IN_TURNS), 1)
        span = interval / parts
        for part in range(parts):
            time = max(track.start + (knot - 1) * interval + part * span, 0.0)
            if attentive or knot + part == 1:
                while ship.leg < ship.last_waypoint and has_passed(
                    ship, waypoints[ship.leg], leg, here, speed * span
                ):
                    note(events, time, vessel, WAYPOINT_PASSED, ship.leg - ship.first_waypoint)
                    ship.leg += 1
                    leg = leg_to(frame, waypoints[ship.leg])
                ordered = waypoints[ship.leg].speed if math.isnan(ship.ordered_speed) else ship.ordered_speed
                if near_limit and ship.steering == HOLD_ROUTE:
                    allowed, ship.zone_clearance = speed_allowed(ship, frame, here, waypoints, limits, zones)
                    ordered = min(ordered, allowed)
                held_for = 2.0 * speed * span if attentive else farthest
                wanted_heading, wanted_speed = steer(ship, leg, here, heading, ordered, held_for)
                if not started:
                    ship.heading, ship.speed = wanted_heading, wanted_speed * (ship.status == UNDERWAY)
                    return
            heading, speed, move = respond(ship, heading, speed, wanted_heading, wanted_speed, span)
            if near_goal and track.outcome == PENDING and _may_arrive(ship, waypoints[ship.leg]):
                end_voyage(track, time + span * circle_entry(here - goal, move, ship.arrival_radius), ARRIVED)
                attentive &= track.outcome == PENDING  # or it would turn back for the goal that it has passed
            here += move

        # From this knot on, the track runs straight unless a later interval says otherwise.
        later, beyond = lane_numbers() >= knot, single(lane_numbers() - knot)
        onward = scaled(scaled(heading, speed) + current, interval)
        east = where(later, here.real + beyond * onward.real, east)
        north = where(later, here.imag + beyond * onward.imag, north)
        speeds = where(later, speed, speeds)
        headings_east = where(later, heading.real, headings_east)
        headings_north = where(later, heading.imag, headings_north)
        if heading == wanted_heading and speed == wanted_speed and not (attentive or near_goal):
            break

    store(track.east, east)
    store(track.north, north)
    store(track.speed, speeds)
    store(track.heading_east, headings_east)
    store(track.heading_north, headings_north)
    store(track.distance, running_sum(hypot(east - shifted(east, 1), north - shifted(north, 1))))
    ship.zone_clearance -= track.distance[LAST]


@routine
def run_aground(ship: Record, track: Record, land: Outline) -> None:
    """Stride along the track by the distance to land, so that no island can fall between two looks."""
    ship.land_clearance = 0.0  # so that where it grounds does not depend on what was known before
    for knot in range(LAST):
        stretch, done = track.distance[knot + 1] - track.distance[knot], 0.0
        while ship.land_clearance < stretch - done:
            done += ship.land_clearance
            along = knot + done / stretch
            x, y, z = displace(frame_of(track), place_at(track, along))
            clearance = signed_distance(land, 0, x, y, z, LAND_HORIZON)
            if clearance <= 0.0:
                end_voyage(track, track.start + along / track.knot_rate, GROUNDED)
                return
            ship.land_clearance = max(0.999 * clearance, _SHORTEST_STRIDE)
        ship.land_clearance -= stretch - done


@inline
def _advance(clock: Record) -> None:
    clock.ticking = not (clock.paused or clock.over)
    if clock.ticking:
        clock.previous = clock.now
        clock.now = min((clock.ticks + clock.reach) * clock.tick, clock.duration)
        clock.ticks += int(clock.reach)
        clock.reach = 1.0


@inline
def time_out(clock: Record, ship: Record, track: Record) -> None:
    if clock.now >= clock.duration and track.outcome == PENDING:
        at_sea = TIMEOUT if ship.departed_at < math.inf else CANCELLED
        track.outcome = ON_STATION if ship.status == FIXED else at_sea


@kernel
def sail(
    advances: bool,
    clocks: Table,
    ships: Table,
    tracks: Table,
    waypoints: Table,
    limits: Table,
    zones: Outline,
    land: Outline,
    events: Log,
) -> None:
    """Without `advances` it lays the last tick's tracks again."""
    for world in range(len(clocks)):
        clock = clocks[world]
        if advances:
            _advance(clock)
        if not clock.ticking:
            continue
        tick = clock.now - clock.previous
        for vessel in range(ships.shape[1]):
            ship, track = ships[world, vessel], tracks[world, vessel]
            if clock.now <= 0.0:
                keep_frame(ship.frame, frame_at(ship.position[0], ship.position[1], ship.position[2]))
            keep_frame(track.frame, kept_frame(ship.frame))
            track.start, track.end, track.until = clock.previous, clock.now, clock.now
            track.knot_rate, track.outcome = LAST / tick if tick > 0.0 else 0.0, PENDING
            track.fuel_at_start, track.first_leg = ship.fuel, ship.leg
            hold_still(ship, track)
            if ship.outcome != PENDING:
                continue
            if ship.status == UNDERWAY or (ship.status != FIXED and clock.now <= 0.0):
                lay_track(ship, track, waypoints[world], limits[world], zones, events, vessel)
                if clock.now <= 0.0:
                    hold_still(ship, track)
                elif ship.land_clearance >= track.distance[LAST]:
                    ship.land_clearance -= track.distance[LAST]
                else:
                    run_aground(ship, track, land)
            elif ship.status == WAITING and clock.now > ship.longest_wait:
                end_voyage(track, ship.longest_wait, CANCELLED)
            time_out(clock, ship, track)
