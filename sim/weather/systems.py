"""Where a storm or a fog bank is, how strong, and which ones are alive."""

from ..geodesy import Frame, Places, separation
from ..jit import Record, Table, inline
from ..lane_math import cos_turns, exp, sin_turns
from ..lanes import Lanes, maximum, single, where

# Beyond this many decay lengths a system's effect is below float32's precision, and is taken as none.
_REACH = 17.0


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
    half_angle = (time - system.centred_at) * (0.5 * system.turn_rate)
    sine = sin_turns(half_angle)
    ahead, sunk = 2.0 * sine * cos_turns(half_angle), 2.0 * sine * sine
    return (
        ahead * system.direction[0] - sunk * system.centre[0],
        ahead * system.direction[1] - sunk * system.centre[1],
        ahead * system.direction[2] - sunk * system.centre[2],
    )


@inline
def to_centre(system: Record, at: Places, frame: Frame) -> tuple[Lanes, Lanes, Lanes]:
    """East, north and distance in metres from each place to the system's centre."""
    dx, dy, dz = (
        single(system.centre[0] - at.x),
        single(system.centre[1] - at.y),
        single(system.centre[2] - at.z),
    )
    if system.turn_rate != 0.0:
        moved_x, moved_y, moved_z = travel(system, at.time)
        dx, dy, dz = dx + moved_x, dy + moved_y, dz + moved_z
    return separation(frame, dx, dy, dz)


@inline
def attenuation(system: Record, distance: Lanes) -> Lanes:
    """g(r): 1 in the core, and falling exponentially to 5% at the influence radius."""
    lengths = maximum(distance - system.core_radius, 0.0) * system.decay_rate
    return where(lengths < _REACH, exp(-lengths), 0.0)
