"""The weather that the planner expects: each member of the forecast, corrected near the sensor sites."""

import math

from ....sim import signals as signal
from ....sim.geodesy import Places
from ....sim.jit import Table, inline, kernel, routine, typed_once
from ....sim.lane_math import clip, exp, hypot
from ....sim.lanes import WIDTH, Lanes, count, double, lane, load, maximum, minimum, single, store, where
from ....sim.weather.conditions import Conditions, conditions_at
from .chart import Points, normal_at
from .tables import CORRECTED, Passage

_LOG_VISIBILITY, _WIND_EAST, _WIND_NORTH, _WAVE_HEIGHT, _RAIN = range(len(CORRECTED))

# Of a doubt about visibility, this share applies to wind, waves and current.
_DOUBT_OF_WIND = 0.4

# A doubt grows by its first value in so many seconds of lead. A report counts within about so many metres.
_DOUBT_GROWTH, _SPOT_REACH = 6 * 3600.0, 4000.0

Corrections = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


@routine
def _member_at(passage: Passage, member: int, place: Points, time: Lanes) -> Conditions:
    terms = passage.terms[0]
    at = Places(clip(time, terms.issued, terms.latest), *normal_at(terms, place.x, place.y))
    return conditions_at(passage.skies[member], passage.systems[member], passage.replay, at)


@routine
def _corrections_at(passage: Passage, at: Points, lead: Lanes) -> Corrections:
    """A mean of the spots' that favours the nearest, and fades with distance. It is linear between leads."""
    terms, work, leads = passage.terms[0], passage.work[0], passage.spot_leads
    haze = east = north = waves = rain = total = nearest = single(0.0)
    if not (terms.spots and count(lead < leads[len(leads) - 1])):
        return haze, east, north, waves, rain
    per_reach = 1.0 / (_SPOT_REACH + terms.spot_spread * lead)
    for spot in range(terms.spots):
        x, y = single(at.x - work.spot_x[spot]) * per_reach, single(at.y - work.spot_y[spot]) * per_reach
        squared = x * x + y * y
        weight = 1.0 / (squared + 1e-3)
        total, nearest = total + weight, maximum(nearest, exp(-clip(squared * squared, 0.0, 30.0)))
        for knot in range(len(leads) - 1):
            share = (leads[knot + 1] - lead) / (leads[knot + 1] - leads[knot])
            if knot:
                rising = (lead - leads[knot - 1]) / (leads[knot] - leads[knot - 1])
                share = where(lead < leads[knot], rising, share)
            share, own = clip(share, 0.0, 1.0) * weight, passage.corrections[knot]
            haze += share * own[_LOG_VISIBILITY, spot]
            east, north = east + share * own[_WIND_EAST, spot], north + share * own[_WIND_NORTH, spot]
            waves, rain = waves + share * own[_WAVE_HEIGHT, spot], rain + share * own[_RAIN, spot]
    scale = nearest / total
    return haze * scale, east * scale, north * scale, waves * scale, rain * scale


@routine
def expect(passage: Passage, at: Points, time: Lanes) -> Conditions:
    """Fill `felt` with each member's signals, and return the first's conditions, which drive the ship."""
    terms = passage.terms[0]
    haze, east, north, waves, rain = _corrections_at(passage, at, single(time - terms.now))
    growth = 1.0 + clip(single(time - terms.issued) * (1 / _DOUBT_GROWTH), 0.0, 3.0)
    member = len(passage.members)
    while True:
        member -= 1
        given = _member_at(passage, member, at, time)
        doubt, felt = growth * passage.members[member].doubt, passage.felt[member]
        # A correction makes no fog thicker than any that has been reported.
        visibility = maximum(given.visibility * exp(haze), minimum(given.visibility, terms.thickest))
        weather = Conditions(
            visibility * exp(-doubt),
            given.wind_east + east,
            given.wind_north + north,
            maximum(given.wave_height + waves, 0.0),
            *given[4:],
        )
        worse = 1.0 + doubt * _DOUBT_OF_WIND
        store(felt[signal.VISIBILITY], weather.visibility)
        store(felt[signal.WIND], hypot(weather.wind_east, weather.wind_north) * worse)
        store(felt[signal.WAVE_HEIGHT], weather.wave_height * worse)
        store(felt[signal.CURRENT], hypot(weather.current_east, weather.current_north) * worse)
        store(felt[signal.RAIN], maximum(weather.rain + rain, 0.0) * (1.0 + doubt))
        if member == 0:
            return weather


@inline
def _correct(row: Table, expected: Lanes) -> None:
    difference = load(row) - expected
    store(row, where(difference == difference, difference, 0.0))


@typed_once
@kernel
def assimilate(passage: Passage) -> None:
    """Turn `corrections`, which hold what the spots report or NaN, into differences from the forecast."""
    terms, work = passage.terms[0], passage.work[0]
    terms.thickest = math.inf
    spots = Points(double(load(work.spot_x)), double(load(work.spot_y)))
    for knot in range(len(passage.corrections)):
        given = _member_at(passage, 0, spots, double(terms.now + passage.spot_leads[knot]))
        own = passage.corrections[knot]
        for spot in range(WIDTH):
            if own[_LOG_VISIBILITY, spot] < terms.thickest:
                terms.thickest = own[_LOG_VISIBILITY, spot]
            ratio = own[_LOG_VISIBILITY, spot] / lane(given.visibility, spot)
            own[_LOG_VISIBILITY, spot] = 0.0 if math.isnan(ratio) else math.log(max(ratio, 1e-4))
        _correct(own[_WIND_EAST], given.wind_east)
        _correct(own[_WIND_NORTH], given.wind_north)
        _correct(own[_WAVE_HEIGHT], given.wave_height)
        _correct(own[_RAIN], given.rain)
