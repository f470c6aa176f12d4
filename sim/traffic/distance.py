"""The distance to the nearest recorded ship, at 16 places along a vessel's track."""

import math

from ..clock import INSTANT
from ..geodesy import Frame, Places, frame_at, separation
from ..jit import Record, inline, routine
from ..lane_math import mix
from ..lanes import LAST, Lanes, gather, greatest, integer, lane, lane_numbers, minimum, single, where
from .approach import closest_approach
from .nearby import first_near, leg_at, next_near, patch_around, slots_between
from .tables import SLOT_SECONDS, TIME, Traffic, X, Y, Z

# Seconds. A closest approach this near to a sample needs none of its own.
_NEAR_ENOUGH = 1e-3


@inline
def _distances(traffic: Traffic, piece: Record, times: Lanes, at: Places, frame: Frame) -> Lanes:
    """Infinite at the times that the piece does not cover."""
    fixes, first = traffic.fixes, leg_at(traffic, piece, lane(times, 0))
    leg = lane_numbers() * 0 + first
    for fix in range(first + 1, leg_at(traffic, piece, lane(times, LAST)) + 1):
        leg += integer(times > fixes[TIME, fix])
    began = gather(fixes[TIME], leg)
    share = (times - began) / (gather(fixes[TIME], leg + 1) - began)
    x = mix(gather(fixes[X], leg), gather(fixes[X], leg + 1), share) - at.x
    y = mix(gather(fixes[Y], leg), gather(fixes[Y], leg + 1), share) - at.y
    z = mix(gather(fixes[Z], leg), gather(fixes[Z], leg + 1), share) - at.z
    distance = separation(frame, single(x), single(y), single(z))[2]
    return where((times >= piece.start - INSTANT) & (times <= piece.end + INSTANT), distance, math.inf)


@inline
def _farthest_in(traffic: Traffic, slot: int, times: Lanes, closest: Lanes) -> float:
    opens = (traffic.first_slot + slot) * SLOT_SECONDS
    return greatest(where((times >= opens) & (times <= opens + SLOT_SECONDS), closest, 0.0))


@routine
def nearest_recorded(
    traffic: Traffic, epoch: float, track: Record, at: Places, closest: Lanes
) -> tuple[Lanes, float]:
    """`closest`, where no recorded ship is nearer; and the greatest speed of those that are."""
    start, end, times = lane(at.time, 0), lane(at.time, LAST), at.time + epoch
    frame, patch = frame_at(single(at.x), single(at.y), single(at.z)), patch_around(track, start, end)
    speeds = single(0.0)  # of the nearest ship in each lane
    for slot in slots_between(traffic, epoch + start, epoch + end):
        sweep = first_near(traffic, slot, patch, _farthest_in(traffic, slot, times, closest))
        while sweep.found >= 0:
            piece = traffic.pieces[sweep.found]
            distance = _distances(traffic, piece, times, at, frame)
            speeds, closest = where(distance < closest, piece.top_speed, speeds), minimum(closest, distance)
            sweep = next_near(traffic, sweep, patch, _farthest_in(traffic, slot, times, closest))
    return closest, greatest(speeds)


@routine
def span_to_closest(
    traffic: Traffic, epoch: float, ship: Record, track: Record, start: float, end: float, within: float
) -> float:
    """How long a block may be, so that a sample falls on the closest approach; or inf."""
    _, time, found = closest_approach(traffic, epoch, ship, track, start, end, within)
    return time - start if found >= 0 and start + _NEAR_ENOUGH < time < end - _NEAR_ENOUGH else math.inf
