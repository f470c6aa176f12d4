"""The random part of a climate: fields that are each a sum of swings, from an hour to two weeks long."""

from typing import NamedTuple

from ...earth import MEAN_RADIUS
from ...geodesy import Places
from ...jit import Record, inline
from ...lanes import Lanes
from ..noise import Cells, Fields, in_cells, on_a_line
from .tables import DRIFT, FRESH_BREEZE, SWINGS

# Patches also slip sideways through the lattice, so that no place keeps one seat in its cell.
_SLIP_ACROSS, _SLIP_UP = 0.173, 0.119

_FRONT_PACE = 1 / 7e-4  # seconds for a front to cross a patch: 14 m/s if that is 20 km
_EARLIER = 0.25  # of a swing: how long ago "before" is

_HPA_AN_HOUR = 3600 / 100  # in a pascal a second

_NEXT_KEY, _SECOND_SET = 6364136223846793005, 0x5BD1E995


class Swing(NamedTuple):
    """Independent fields with the world's variability as their standard deviation."""

    east: Lanes
    north: Lanes
    lift: Lanes  # of rain in a patch, and of pressure in a front
    cloud: Lanes
    warmth: Lanes
    dryness: Lanes
    haze: Lanes
    fog: Lanes


class Swings(NamedTuple):
    """Each in the unit of its `variation`."""

    east: Lanes
    north: Lanes
    broad_east: Lanes  # without the patches
    broad_north: Lanes
    pressure: Lanes
    cloud: Lanes
    rain: Lanes
    rain_growth: Lanes  # in the last hour
    warmth: Lanes
    sea: Lanes
    dryness: Lanes
    haze: Lanes
    fog: Lanes
    thickness: Lanes  # of fog and showers, in patches


@inline
def _scaled(sky: Record, found: tuple[Fields, Lanes]) -> Fields:
    fields, gain = found[0], found[1] * sky.variability
    return fields[0] * gain, fields[1] * gain, fields[2] * gain, fields[3] * gain


@inline
def _key(sky: Record, swing: int) -> int:
    key = (sky.key + swing) * _NEXT_KEY
    return (key ^ (key >> 29)) * _NEXT_KEY


@inline
def _patches(sky: Record, swing: int, at: Places, earlier: float, stream: int) -> Fields:
    """`at` is in Unix time, and in metres along the drift, across it, and up."""
    time = at.time * (1 / SWINGS[swing]) - earlier
    per_size = SWINGS[0] / SWINGS[swing] / sky.climate.patch_size
    x, y = at.x * per_size - DRIFT * time, at.y * per_size + _SLIP_ACROSS * time
    cells = Cells(time, x, y, at.z * per_size + _SLIP_UP * time)
    return _scaled(sky, in_cells(_key(sky, swing), stream, cells, 1.0))


@inline
def _fronts(sky: Record, swing: int, passed: Lanes, earlier: float, stream: int) -> Fields:
    """`passed` is when the front that is at a place came through the middle of the region."""
    return _scaled(sky, on_a_line(_key(sky, swing), stream, passed * (1 / SWINGS[swing]) - earlier))


@inline
def _sum(sizes: Record, a: Lanes, b: Lanes, c: Lanes, d: Lanes, e: Lanes) -> Lanes:
    return sizes[0] * a + sizes[1] * b + sizes[2] * c + sizes[3] * d + sizes[4] * e


@inline
def swings_at(sky: Record, at: Places) -> Swings:
    climate, axes, time = sky.climate, sky.climate.axes, at.time + sky.start
    along = (at.x * axes[0, 0] + at.y * axes[0, 1] + at.z * axes[0, 2]) * MEAN_RADIUS
    across = (at.x * axes[1, 0] + at.y * axes[1, 1] + at.z * axes[1, 2]) * MEAN_RADIUS
    up = (at.x * axes[2, 0] + at.y * axes[2, 1] + at.z * axes[2, 2] - 1.0) * MEAN_RADIUS
    place = Places(time, along, across, up)
    # The fronts come from three directions, so that the weather changes along every line.
    slowness = _FRONT_PACE / climate.patch_size
    head_on = time - along * slowness
    from_right = time - (0.8 * along + 0.6 * across) * slowness
    from_left = time - (0.6 * along - 0.8 * across) * slowness
    a = Swing(*_patches(sky, 0, place, 0.0, 0), *_patches(sky, 0, place, 0.0, _SECOND_SET))
    b = Swing(*_patches(sky, 1, place, 0.0, 0), *_patches(sky, 1, place, 0.0, _SECOND_SET))
    c = Swing(*_fronts(sky, 2, head_on, 0.0, 0), *_fronts(sky, 2, head_on, 0.0, _SECOND_SET))
    d = Swing(*_fronts(sky, 3, from_right, 0.0, 0), *_fronts(sky, 3, from_right, 0.0, _SECOND_SET))
    e = Swing(*_fronts(sky, 4, from_left, 0.0, 0), *_fronts(sky, 4, from_left, 0.0, _SECOND_SET))
    _, _, b_lift, b_cloud = _patches(sky, 1, place, _EARLIER, 0)
    c_east, c_north, c_lift, c_cloud = _fronts(sky, 2, head_on, _EARLIER, 0)
    d_lift = _fronts(sky, 3, from_right, _EARLIER, 0)[2]

    wind, weight, cover = climate.wind.variation, climate.pressure.variation, climate.cloud.variation
    showers, sea = climate.rain.variation, climate.sea_temperature.variation
    # A falling glass backs the wind and brings cloud.
    falling = (c_lift - c.lift) * (weight[0] * (_HPA_AN_HOUR / _EARLIER / SWINGS[2]))
    falling += (d_lift - d.lift) * (weight[1] * (_HPA_AN_HOUR / _EARLIER / SWINGS[3]))
    east = wind[2] * c.east + wind[3] * d.east + wind[4] * e.east + climate.wind.falling[0] * falling
    north = wind[2] * c.north + wind[3] * d.north + wind[4] * e.north + climate.wind.falling[1] * falling
    clouding = cover[1] * (b.cloud - b_cloud) + cover[2] * (c.cloud - c_cloud) * (SWINGS[1] / SWINGS[2])
    # A new wind takes some hours to bring its own air.
    turning = climate.haze.turning
    stale = wind[2] * (turning[0] * (c.east - c_east) + turning[1] * (c.north - c_north))
    return Swings(
        east + wind[0] * a.east + wind[1] * b.east,
        north + wind[0] * a.north + wind[1] * b.north,
        east,
        north,
        weight[0] * c.lift + weight[1] * d.lift + weight[2] * e.lift,
        _sum(cover, a.cloud, b.cloud, c.cloud, d.cloud, e.cloud) + climate.cloud.falling * falling,
        showers[0] * a.lift + showers[1] * b.lift + climate.rain.falling * falling,
        showers[1] * (b.lift - b_lift) + climate.rain.cloud * clouding,
        _sum(climate.air_temperature.variation, a.warmth, b.warmth, c.warmth, d.warmth, e.warmth),
        sea[0] * c.warmth + sea[1] * d.warmth + sea[2] * e.warmth,
        _sum(climate.dryness.variation, a.dryness, b.dryness, c.dryness, d.dryness, e.dryness),
        _sum(climate.haze.variation, a.haze, b.haze, c.haze, d.haze, e.haze) + stale * (1 / FRESH_BREEZE),
        _sum(climate.fog.variation, a.fog, b.fog, c.fog, d.fog, e.fog),
        a.haze,
    )
