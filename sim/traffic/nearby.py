"""Finding the pieces of recorded tracks that are near a place, and a ship's leg at a time."""

import math
from typing import NamedTuple

from ..earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS
from ..geodesy import Frame, displace, offset_to
from ..jit import Record, inline, routine
from ..lane_math import mix
from ..vessels.track import frame_of, knot_at, place_at, top_speed
from .tables import SLOT_SECONDS, TIME, Traffic, X, Y, Z

# No place is farther on the unit sphere, for each metre, than this.
_CHORD_PER_METRE = 1.001 / (EQUATORIAL_RADIUS * (1 - ECCENTRICITY_SQUARED))


class Patch(NamedTuple):
    """All within so many metres of a normal."""

    x: float
    y: float
    z: float
    radius: float


class Sweep(NamedTuple):
    """A search of one slot, outward along the axis."""

    slot: int
    below: int  # the next piece to try on each side
    above: int
    found: int  # or −1, at the end


@inline
def patch_around(track: Record, start: float, end: float) -> Patch:
    x, y, z = displace(frame_of(track), place_at(track, knot_at(track, 0.5 * (start + end))))
    return Patch(x, y, z, 0.501 * top_speed(track) * (end - start) + 1.0)


@inline
def slots_between(traffic: Traffic, start: float, end: float) -> range:
    first = math.floor(start / SLOT_SECONDS) - traffic.first_slot
    last = math.floor(end / SLOT_SECONDS) - traffic.first_slot
    return range(max(first, 0), min(last + 1, len(traffic.slots)))


@inline
def _along(traffic: Traffic, patch: Patch) -> float:
    return patch.x * traffic.axis[0] + patch.y * traffic.axis[1] + patch.z * traffic.axis[2]


@routine
def first_near(traffic: Traffic, slot: int, patch: Patch, reach: float) -> Sweep:
    """Begin a search for the pieces that may come within so many metres of a patch."""
    low, high = traffic.slots[slot].pieces[0] + 0, traffic.slots[slot].pieces[1] + 0
    along = _along(traffic, patch)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if traffic.pieces[middle].along < along else (low, middle)
    return next_near(traffic, Sweep(slot, low - 1, low, -1), patch, reach)


@routine
def next_near(traffic: Traffic, sweep: Sweep, patch: Patch, reach: float) -> Sweep:
    """The reach may shrink as the search goes on."""
    slot, pieces, below, above = traffic.slots[sweep.slot], traffic.pieces, sweep.below, sweep.above
    along, chord = _along(traffic, patch), (reach + patch.radius) * _CHORD_PER_METRE
    while True:
        behind = along - pieces[below].along if below >= slot.pieces[0] else math.inf
        ahead = pieces[above].along - along if above < slot.pieces[1] else math.inf
        if min(behind, ahead) >= chord + slot.radius:
            return Sweep(sweep.slot, below, above, -1)
        found, below, above = (below, below - 1, above) if behind < ahead else (above, below, above + 1)
        centre = pieces[found].centre
        apart2 = (centre[0] - patch.x) ** 2 + (centre[1] - patch.y) ** 2 + (centre[2] - patch.z) ** 2
        if apart2 <= (chord + pieces[found].radius) ** 2:
            return Sweep(sweep.slot, below, above, found)


@inline
def leg_at(traffic: Traffic, piece: Record, time: float) -> int:
    """At the time of a fix, the leg that ends there."""
    leg = piece.first + 0
    while leg < piece.last and traffic.fixes[TIME, leg + 1] < time:
        leg += 1
    return leg


@inline
def share_of_leg(traffic: Traffic, leg: int, time: float) -> float:
    began = traffic.fixes[TIME, leg]
    return (time - began) / (traffic.fixes[TIME, leg + 1] - began)


@inline
def normal_on_leg(traffic: Traffic, leg: int, share: float) -> tuple[float, float, float]:
    """It is on the chord, and so a little short of unit length."""
    fixes = traffic.fixes
    x, y = mix(fixes[X, leg], fixes[X, leg + 1], share), mix(fixes[Y, leg], fixes[Y, leg + 1], share)
    return x, y, mix(fixes[Z, leg], fixes[Z, leg + 1], share)


@inline
def offset_on_leg(traffic: Traffic, leg: int, time: float, frame: Frame) -> complex:
    return offset_to(frame, *normal_on_leg(traffic, leg, share_of_leg(traffic, leg, time)))
