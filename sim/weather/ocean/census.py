"""Listing the lows that are alive at some times."""

from ...jit import Record, Table, inline, kernel
from ...lanes import WIDTH, double, integer, lane
from ...records import VECTOR, record
from .births import age_at, births_in, blocks_alive, key_of, layers_of, one_of, vortex_of
from .fixes import leg_at, vortex_between
from .mistakes import as_believed
from .regions import CYCLONES
from .vortex import Vortex

SIGHTING = record(
    key="i8",
    time="f8",
    normal=VECTOR,
    peak_wind="f4",
    gale_radius="f4",
    pressure_fall="f4",
    is_tropical="?",
    track="i4",  # its number among the scripted and recorded lows; −1 if it was born at random
)


@inline
def _note(out: Table, used: int, key: int, time: float, low: Vortex, is_tropical: bool, track: int) -> int:
    share = lane(low.presence * low.gain, 0)
    if share > 0.0 and used < len(out):
        row, (a, b, c, d) = out[used], low.gale_radii
        row.key, row.time, row.is_tropical, row.track = key, time, is_tropical, track
        row.normal[0], row.normal[1], row.normal[2] = lane(low.x, 0), lane(low.y, 0), lane(low.z, 0)
        row.peak_wind, row.pressure_fall = share * lane(low.peak_wind, 0), share * lane(low.pressure_fall, 0)
        row.gale_radius = 0.25 * lane(a + b + c + d, 0)
    return used + (share > 0.0)


@inline
def _note_births(sky: Record, family: int, time: float, out: Table, used: int) -> int:
    layers, rate = layers_of(sky, family)
    for layer in range(layers):
        first, last = blocks_alive(family, time + sky.start, time + sky.start)
        for block in range(first, last):
            born, births = births_in(sky, family, layer, rate, block)
            age = age_at(births, family, block, time + sky.start)
            alive = integer(born & (age > 0.0) & (age < 1.0))
            for cell in range(WIDTH):
                if lane(alive, cell):
                    birth, key = one_of(births, cell), key_of(sky, family, layer, block, cell)
                    low = vortex_of(birth, family, age_at(birth, family, block, time + sky.start))
                    low = as_believed(sky, key, low, double(time))
                    used = _note(out, used, key, time, low, family == CYCLONES, -1)
    return used


@kernel
def list_lows(skies: Table, systems: Table, times: Table, out: Table) -> int:
    """Fill as many rows of SIGHTING as there is room for, and return how many there are."""
    sky, used = skies[0], 0
    for time in times:
        for family in range(CYCLONES + 1 if sky.has_prevailing else 0):
            used = _note_births(sky, family, time, out, used)
        first, track = int(sky.first_fix), 0
        while first < sky.first_fix + sky.fix_count:
            last = first + systems[first].later_fixes
            row, key = leg_at(systems, first, last, time), systems[first].key
            low = as_believed(
                sky, key, vortex_between(systems[row], systems[row + 1], double(time)), double(time)
            )
            is_tropical = systems[first].frontal < 1.0 or systems[row].frontal < 1.0
            used = _note(out, used, key, time, low, is_tropical, track)
            first, track = last + 1, track + 1
    return used
