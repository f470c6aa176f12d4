"""The random part of a climate: independent fields, each a sum of swings from an hour to two weeks."""

from typing import NamedTuple

from ...earth import MEAN_RADIUS
from ...geodesy import Places
from ...jit import Record, inline, routine
from ...lanes import Lanes, single
from ..noise import Cells, Fields, in_cells, on_a_line
from .tables import DRIFT, PATCHY, SWINGS

# Patches also slip sideways through the lattice, so that no place keeps one seat in its cell.
_SLIP_ACROSS, _SLIP_UP = 0.173, 0.119

# Fronts travel at this many m/s: with the drift, and by these shares of a metre to its left and right.
_FRONT_SPEED = 14.0
_FRONT_HEADINGS = ((1.0, 0.0), (0.8, 0.6), (0.6, -0.8))

_NEXT_KEY, _SECOND_SET = 6364136223846793005, 0x5BD1E995


class Swings(NamedTuple):
    """Each in the unit of its `variation`."""

    east: Lanes
    north: Lanes
    pressure: Lanes
    cloud: Lanes
    rain: Lanes
    warmth: Lanes
    sea: Lanes
    dryness: Lanes
    haze: Lanes
    fog: Lanes
    thickness: Lanes  # of fog, with a standard deviation of the variability


@inline
def _added(sums: Swings, climate: Record, swing: int, a: Fields, b: Fields, gain: Lanes) -> Swings:
    """What all swings have in common."""
    wind = gain * climate.wind.variation[swing]
    return Swings(
        sums.east + wind * a[0],
        sums.north + wind * a[1],
        sums.pressure,
        sums.cloud + gain * climate.cloud.variation[swing] * a[3],
        sums.rain,
        sums.warmth + gain * climate.air_temperature.variation[swing] * b[0],
        sums.sea,
        sums.dryness + gain * climate.dryness.variation[swing] * b[1],
        sums.haze + gain * climate.haze.variation[swing] * b[2],
        sums.fog + gain * climate.fog.variation[swing] * b[3],
        sums.thickness,
    )


@routine
def swings_at(sky: Record, at: Places) -> Swings:
    climate, axes, zero = sky.climate, sky.climate.axes, single(0.0)
    along = (at.x * axes[0, 0] + at.y * axes[0, 1] + at.z * axes[0, 2]) * MEAN_RADIUS
    across = (at.x * axes[1, 0] + at.y * axes[1, 1] + at.z * axes[1, 2]) * MEAN_RADIUS
    up = (at.x * axes[2, 0] + at.y * axes[2, 1] + at.z * axes[2, 2] - 1.0) * MEAN_RADIUS
    sums, key = Swings(zero, zero, zero, zero, zero, zero, zero, zero, zero, zero, zero), sky.key
    rain = thickness = pressure = sea = zero
    for swing in range(PATCHY):
        key = key * _NEXT_KEY + 1
        time, per_size = (at.time + sky.start) * (1 / SWINGS[swing]), SWINGS[0] / SWINGS[swing]
        per_size /= climate.patch_size
        x, y = along * per_size - DRIFT * time, across * per_size + _SLIP_ACROSS * time
        cell = Cells(time, x, y, up * per_size + _SLIP_UP * time)
        a, gain = in_cells(key, 0, cell, 1.0)
        b, gain = in_cells(key, _SECOND_SET, cell, 1.0)[0], gain * sky.variability
        sums = _added(sums, climate, swing, a, b, gain)
        rain += gain * climate.rain.variation[swing] * a[2]
        thickness = gain * b[2] if swing == 0 else thickness
    for front in range(len(SWINGS) - PATCHY):
        key, (ahead, aside) = key * _NEXT_KEY + 1, _FRONT_HEADINGS[front]
        passed = at.time + sky.start - (along * ahead + across * aside) * (1 / _FRONT_SPEED)
        passed *= 1 / SWINGS[PATCHY + front]
        a, gain = on_a_line(key, 0, passed)
        b, gain = on_a_line(key, _SECOND_SET, passed)[0], gain * sky.variability
        sums = _added(sums, climate, PATCHY + front, a, b, gain)
        pressure += gain * climate.pressure.variation[front] * a[2]
        sea += gain * climate.sea_temperature.variation[front] * b[0]  # it follows the air
    east, north, _, cloud, _, warmth, _, dryness, haze, fog, _ = sums
    return Swings(east, north, pressure, cloud, rain, warmth, sea, dryness, haze, fog, thickness)
