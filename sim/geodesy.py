"""Local geometry on the WGS84 ellipsoid, for kernels. Positions are normals, as `earth` describes."""

import math
from typing import NamedTuple

from .earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS
from .jit import Table, inline
from .lanes import WIDTH, Lanes, gather, lane_numbers, maximum, minimum, sqrt


class Places(NamedTuple):
    """Sixteen points in space and time, in float64."""

    time: Lanes
    x: Lanes
    y: Lanes
    z: Lanes


class Frame(NamedTuple):
    """A position with its east and north axes, and the Earth's radius of curvature along each."""

    x: Lanes
    y: Lanes
    z: Lanes
    east_x: Lanes
    east_y: Lanes
    north_x: Lanes
    north_y: Lanes
    north_z: Lanes
    east_radius: Lanes
    north_radius: Lanes
    east_curvature: Lanes
    north_curvature: Lanes


@inline
def places_from(points: Table, first: int) -> Places:
    """Sixteen columns of a table with the rows time, x, y and z. Past its end, the last one repeats."""
    index = minimum(lane_numbers(), min(points.shape[1] - 1 - first, WIDTH))
    time, x = gather(points[0, first:], index), gather(points[1, first:], index)
    return Places(time, x, gather(points[2, first:], index), gather(points[3, first:], index))


@inline
def parallel_radius(bulge: Lanes) -> Lanes:
    """The radius of curvature toward east, from e² sin² φ. The series' next term is below 1e-8."""
    return EQUATORIAL_RADIUS * (1.0 + bulge * (1 / 2 + bulge * (3 / 8 + bulge * (5 / 16))))


@inline
def arc_per_chord(chord2: Lanes) -> Lanes:
    """From the squared chord of a unit sphere."""
    return 1.0 + chord2 * (1 / 24 + chord2 * (3 / 640))


@inline
def frame_at(x: Lanes, y: Lanes, z: Lanes) -> Frame:
    """The frame at one normal, or at one in each lane."""
    cos_lat = maximum(sqrt(x * x + y * y), 1e-18)
    secant = 1.0 / cos_lat
    east_x, east_y = -y * secant, x * secant
    bulge = ECCENTRICITY_SQUARED * z * z
    east_radius = parallel_radius(bulge)
    # The series of (1 − e² sin² φ) to the power −3/2.
    north_scale = 1.0 + bulge * (3 / 2 + bulge * (15 / 8 + bulge * (35 / 16)))
    north_radius = EQUATORIAL_RADIUS * (1 - ECCENTRICITY_SQUARED) * north_scale
    axes = east_x, east_y, -z * east_y, z * east_x, cos_lat
    return Frame(x, y, z, *axes, east_radius, north_radius, 1.0 / east_radius, 1.0 / north_radius)


@inline
def kept_frame(f: Table) -> Frame:
    """A frame that `keep_frame` stored, which is quicker than working it out again."""
    return Frame(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11])


@inline
def keep_frame(f: Table, frame: Frame) -> None:
    f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11] = frame


@inline
def components(frame: Frame, x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes]:
    """The east and north parts of an Earth-centred vector."""
    return x * frame.east_x + y * frame.east_y, x * frame.north_x + y * frame.north_y + z * frame.north_z


@inline
def earth_centred(frame: Frame, east: Lanes, north: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The inverse of `components`."""
    x, y = east * frame.east_x + north * frame.north_x, east * frame.east_y + north * frame.north_y
    return x, y, north * frame.north_z


@inline
def displace_near(frame: Frame, east: Lanes, north: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The normal of a point up to 250 km away in the frame's plane, where great circles are straight."""
    east, north = east * frame.east_curvature, north * frame.north_curvature
    dx, dy, dz = earth_centred(frame, east, north)
    excess = east * east + north * north
    scale = (1.0 - 0.5 * excess) + (excess * excess) * (3 / 8 - 5 / 16 * excess)
    return (frame.x + dx) * scale, (frame.y + dy) * scale, (frame.z + dz) * scale


@inline
def displace(frame: Frame, place: complex) -> tuple[float, float, float]:
    """The same for one point at any distance."""
    x, y, z = displace_near(frame, place.real, place.imag)
    if abs(place.real) + abs(place.imag) < 250e3:
        return x, y, z
    scale = math.copysign(1.0, x * frame.x + y * frame.y + z * frame.z) / sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@inline
def offset_to(frame: Frame, x: float, y: float, z: float) -> complex:
    """The inverse of `displace`. Beyond 80° of arc the direction is right and the distance merely large."""
    east, north = components(frame, x, y, z)
    nearness = x * frame.x + y * frame.y + z * frame.z
    scale = 1.0 / nearness if nearness > 0.17 else 6.0 / maximum(sqrt(east * east + north * north), 1e-30)
    return complex(east * frame.east_radius * scale, north * frame.north_radius * scale)


@inline
def separation(frame: Frame, dx: Lanes, dy: Lanes, dz: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """East, north and surface distance in metres from the frame's normal to that normal plus (dx, dy, dz)."""
    east, north = components(frame, dx, dy, dz)
    east, north = east * frame.east_radius, north * frame.north_radius
    chord2 = dx * dx + dy * dy + dz * dz
    drop = 0.5 * chord2 * frame.east_radius
    return east, north, sqrt(east * east + north * north + drop * drop) * arc_per_chord(chord2)


@inline
def length(vector: complex) -> float:
    return sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inline
def scaled(vector: complex, factor: float) -> complex:
    return complex(vector.real * factor, vector.imag * factor)


@inline
def unit(vector: complex) -> complex:
    """The vector's direction; north if it has none."""
    size = length(vector)
    return scaled(vector, 1.0 / size) if size > 0.0 else 1j


@inline
def seen_from(direction: complex, vector: complex) -> complex:
    """A vector as ahead + i to port, for someone facing along a unit vector."""
    return vector * complex(direction.real, -direction.imag)
