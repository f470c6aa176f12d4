"""Interpolating replayed grids, linearly in time, latitude and longitude."""

from typing import NamedTuple

from ..geodesy import Places
from ..jit import Record, Table, inline, routine
from ..lane_math import atan2_degrees, clip, hypot, mix
from ..lanes import Lanes, double, floor, gather_runs, greatest, integer, least, minimum, rint, single, where
from .tables import Replay

# Positions are rounded to float32 on the way, and must not fall off the edge because of it.
_SLACK_DEGREES = 1e-4
_SLACK_SECONDS = 1e-3

# A share of a cell this small is the rounding of a value on a grid line.
_ON_A_LINE = 1e-9

Vector = tuple[Lanes, Lanes]


class Lookup(NamedTuple):
    """Where 16 places lie in a grid. Quantities on the same axes share it."""

    axes: int  # the grid's first entry in `Replay.axes`; −1 before any is looked up
    cell: Lanes
    later: Lanes  # how far each is along its cell
    upper: Lanes
    right: Lanes
    outside: Lanes


@routine
def _locate(axis: Table, per_step: float, value: Lanes, slack: float) -> tuple[Lanes, Lanes, Lanes]:
    """The interval of an ascending axis that holds each value, how far along it, and whether none does."""
    last = len(axis) - 1
    outside = (value < axis[0] - slack) | (value > axis[last] + slack)
    value = clip(value, axis[0], axis[last])
    if per_step > 0.0:
        steps = (value - axis[0]) * per_step
        below = minimum(floor(steps + _ON_A_LINE), last - 1)
        share = single(steps - below)
        return integer(below), where(share > _ON_A_LINE, minimum(share, 1.0), 0.0), outside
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
def _look_up(replay: Replay, grid: Record, unix_time: Lanes, at: Places) -> Lookup:
    """Off the grid, it takes the nearest point."""
    times = replay.axes[grid.first[0] : grid.first[0] + grid.size[0]]
    lats = replay.axes[grid.first[1] : grid.first[1] + grid.size[1]]
    lons = replay.axes[grid.first[2] : grid.first[2] + grid.size[2]]
    x, y, z = single(at.x), single(at.y), single(at.z)
    lat, lon = double(atan2_degrees(z, hypot(x, y))), double(atan2_degrees(y, x))
    lon -= 360.0 * rint((lon - 0.5 * (lons[0] + lons[len(lons) - 1])) * (1 / 360))
    step, later, off_time = _locate(times, grid.per_step[0], unix_time, _SLACK_SECONDS)
    row, upper, off_lat = _locate(lats, grid.per_step[1], lat, _SLACK_DEGREES)
    column, right, off_lon = _locate(lons, grid.per_step[2], lon, _SLACK_DEGREES)
    cell = (step * len(lats) + row) * len(lons) + column
    return Lookup(grid.first[0], cell, later, upper, right, integer(off_time | off_lat | off_lon))


@inline
def _blend(start: Lanes, end: Lanes, share: Lanes) -> Lanes:
    """A hole in the data matters only where it has weight."""
    return where(share == 0.0, start, where(share == 1.0, end, mix(start, end, share)))


@inline
def _along_row(values: Table, index: Lanes, right: Lanes, is_vector: bool) -> Vector:
    """Two neighbours in longitude lie side by side, so one load brings both."""
    if is_vector:
        east, north, next_east, next_north = gather_runs(values, index * 2, 4)
        return _blend(east, next_east, right), _blend(north, next_north, right)
    first, second = gather_runs(values, index, 2)
    value = _blend(first, second, right)
    return value, value


@inline
def _at_time(values: Table, grid: Record, index: Lanes, found: Lookup) -> Vector:
    south = _along_row(values, index, found.right, grid.components == 2)
    north = _along_row(values, index + grid.size[2], found.right, grid.components == 2)
    return _blend(south[0], north[0], found.upper), _blend(south[1], north[1], found.upper)


@routine
def _interpolate(values: Table, grid: Record, found: Lookup) -> Vector:
    before = _at_time(values, grid, found.cell, found)
    after = _at_time(values, grid, found.cell + grid.size[1] * grid.size[2], found)
    return _blend(before[0], after[0], found.later), _blend(before[1], after[1], found.later)


class Replaying(NamedTuple):
    """What one query of the weather carries from each quantity to the next."""

    found: Lookup
    missing: Lanes  # a bit for each quantity that has no data here


@inline
def begin_replaying(missing: Lanes) -> Replaying:
    return Replaying(Lookup(-1, integer(0), single(0.0), single(0.0), single(0.0), integer(0)), missing)


@inline
def is_replayed(sky: Record, quantity: int) -> bool:
    return sky.replayed >> quantity & 1 != 0


@inline
def replayed_vector(
    sky: Record, replay: Replay, quantity: int, at: Places, generated: Vector, state: Replaying
) -> tuple[Vector, Replaying]:
    """From the data if it is replayed, and else as generated. Off the data, its bit is set in `missing`."""
    if not is_replayed(sky, quantity):
        return generated, state
    grid, found = replay.grids[quantity], state.found
    if found.axes != grid.first[0]:
        found = _look_up(replay, grid, at.time + sky.start, at)
    first, second = _interpolate(replay.values[grid.first_value :], grid, found)
    hole = (first != first) | (second != second)
    vector = where(hole, generated[0], first), where(hole, generated[1], second)
    return vector, Replaying(found, state.missing | ((found.outside | integer(hole)) << quantity))


@inline
def replayed(
    sky: Record, replay: Replay, quantity: int, at: Places, generated: Lanes, state: Replaying
) -> tuple[Lanes, Replaying]:
    """The same for a scalar."""
    vector, state = replayed_vector(sky, replay, quantity, at, (generated, generated), state)
    return vector[0], state
