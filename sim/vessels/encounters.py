"""Closest approach and collision between the vessels of a world."""

import math

from ..earth import MEAN_RADIUS
from ..geodesy import Places, frame_at, length, separation
from ..jit import Record, Table, inline, kernel, routine
from ..lane_math import hypot
from ..lanes import LAST, Lanes, lane, maximum, single
from .sail import circle_entry
from .tables import ARRIVED, COLLIDED, GROUNDED, PENDING, WAITING
from .track import end_voyage, places_between


@inline
def afloat_until(ship: Record, track: Record) -> float:
    """Until when in this tick a vessel is traffic. One in its berth is not, and a wreck stays."""
    if ship.status == WAITING or (
        ship.outcome not in (PENDING, GROUNDED, COLLIDED) and ship.ended_at <= track.start
    ):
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
def _meeting(first: Record, second: Record, end: float, contact: float) -> tuple[float, float, float]:
    """The closest approach of two tracks, its time, and the time at which they come into contact (or inf)."""
    start = first.start
    east, north = relative_places(places_between(first, start, end), second, start, end)
    interval = (end - start) / LAST
    closest, closest_at, contact_at = math.inf, start, math.inf
    for knot in range(LAST):
        here = complex(lane(east, knot), lane(north, knot))
        move = complex(lane(east, knot + 1), lane(north, knot + 1)) - here
        closing = -(here.real * move.real + here.imag * move.imag)
        share = min(closing / length(move) ** 2, 1.0) if closing > 0.0 else 0.0
        gap = length(here + move * share)
        if gap < closest:
            closest, closest_at = gap, start + (knot + share) * interval
        # Two ships that leave one berth together are not in collision until they have been apart.
        if length(here) > contact:
            contact_at = min(contact_at, start + (knot + circle_entry(here, move, contact)) * interval)
    return closest, closest_at, contact_at


@routine
def _survey(ships: Table, tracks: Table, note_approaches: bool) -> tuple[float, int, int]:
    """The earliest collision that is not yet marked on the tracks."""
    earliest, earliest_a, earliest_b = math.inf, 0, 0
    for a in range(len(ships)):
        for b in range(a):
            end = min(afloat_until(ships[a], tracks[a]), afloat_until(ships[b], tracks[b]))
            contact = 0.5 * (ships[a].length + ships[b].length)
            of_interest = (
                max(ships[a].closest_approach, ships[b].closest_approach) if note_approaches else contact
            )
            if end <= tracks[a].start or _least_possible_gap(tracks[a], tracks[b]) > of_interest:
                continue
            closest, closest_at, contact_at = _meeting(tracks[a], tracks[b], end, contact)
            for own, other in ((a, b), (b, a)):
                ship, track = ships[own], tracks[own]
                if ship.outcome != PENDING:
                    continue
                if note_approaches and closest < ship.closest_approach:
                    ship.closest_approach, ship.closest_at, ship.closest_to = closest, closest_at, other
                unmarked = contact_at <= track.until and (
                    track.outcome != COLLIDED or contact_at < track.until - 1e-2
                )
                if unmarked and contact_at < earliest:
                    earliest, earliest_a, earliest_b = contact_at, a, b
    return earliest, earliest_a, earliest_b


@kernel
def meet(clocks: Table, ships: Table, tracks: Table) -> None:
    """Cut the tracks of ships that collide, earliest first, and then note the closest approaches."""
    for world in range(len(clocks)):
        searching = clocks[world].ticking and clocks[world].now > 0.0
        note_approaches = False
        while searching:
            time, a, b = _survey(ships[world], tracks[world], note_approaches)
            searching = not note_approaches
            note_approaches = time == math.inf
            for vessel in (a, b):
                if searching and ships[world, vessel].outcome == PENDING:
                    end_voyage(tracks[world, vessel], time, COLLIDED)
