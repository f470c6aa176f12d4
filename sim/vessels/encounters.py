"""Closest approach and collision between the vessels of a world, and with the recorded ships.

Where a vessel notes another ship by its number, the recorded ones come after the vessels.
"""

import math

from ..earth import MEAN_RADIUS
from ..geodesy import Places, frame_at, length, separation, unit
from ..jit import Record, Table, inline, kernel, routine
from ..lane_math import hypot
from ..lanes import LAST, Lanes, lane, maximum, single
from ..traffic.approach import closest_approach, first_contact
from ..traffic.tables import Traffic
from .hulls import contact_range, looks_during, nearest_share, touching
from .tables import ARRIVED, COLLIDED, GROUNDED, HELD, PENDING, WAITING
from .track import end_voyage, heading_at, knot_at, places_between


@inline
def _lies_apart(ship: Record) -> bool:
    return ship.status == WAITING or ship.status == HELD


@inline
def _is_held_at(ship: Record, time: float) -> bool:
    return ship.held_from < time < ship.held_until


@inline
def is_traffic(ship: Record) -> bool:
    """One in its berth or at anchor is not, and a wreck stays."""
    return not _lies_apart(ship) and ship.outcome in (PENDING, GROUNDED, COLLIDED)


@inline
def afloat_until(ship: Record, track: Record) -> float:
    """Until when in this tick a vessel is traffic."""
    if ship.status == HELD and ship.held_from > track.start:
        return ship.held_from
    if not is_traffic(ship) and (_lies_apart(ship) or ship.ended_at <= track.start):
        return -math.inf
    return track.until if track.outcome == ARRIVED else track.end


@routine
def relative_places(own: Places, other: Record, start: float, end: float) -> tuple[Lanes, Lanes]:
    """East and north in metres of another track from places at `spaced_times(start, end)`."""
    theirs = places_between(other, start, end)
    frame = frame_at(single(own.x), single(own.y), single(own.z))
    east, north, distance = separation(
        frame, single(theirs.x - own.x), single(theirs.y - own.y), single(theirs.z - own.z)
    )
    stretch = distance / maximum(hypot(east, north), 1e-6)
    return east * stretch, north * stretch


@inline
def _least_possible_gap(first: Record, second: Record) -> float:
    chord2 = 0.0
    for axis in range(3):
        chord2 += (first.frame[axis] - second.frame[axis]) ** 2
    return 0.99 * MEAN_RADIUS * math.sqrt(chord2) - first.distance[LAST] - second.distance[LAST]


@routine
def _meeting(ships: Table, tracks: Table, a: int, b: int, end: float) -> tuple[float, float, float]:
    """The closest approach of two centres, its time, and when the hulls come into contact (or inf)."""
    start = tracks[a].start
    east, north = relative_places(places_between(tracks[a], start, end), tracks[b], start, end)
    interval, reach = (end - start) / LAST, contact_range(ships[a], ships[b])
    closest, closest_at, contact_at = math.inf, start, math.inf
    were_apart = False  # two ships that leave one berth together are not in collision until they have parted
    for knot in range(LAST):
        here = complex(lane(east, knot), lane(north, knot))
        move = complex(lane(east, knot + 1), lane(north, knot + 1)) - here
        share = nearest_share(here, move)
        gap = length(here + move * share)
        if gap < closest:
            closest, closest_at = gap, start + (knot + share) * interval
        were_apart |= gap > reach
        looks = looks_during(move) if gap <= reach and contact_at == math.inf else 0
        for look in range(looks + 1 if looks else 0):
            time = start + (knot + look / looks) * interval
            bow = unit(heading_at(tracks[a], knot_at(tracks[a], time)))
            other_bow = unit(heading_at(tracks[b], knot_at(tracks[b], time)))
            if not touching(ships[a], ships[b], here + move * (look / looks), bow, other_bow):
                were_apart = True
            elif were_apart:
                contact_at = time
                break
    return closest, closest_at, contact_at


