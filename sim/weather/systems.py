"""Where a storm or a fog bank is, how strong, and which ones are alive."""

import math
from typing import NamedTuple

from ..geodesy import Frame, Places, separation
from ..jit import Record, Table, inline
from ..lane_math import clip, exp, sin_cos
from ..lanes import WIDTH, Lanes, greatest, least, maximum, single, store, where

# Beyond this many decay lengths a system's effect is under 0.001%, and is taken as none.
REACH = 12.0


@inline
def first_alive(sky: Record, systems: Table, earliest: float) -> int:
    """The first row, after the steady ones, that may last until a time."""
    low, high = int(sky.steady_systems), int(sky.system_count)
    while low < high:
        middle = (low + high) >> 1
        if systems[middle].ends_by < earliest:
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
        if row >= sky.system_count or (row >= first and systems[row].starts_from > latest):
            return -1
        if systems[row].onset <= latest and systems[row].end >= earliest:
            return row


@inline
def strength(system: Record, time: Lanes) -> Lanes:
    """A parabola from 0 at onset through 1 at mid-life and back; 1 from onset if the system is steady."""
    if system.life_rate == 0.0:
        return where(time >= system.onset, 1.0, 0.0)
    age = single((time - system.onset) * system.life_rate)
    return maximum(4.0 * age * (1.0 - age), 0.0)


@inline
def travel(system: Record, time: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """How far the normal of the system's centre has moved along its great circle."""
    laps = (time - system.centred_at) * system.turn_rate
    if system.stays_near:
        angle = single(laps) * math.tau
        squared = angle * angle
        ahead, sunk = angle * (1.0 - squared * (1 / 6)), squared * (1 / 2 - squared * (1 / 24))
    else:
        sine, cosine = sin_cos(0.5 * laps)
        ahead, sunk = 2.0 * sine * cosine, 2.0 * sine * sine
    return (
        ahead * system.direction[0] - sunk * system.centre[0],
        ahead * system.direction[1] - sunk * system.centre[1],
        ahead * system.direction[2] - sunk * system.centre[2],
    )


@inline
def to_centre(system: Record, at: Places, frame: Frame) -> tuple[Lanes, Lanes, Lanes]:
    """East, north and distance in metres from each place to the system's centre."""
    dx = single(system.centre[0] - at.x)
    dy = single(system.centre[1] - at.y)
    dz = single(system.centre[2] - at.z)
    if system.turn_rate != 0.0:
        moved_x, moved_y, moved_z = travel(system, at.time)
        dx, dy, dz = dx + moved_x, dy + moved_y, dz + moved_z
    return separation(frame, dx, dy, dz)


@inline
def decay_lengths(system: Record, distance: Lanes) -> Lanes:
    """How far outside the core a place is."""
    return clip((distance - system.core_radius) * system.decay_rate, 0.0, REACH)


@inline
def attenuation(lengths: Lanes) -> Lanes:
    """g(r): 1 in the core, and falling exponentially to 5% at the influence radius."""
    return where(lengths < REACH, exp(-lengths), 0.0)


class Found(NamedTuple):
    """Up to 16 systems as seen from 16 places: their rows, their centres, and `decay_lengths`."""

    rows: Table
    east: Table
    north: Table
    lengths: Table


@inline
def locate(sky: Record, systems: Table, row: int, at: Places, frame: Frame, found: Found) -> tuple[int, int]:
    """Fill `found` with the systems after a row that are alive. Returns how many, and the last one's row."""
    earliest, latest = least(at.time), greatest(at.time)
    first, located = first_alive(sky, systems, earliest), 0
    while located < WIDTH:
        row = next_alive(sky, systems, row, first, earliest, latest)
        if row < 0:
            break
        east, north, distance = to_centre(systems[row], at, frame)
        found.rows[located] = row
        store(found.east[located], east)
        store(found.north[located], north)
        store(found.lengths[located], decay_lengths(systems[row], distance))
        located += 1
    return located, row
