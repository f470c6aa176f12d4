"""Where a storm or a fog bank is, how strong, and which ones are alive."""

import math
from typing import NamedTuple

from ..earth import ECCENTRICITY_SQUARED
from ..geodesy import Places, arc_per_chord, parallel_radius
from ..jit import Record, Table, inline
from ..lane_math import clip, exp, sin_cos
from ..lanes import WIDTH, Lanes, double, greatest, least, maximum, single, sqrt, store, unsigned, where

# Beyond this many decay lengths a system's effect is under 0.001%, and is taken as none.
REACH = 12.0


@inline
def first_alive(sky: Record, systems: Table, earliest: float) -> int:
    """The first row, after the steady ones, that may last until a time."""
    low, high = int(sky.steady_systems), int(sky.system_count)
    while low < high:
        middle = (low + high) >> 1
        if systems[unsigned(middle)].ends_by < earliest:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def next_alive(sky: Record, systems: Table, row: int, first: int, earliest: float, latest: float) -> int:
    """The first system after `row` that is alive at some time in a window, or −1. Start with `row` −1."""
    while True:
        row += 1
        if row == sky.steady_systems:
            row = first
        if row >= sky.system_count or (row >= first and systems[unsigned(row)].starts_from > latest):
            return -1
        if systems[unsigned(row)].onset <= latest and systems[unsigned(row)].end >= earliest:
            return row


@inline
def strength(system: Record, time: Lanes) -> Lanes:
    """A parabola from 0 at onset through 1 at mid-life and back; 1 from onset if the system is steady."""
    if system.life_rate == 0.0:
        return where(time >= system.onset, 1.0, 0.0)
    age = single((time - system.onset) * system.life_rate)
    return maximum(4.0 * age * (1.0 - age), 0.0)


@inline
def travel(system: Record, time: Lanes, x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A vector, plus how far the normal of the system's centre has moved along its great circle."""
    laps = (time - system.centred_at) * system.turn_rate
    if system.stays_near:
        angle = single(laps) * math.tau
        squared = angle * angle
        ahead, sunk = angle * (1.0 - squared * (1 / 6)), squared * (1 / 2 - squared * (1 / 24))
    else:
        sine, cosine = sin_cos(0.5 * laps)
        ahead, sunk = 2.0 * sine * cosine, 2.0 * sine * sine
    return (
        x + ahead * system.direction[0] - sunk * system.centre[0],
        y + ahead * system.direction[1] - sunk * system.centre[1],
        z + ahead * system.direction[2] - sunk * system.centre[2],
    )


class Spots(NamedTuple):
    """Places, made ready to measure to many centres. Two float32 parts hold a normal to a millimetre."""

    time: Lanes
    x: Lanes
    y: Lanes
    z: Lanes
    x_rest: Lanes
    y_rest: Lanes
    z_rest: Lanes
    radius: Lanes  # of the Earth's curvature along the parallel
    squash: Lanes  # the weight of a squared difference in z, as the meridian curves more tightly


@inline
def spots_at(at: Places) -> Spots:
    x, y, z = single(at.x), single(at.y), single(at.z)
    rests = single(at.x - double(x)), single(at.y - double(y)), single(at.z - double(z))
    bulge = ECCENTRICITY_SQUARED * z * z
    flatter = ECCENTRICITY_SQUARED * (1.0 + bulge)
    squash = 1.0 - flatter * (2.0 - flatter * (1.0 - z * z))
    return Spots(at.time, x, y, z, *rests, parallel_radius(bulge), squash)


@inline
def to_centre(system: Record, at: Spots) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """From the normal of each place to that of the system's centre, and the distance in metres."""
    dx = (system.centre[0] - at.x) + (system.centre_rest[0] - at.x_rest)
    dy = (system.centre[1] - at.y) + (system.centre_rest[1] - at.y_rest)
    dz = (system.centre[2] - at.z) + (system.centre_rest[2] - at.z_rest)
    if system.turn_rate != 0.0:
        dx, dy, dz = travel(system, at.time, dx, dy, dz)
    chord2 = dx * dx + dy * dy + dz * (dz * at.squash)
    return dx, dy, dz, sqrt(chord2) * (at.radius * arc_per_chord(chord2))


@inline
def decay_lengths(system: Record, distance: Lanes) -> Lanes:
    """How far outside the core a place is."""
    return clip((distance - system.core_radius) * system.decay_rate, 0.0, REACH)


@inline
def attenuation(lengths: Lanes) -> Lanes:
    """g(r): 1 in the core, and falling exponentially to 5% at the influence radius."""
    return where(lengths < REACH, exp(-lengths), 0.0)


@inline
def locate(sky: Record, systems: Table, row: int, at: Spots, rows: Table, found: Table) -> tuple[int, int]:
    """Find up to 16 live systems after a row. Returns how many, and the last one's row.

    Each gets its number in `rows`, and in `found` the four results of `to_centre`.
    """
    earliest, latest = least(at.time), greatest(at.time)
    first, located = first_alive(sky, systems, earliest), 0
    while located < WIDTH:
        row = next_alive(sky, systems, row, first, earliest, latest)
        if row < 0:
            break
        rows[unsigned(located)] = row
        for part, value in enumerate(to_centre(systems[unsigned(row)], at)):
            store(found[unsigned(4 * located + part)], value)
        located += 1
    return located, row
