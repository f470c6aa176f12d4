"""Random variation: hashed values on a lattice in space and time, interpolated between.

Points more than two cells apart share no lattice value, so the future is only partly predictable.
"""

from typing import NamedTuple

from ..earth import MEAN_RADIUS
from ..geodesy import Places
from ..jit import inline, routine
from ..lane_math import gaussian, random_bits, scramble, smoothstep
from ..lanes import Lanes, floor, integer, lane_numbers, maximum, minimum, single, sqrt, where

# Cell size in metres, and duration in seconds.
_FINE, _BROAD = (30e3, 1.5 * 3600), (500e3, 20 * 3600.0)

# Odd multipliers that spread a cell's four coordinates over 32 bits.
_X, _Y, _Z, _T = 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F

_UNIT_VARIANCE = 3**0.5 / 2**31

# Successive runs of a forecast share this much of an error, and the rest is each run's own.
_SHARED, _OWN = 0.8, 0.6

Fields = tuple[Lanes, Lanes, Lanes, Lanes]


class Cells(NamedTuple):
    """Sixteen places in a lattice."""

    time: Lanes
    x: Lanes
    y: Lanes
    z: Lanes


@inline
def _cell(coordinate: Lanes, salt: int) -> tuple[Lanes, Lanes]:
    """The lattice line below a coordinate, and how far it is toward the next."""
    coordinate += (salt & 255) * (1 / 256)
    below = floor(coordinate)
    return integer(below), smoothstep(single(coordinate - below))


@inline
def _sorted(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Largest first."""
    a, b, c, d = maximum(a, b), minimum(a, b), maximum(c, d), minimum(c, d)
    a, b, c, d = maximum(a, c), maximum(b, d), minimum(a, c), minimum(b, d)
    return a, maximum(b, c), minimum(b, c), d


@inline
def _add_corner(sums: Fields, corner: Lanes, weight: Lanes) -> Fields:
    """Each field leads with a different byte of the corner's hash."""
    bits = scramble(corner)
    a, b = sums[0] + weight * single(bits), sums[1] + weight * single(bits << 8)
    return a, b, sums[2] + weight * single(bits << 16), sums[3] + weight * single(bits << 24)


@inline
def in_cells(key: int, stream: int, at: Cells, share: float) -> tuple[Fields, Lanes]:
    """Four fields in a lattice, and the factor that gives them their share of the variance.

    Streams of one key have the same cells and factor, which the compiler works out once.
    """
    x, along_x = _cell(at.x, key)
    y, along_y = _cell(at.y, key >> 8)
    z, along_z = _cell(at.z, key >> 16)
    t, along_t = _cell(at.time, key >> 24)
    first = x * _X + y * _Y + z * _Z + t * _T + (key >> 32) + stream

    # Of the cell's 16 corners, five enclose the point: those on the path that takes its longest steps first.
    s1, s2, s3, s4 = _sorted(along_x, along_y, along_z, along_t)
    w0, w1, w2, w3 = 1.0 - s1, s1 - s2, s2 - s3, s3 - s4
    zero = single(0.0)
    sums = _add_corner(_add_corner((zero, zero, zero, zero), first, w0), first + (_X + _Y + _Z + _T), s4)
    for least, weight in ((s1, w1), (s2, w2), (s3, w3)):
        steps = where(along_x >= least, integer(_X), 0) + where(along_y >= least, integer(_Y), 0)
        steps += where(along_z >= least, integer(_Z), 0) + where(along_t >= least, integer(_T), 0)
        sums = _add_corner(sums, first + steps, weight)
    return sums, _UNIT_VARIANCE * sqrt(share / (w0 * w0 + w1 * w1 + w2 * w2 + w3 * w3 + s4 * s4))


@inline
def on_a_line(key: int, stream: int, cells: Lanes) -> tuple[Fields, Lanes]:
    """The same along one axis, with all of the variance."""
    cell, along = _cell(cells, key)
    first, zero = cell * _T + (key >> 32) + stream, single(0.0)
    sums = _add_corner(_add_corner((zero, zero, zero, zero), first, 1.0 - along), first + _T, along)
    return sums, _UNIT_VARIANCE / sqrt(1.0 - 2.0 * along * (1.0 - along))


@inline
def _one_scale(
    key: int, time: Lanes, at: Places, scale: tuple[float, float], share: float
) -> tuple[Fields, Lanes]:
    size, duration = scale
    x, y = single(at.x) * (MEAN_RADIUS / size), single(at.y) * (MEAN_RADIUS / size)
    return in_cells(key, 0, Cells(time * (1 / duration), x, y, single(at.z) * (MEAN_RADIUS / size)), share)


@inline
def variation(key: int, start: float, at: Places, fine_share: float) -> Fields:
    """Four independent fields with zero mean and unit variance, of which a share is at the fine scale."""
    fine, fine_gain = _one_scale(key, at.time + start, at, _FINE, fine_share)
    broad, broad_gain = _one_scale(
        key * 6364136223846793005 + 1442695040888963407, at.time + start, at, _BROAD, 1.0 - fine_share
    )
    return (
        fine[0] * fine_gain + broad[0] * broad_gain,
        fine[1] * fine_gain + broad[1] * broad_gain,
        fine[2] * fine_gain + broad[2] * broad_gain,
        fine[3] * fine_gain + broad[3] * broad_gain,
    )


@routine
def forecast_errors(key: int, run: int, member: int) -> Lanes:
    """Sixteen standard errors. Members scatter around the run as much as the run does around the truth."""
    errors = _SHARED * gaussian(random_bits(key, 0, lane_numbers()))
    errors += _OWN * gaussian(random_bits(key, run, lane_numbers() + 16))
    return errors + gaussian(random_bits(key, run, lane_numbers() + 32 * member)) if member else errors
