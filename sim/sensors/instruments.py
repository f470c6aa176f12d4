"""From the truth to a reading. The lanes here are the variables of one reading."""

import math

from ..jit import Record, Table, inline, routine
from ..lane_math import clip, gaussian, mix, random_bits, smoothstep, uniform
from ..lanes import (
    Lanes,
    floor,
    integer,
    lane,
    lane_numbers,
    load,
    maximum,
    minimum,
    rint,
    sqrt,
    store,
    where,
)
from ..variables import SENSED
from ..weather.sampling import AIR_TEMPERATURE, CLOUD, DEW_POINT, VISIBILITY, WIND_FROM
from .tables import BIASED, DEAD, STUCK

# Each use of chance has its own 16 streams.
_NOISE, _DRIFT, _DROPOUT, _STICKING = 0, 16, 32, 48

_SENSED_COUNT = len(SENSED)


@inline
def _chance(site: Record, counter: Lanes, use: int) -> Lanes:
    return uniform(random_bits(site.key, counter, lane_numbers() + use))


@inline
def _wander(site: Record, cells: Lanes) -> Lanes:
    """A smooth random function of time with unit variance."""
    cell = floor(cells)
    weight = smoothstep(cells - cell)
    blend = mix(_chance(site, integer(cell), _DRIFT), _chance(site, integer(cell) + 1, _DRIFT), weight)
    return (blend - 0.5) * sqrt(12.0 / (1.0 - 2.0 * weight * (1.0 - weight)))


@inline
def _displayed(instruments: Record, value: Lanes) -> Lanes:
    """Rounded, and within the instrument's range."""
    variable, step, cap = lane_numbers(), load(instruments.rounding), load(instruments.cap)
    lowest = where((variable == VISIBILITY) & (step <= 1.0), 1.0, 0.0)
    highest = where(variable == CLOUD, minimum(cap, 1.0), cap)
    value -= floor(value * (1 / 360)) * where(variable == WIND_FROM, 360.0, 0.0)
    # Dividing by 10 gives the nearest float to a tenth, and multiplying by 0.1 does not.
    per_step = 1.0 / step
    steps = rint(value * per_step)
    value = where(step == 0.0, value, where(step < 1.0, steps / per_step, steps * step))
    return where((variable == WIND_FROM) & (value >= 360.0), 0.0, clip(value, lowest, highest))


@routine
def _with_faults(
    site: Record, index: int, instruments: Record, faults: Table, truth: Lanes, value: Lanes
) -> Lanes:
    number, variable = site.measured, lane_numbers()
    stuck = dead = variable < 0
    for fault in faults:
        if fault.site == index and fault.start <= number * site.interval < fault.end:
            hit = (variable == fault.variable) | (fault.variable < 0)
            stuck |= hit & (fault.kind == STUCK)
            dead |= hit & (fault.kind == DEAD)
            value += where(hit & (fault.kind == BIASED), fault.bias + truth * fault.relative_bias, 0.0)
    dead |= _chance(site, number, _DROPOUT) < load(instruments.dropout)
    sticks = _chance(site, number, _STICKING) < load(instruments.stick_rate) * site.interval
    readings = integer(maximum(rint(load(instruments.stick_time) / site.interval), 1.0))
    store(site.stuck_until, where(sticks, readings + number, load(site.stuck_until)))
    stuck |= load(site.stuck_until) > number

    value, held = _displayed(instruments, value), load(site.last_output)
    value = where(stuck & (held == held) & (value == value), held, value)
    store(site.last_output, where(value == value, value, held))
    return where(dead, math.nan, value)


@inline
def read_instruments(site: Record, index: int, instruments: Record, faults: Table, truth: Lanes) -> Lanes:
    """The site's next reading."""
    variable = lane_numbers()
    noise = gaussian(random_bits(site.key, site.measured, variable + _NOISE))
    drift = _wander(site, site.measured * site.interval * load(instruments.drift_rate))
    gain = 1.0 + noise * load(instruments.relative_noise) + drift * load(instruments.relative_drift)
    offset = noise * load(instruments.noise) + drift * load(instruments.drift)
    value = truth * gain + where(variable < _SENSED_COUNT, offset, math.nan)
    # Hygrometers read relative humidity, which stops at 100%.
    value = where(variable == DEW_POINT, minimum(value, lane(value, AIR_TEMPERATURE)), value)
    if instruments.can_fail or len(faults):
        return _with_faults(site, index, instruments, faults, truth, value)
    value = _displayed(instruments, value)
    store(site.last_output, value)
    return value
