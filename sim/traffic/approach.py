"""A vessel's exact closest approach to recorded ships, and its collision with one.

Between one knot of the vessel's track or fix of the other's and the next, both move uniformly. Times are
the world's, and `epoch` is the time in the record at which the world starts.
"""

import math

from ..geodesy import length, scaled, unit
from ..jit import Record, routine
from ..lanes import LAST
from ..vessels.hulls import contact_range, looks_during, nearest_share, touching
from ..vessels.track import frame_of, heading_at, knot_at, place_at
from .nearby import first_near, leg_at, next_near, offset_on_leg, patch_around, share_of_leg, slots_between
from .tables import TIME, Traffic


@routine
def _are_touching(
    traffic: Traffic,
    piece: Record,
    leg: int,
    epoch: float,
    ship: Record,
    track: Record,
    time: float,
    apart: complex,
) -> bool:
    bow, final_bow = complex(traffic.legs[leg].bow), complex(traffic.legs[leg].final_bow)
    other_bow = unit(bow + scaled(final_bow - bow, share_of_leg(traffic, leg, epoch + time)))
    return touching(ship, piece, apart, unit(heading_at(track, knot_at(track, time))), other_bow)


@routine
def _meeting(
    traffic: Traffic,
    piece: Record,
    epoch: float,
    ship: Record,
    track: Record,
    start: float,
    end: float,
    reach: float,
) -> tuple[float, float, float]:
    """As between two vessels. Contact is looked for only where the centres are within the reach."""
    time, end = max(start, piece.start - epoch), min(end, piece.end - epoch)
    if time > end:
        return math.inf, start, math.inf
    frame, interval = frame_of(track), (track.end - track.start) / LAST
    leg, knot = leg_at(traffic, piece, epoch + time), int(knot_at(track, time)) + 1
    here = offset_on_leg(traffic, leg, epoch + time, frame) - place_at(track, knot_at(track, time))
    closest, closest_at, were_apart = math.inf, time, False
    while True:
        next_knot = track.start + knot * interval if knot < LAST else math.inf
        next_fix = traffic.fixes[TIME, leg + 1] - epoch if leg < piece.last else math.inf
        until = max(min(next_knot, next_fix, end), time)
        there = offset_on_leg(traffic, leg, epoch + until, frame) - place_at(track, knot_at(track, until))
        move = there - here
        share = nearest_share(here, move)
        gap = length(here + scaled(move, share))
        if gap < closest:
            closest, closest_at = gap, time + share * (until - time)
        were_apart |= gap > reach
        looks = looks_during(move)
        for look in range(looks + 1 if gap <= reach else 0):
            moment, apart = time + (until - time) * (look / looks), here + scaled(move, look / looks)
            if not _are_touching(traffic, piece, leg, epoch, ship, track, moment, apart):
                were_apart = True
            elif were_apart:
                return closest, closest_at, moment
        if until >= end:
            return closest, closest_at, math.inf
        time, here, knot, leg = until, there, knot + (next_knot <= until), leg + (next_fix <= until)


@routine
def closest_approach(
    traffic: Traffic, epoch: float, ship: Record, track: Record, start: float, end: float, within: float
) -> tuple[float, float, int]:
    """The least distance between centres, its time and the ship; or −1, if none comes within a distance."""
    patch, closest, closest_at, closest_to = patch_around(track, start, end), within, start, -1
    for slot in slots_between(traffic, epoch + start, epoch + end):
        sweep = first_near(traffic, slot, patch, closest)
        while sweep.found >= 0:
            piece = traffic.pieces[sweep.found]
            gap, time, _ = _meeting(traffic, piece, epoch, ship, track, start, end, -1.0)
            if gap < closest:
                closest, closest_at, closest_to = gap, time, piece.ship
            sweep = next_near(traffic, sweep, patch, closest)
    return closest, closest_at, closest_to


@routine
def first_contact(traffic: Traffic, epoch: float, ship: Record, track: Record) -> tuple[float, int]:
    """When in this tick a vessel first touches a recorded ship, or inf; and which."""
    start, end = track.start, track.until
    patch, earliest, struck = patch_around(track, start, end), math.inf, -1
    for slot in slots_between(traffic, epoch + start, epoch + end):
        farthest = contact_range(ship, traffic.slots[slot])
        sweep = first_near(traffic, slot, patch, farthest)
        while sweep.found >= 0:
            piece = traffic.pieces[sweep.found]
            time = _meeting(traffic, piece, epoch, ship, track, start, end, contact_range(ship, piece))[2]
            if time < earliest:
                earliest, struck = time, piece.ship
            sweep = next_near(traffic, sweep, patch, farthest)
    return earliest, struck
