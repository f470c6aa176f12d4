"""The ocean's weather at 16 places: the climate, then depressions, cyclones, and the lows with tracks."""

import math
from typing import Any

import numba

from ...earth import MEAN_RADIUS
from ...geodesy import Frame, Places, frame_at
from ...jit import Record, Table, inline, routine
from ...lane_math import clip
from ...lanes import (
    DOUBLE,
    SINGLE,
    WIDTH,
    Lanes,
    count,
    double,
    greatest,
    integer,
    lane,
    lane_numbers,
    least,
    minimum,
    single,
    sqrt,
    where,
)
from ...linking import linked_later
from ..systems import Spots, spots_at
from ..tables import SKY, SYSTEM
from .births import (
    FASTEST,
    age_at,
    births_in,
    blocks_alive,
    centre_at,
    key_of,
    layers_of,
    one_of,
    vortex_of,
    widest,
)
from .climate import climate_at, dragged
from .fixes import leg_at, vortex_between
from .mistakes import as_believed, farthest_astray
from .regions import CYCLONES, DAY, NORTHERN_DEPRESSIONS
from .vortex import FRONTAL_SKIRT, Ocean, lay

# Places within this time of one another look for their lows together.
_TOGETHER = DAY


@inline
def _chord(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """In metres, and less than the distance that `lay` finds."""
    return sqrt(x * x + y * y + z * z) * (0.99 * MEAN_RADIUS)


@routine
def _lay_births(sky: Record, family: int, at: Spots, frame: Frame, ocean: Ocean) -> Ocean:
    """Only lows that cannot reach any of the places are left out, so none depends on the others."""
    unix_time = at.time + sky.start
    earliest, latest = least(unix_time), greatest(unix_time)
    x, y, z = lane(at.x, WIDTH // 2), lane(at.y, WIDTH // 2), lane(at.z, WIDTH // 2)
    slack = 1.02 * _chord(at.x - x, at.y - y, at.z - z) + farthest_astray(sky, at.time)
    slack = greatest(slack) + 0.5 * (latest - earliest) * FASTEST + FRONTAL_SKIRT
    if family != CYCLONES and (z if family == NORTHERN_DEPRESSIONS else -z) * MEAN_RADIUS < -slack:
        return ocean  # no depression reaches across the equator
    layers, rate = layers_of(sky, family)
    for layer in range(layers):
        first, last = blocks_alive(family, earliest, latest)
        for block in range(first, last):
            born, births = births_in(sky, family, layer, rate, block)
            young, old = age_at(births, family, block, earliest), age_at(births, family, block, latest)
            alive = born & (young < 1.0) & (old > 0.0)
            if not count(alive):
                continue
            centre = centre_at(births, clip(0.5 * (young + old), 0.0, 1.0))
            reach = 2.0 * widest(births, family, minimum(old, 1.0)) + slack
            near = _chord(centre[0] - x, centre[1] - y, centre[2] - z) < reach
            waiting = where(alive & near, lane_numbers(), WIDTH)
            for _ in range(count(alive & near)):
                cell = least(waiting)
                waiting = where(waiting == cell, WIDTH, waiting)
                birth = one_of(births, cell)
                low = vortex_of(birth, family, age_at(birth, family, block, unix_time))
                low = as_believed(sky, key_of(sky, family, layer, block, cell), low, at.time)
                ocean = lay(low, family == CYCLONES, at, frame, ocean)
    return ocean


@routine
def _lay_tracks(sky: Record, systems: Table, at: Spots, frame: Frame, ocean: Ocean) -> Ocean:
    earliest, latest = least(at.time), greatest(at.time)
    first = int(sky.first_fix)
    while first < sky.first_fix + sky.fix_count:
        last = first + systems[first].later_fixes
        row = leg_at(systems, first, last, earliest) if earliest < systems[last].centred_at else last
        while row < last and systems[row].centred_at <= latest:
            low = vortex_between(systems[row], systems[row + 1], at.time)
            ocean = lay(as_believed(sky, systems[row].key, low, at.time), True, at, frame, ocean)
            row += 1
        first = last + 1
    return ocean


@inline
def _either(mask: Lanes, a: Ocean, b: Ocean) -> Ocean:
    wind = where(mask, a[0], b[0]), where(mask, a[1], b[1]), where(mask, a[2], b[2]), where(mask, a[3], b[3])
    return Ocean(*wind, where(mask, a[4], b[4]), where(mask, a[5], b[5]), where(mask, a[6], b[6]))


def _ocean_at(sky: Record, systems: Table, at: Places, source: Places) -> Ocean:
    """`source` is where the background is taken from."""
    zero, one = single(0.0), single(1.0)
    ocean = climate_at(sky, source) if sky.has_prevailing else Ocean(zero, zero, one, zero, zero, zero, one)
    spots = spots_at(at)
    frame, waiting = frame_at(spots.x, spots.y, spots.z), integer(1)
    while count(waiting != 0):
        first = least(where(waiting != 0, at.time, math.inf))
        together = (waiting != 0) & ~(at.time > first + _TOGETHER)
        group, laid = Spots(where(together, at.time, double(first)), *spots[1:]), ocean
        if sky.has_prevailing:
            for family in range(NORTHERN_DEPRESSIONS, CYCLONES + 1):
                laid = _lay_births(sky, family, group, frame, dragged(laid) if family == CYCLONES else laid)
        ocean = _either(together, _lay_tracks(sky, systems, group, frame, laid), ocean)
        waiting = where(together, 0, waiting)
    return ocean


_types: Any = numba.types
_PLACES = _types.NamedUniTuple(DOUBLE, len(Places._fields), Places)
ocean_at, link_ocean = linked_later(
    _ocean_at,
    _types.NamedUniTuple(SINGLE, len(Ocean._fields), Ocean),
    numba.from_dtype(SKY),
    _types.Array(numba.from_dtype(SYSTEM), 1, "C"),
    _PLACES,
    _PLACES,
)