@inline
def _shared_end(ships: Table, tracks: Table, a: int, b: int, within: float) -> float:
    """Until when two vessels are both afloat in this tick; −inf if they cannot come within a distance."""
    end = min(afloat_until(ships[a], tracks[a]), afloat_until(ships[b], tracks[b]))
    return end if end > tracks[a].start and _least_possible_gap(tracks[a], tracks[b]) <= within else -math.inf


@routine
def _next_collision(ships: Table, tracks: Table) -> tuple[float, int, int]:
    """The earliest that would end a voyage which no collision has ended yet."""
    earliest, earliest_a, earliest_b = math.inf, 0, 0
    for a in range(len(ships)):
        for b in range(a):
            end = _shared_end(ships, tracks, a, b, contact_range(ships[a], ships[b]))
            time = _meeting(ships, tracks, a, b, end)[2] if end > -math.inf else math.inf
            if _is_held_at(ships[a], time) or _is_held_at(ships[b], time):
                continue
            for own in (a, b):
                sailing = ships[own].outcome == PENDING and tracks[own].outcome != COLLIDED
                if sailing and time <= tracks[own].until and time < earliest:
                    earliest, earliest_a, earliest_b = time, a, b
    return earliest, earliest_a, earliest_b


@routine
def _note_approaches(ships: Table, tracks: Table) -> None:
    for a in range(len(ships)):
        for b in range(a):
            end = _shared_end(ships, tracks, a, b, max(ships[a].closest_approach, ships[b].closest_approach))
            if end > -math.inf:
                closest, time, _ = _meeting(ships, tracks, a, b, end)
                for ship, other in ((ships[a], b), (ships[b], a)):
                    if ship.outcome == PENDING and closest < ship.closest_approach:
                        ship.closest_approach, ship.closest_at, ship.closest_to = closest, time, other


@inline
def _is_at_risk(ship: Record) -> bool:
    return ship.outcome == PENDING and not _lies_apart(ship)


@routine
def _strike_recorded(traffic: Traffic, epoch: float, ships: Table, tracks: Table, before: float) -> bool:
    """End the voyage that is the first to meet a recorded ship, if one does before a time."""
    vessel, struck = -1, -1
    for own in range(len(ships)):
        if _is_at_risk(ships[own]) and tracks[own].outcome != COLLIDED:
            time, other = first_contact(traffic, epoch, ships[own], tracks[own])
            if time < before:
                before, vessel, struck = min(time, tracks[own].until), own, other
    if vessel >= 0:
        end_voyage(tracks[vessel], before, COLLIDED)
        ships[vessel].struck = len(ships) + struck
    return vessel >= 0


@routine
def _note_recorded_approaches(traffic: Traffic, epoch: float, ships: Table, tracks: Table) -> None:
    for own in range(len(ships)):
        ship, track = ships[own], tracks[own]
        if _is_at_risk(ship):
            closest, time, other = closest_approach(
                traffic, epoch, ship, track, track.start, track.until, ship.closest_approach
            )
            if other >= 0:
                ship.closest_approach, ship.closest_at, ship.closest_to = closest, time, len(ships) + other


@kernel
def meet(clocks: Table, ships: Table, tracks: Table, traffic: Traffic | None) -> None:
    """Cut the tracks of ships that collide, earliest first, and then note the closest approaches."""
    for world in range(len(clocks)):
        epoch = clocks[world].traffic_start
        while clocks[world].ticking and clocks[world].now > 0.0:
            time, a, b = _next_collision(ships[world], tracks[world])
            if traffic is not None:  # noqa: SIM102 (alone, Numba leaves it out where there is no traffic)
                if _strike_recorded(traffic, epoch, ships[world], tracks[world], time):
                    continue
            if time == math.inf:
                _note_approaches(ships[world], tracks[world])
                if traffic is not None:
                    _note_recorded_approaches(traffic, epoch, ships[world], tracks[world])
                break
            for own, other in ((a, b), (b, a)):
                if ships[world, own].outcome == PENDING and tracks[world, own].outcome != COLLIDED:
                    end_voyage(tracks[world, own], time, COLLIDED)
                    ships[world, own].struck = other
