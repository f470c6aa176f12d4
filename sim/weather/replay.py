"""Interpolating replayed grids, linearly in time, latitude and longitude."""

from ..geodesy import Places
from ..jit import Record, Table, inline, routine
from ..lane_math import atan2_degrees, clip, hypot
from ..lanes import Lanes, double, gather, greatest, integer, least, rint, single, where
from .tables import Replay

# Positions are rounded to float32 on the way, and must not fall off the edge because of it.
_SLACK_DEGREES = 1e-4
_SLACK_SECONDS = 1e-3

Vector = tuple[Lanes, Lanes]


@routine
def _locate(axis: Table, value: Lanes, slack: float) -> tuple[Lanes, Lanes, Lanes]:
    """The interval of an ascending axis that holds each value, how far along it, and whether none does."""
    last = len(axis) - 1
    outside = (value < axis[0] - slack) | (value > axis[last] + slack)
    value = clip(value, axis[0], axis[last])
    smallest, largest = least(value), greatest(value)
    low, high = 0, last
    while high - low > 1:
        middle = (low + high) >> 1
        if axis[middle] <= smallest:
            low = middle
        else:
            high = middle
    index, left, right = integer(low), double(axis[low]), double(axis[high])
    while high < last and axis[high] <= largest:
        beyond = value >= axis[high]
        index, left = where(beyond, high, index), where(beyond, axis[high], left)
        high += 1
        right = where(beyond, axis[high], right)
    return index, single(value - left) / single(right - left), outside


@routine
def _interpolate(replay: Replay, quantity: int, unix_time: Lanes, at: Places) -> tuple[Lanes, Lanes, Lanes]:
    """Both components of a quantity at the nearest point of its grid, and 1 where that is not the point."""
    grid = replay.grids[quantity]
    times = replay.axes[grid.first[0] : grid.first[0] + grid.size[0]]
    lats = replay.axes[grid.first[1] : grid.first[1] + grid.size[1]]
    lons = replay.axes[grid.first[2] : grid.first[2] + grid.size[2]]
    x, y, z = single(at.x), single(at.y), single(at.z)
    lon = double(atan2_degrees(y, x))
    lon -= 360.0 * rint((lon - 0.5 * (lons[0] + lons[len(lons) - 1])) * (1 / 360))
    step, later, off_time = _locate(times, unix_time, _SLACK_SECONDS)
    row, upper, off_lat = _locate(lats, double(atan2_degrees(z, hypot(x, y))), _SLACK_DEGREES)
    column, right, off_lon = _locate(lons, lon, _SLACK_DEGREES)

    values = replay.values[grid.first_value :]
    cell = (step * len(lats) + row) * len(lons) + column
    shared = least(cell) == greatest(cell)  # as nearly always along a track
    first = second = single(0.0)
    for corner in range(8):
        weight = (later if corner & 4 else 1.0 - later) * (upper if corner & 2 else 1.0 - upper)
        weight *= right if corner & 1 else 1.0 - right
        stride = ((corner >> 2) * len(lats) + (corner >> 1 & 1)) * len(lons) + (corner & 1)
        index = (cell + stride) * grid.components
        first += _weighted(values, index, weight, shared)
        if grid.components == 2:
            second += _weighted(values, index + 1, weight, shared)
    return first, second, integer(off_time | off_lat | off_lon)


@inline
def _weighted(values: Table, index: Lanes, weight: Lanes, shared: bool) -> Lanes:
    value = single(values[least(index)]) if shared else gather(values, index)
    return weight * where(weight > 0.0, value, 0.0)  # a hole in the data matters only where it has weight


@routine
def _from_data(
    sky: Record, replay: Replay, quantity: int, at: Places, generated: Vector, missing: Lanes
) -> tuple[Vector, Lanes]:
    first, second, outside = _interpolate(replay, quantity, at.time + sky.start, at)
    hole = (first != first) | (second != second)
    vector = where(hole, generated[0], first), where(hole, generated[1], second)
    return vector, missing | ((outside | integer(hole)) << quantity)


@inline
def is_replayed(sky: Record, quantity: int) -> bool:
    return sky.replayed >> quantity & 1 != 0


@inline
def replayed_vector(
    sky: Record, replay: Replay, quantity: int, at: Places, generated: Vector, missing: Lanes
) -> tuple[Vector, Lanes]:
    """From the data if it is replayed, and else as generated. Off the data, its bit is set in `missing`."""
    if is_replayed(sky, quantity):
        return _from_data(sky, replay, quantity, at, generated, missing)
    return generated, missing


@inline
def replayed(
    sky: Record, replay: Replay, quantity: int, at: Places, generated: Lanes, missing: Lanes
) -> tuple[Lanes, Lanes]:
    """The same for a scalar."""
    vector, missing = replayed_vector(sky, replay, quantity, at, (generated, generated), missing)
    return vector[0], missing
