"""The distances from a track to land, zones and other ships, and how finely to sample near small things.

A *span* is the time that a block of 16 samples may cover without missing an extreme.
"""

import math

from .. import signals as signal
from ..geodesy import Places
from ..jit import Record, Table, inline, routine
from ..land.distance import signed_distance
from ..land.nearby import nearest_to_points
from ..land.outline import Outline
from ..lane_math import hypot
from ..lanes import LAST, WIDTH, lane, lane_numbers, least, load, maximum, minimum, single, store, where
from ..traffic.distance import nearest_recorded, span_to_closest
from ..traffic.tables import Traffic
from ..vessels.encounters import afloat_until, relative_places
from ..vessels.track import frame_of, top_speed, values_between
from ..weather.systems import first_alive, next_alive, spots_at, to_centre

# A block covers at most this share of the distance to a zone or a ship, and at least so many metres.
_SHARE_OF_DISTANCE, _SHORTEST_RUN = 0.5, 15.0

# And at most this share of its least distance to land, which it then finds to 0.1%.
_SHARE_OF_LEAST_DISTANCE = 1.3

# And at most this share of a system's life. It is ignored from this many decay lengths outside its core.
_SHARE_OF_LIFE, _FAINT = 0.1, 8.0


@inline
def has_fine_systems(sky: Record, track: Record) -> bool:
    """Whether any system is too small or too brief for one block a tick."""
    tick = track.end - track.start
    too_small = (top_speed(track) + sky.fastest_system) * tick > LAST * sky.finest_detail
    return too_small or tick * sky.highest_life_rate > _SHARE_OF_LIFE


@routine
def span_for_systems(sky: Record, systems: Table, track: Record, at: Places) -> float:
    span, earliest, latest = math.inf, lane(at.time, 0), lane(at.time, LAST)
    spots, first = spots_at(at), first_alive(sky, systems, earliest)
    row = next_alive(sky, systems, -1, first, earliest, latest)
    while row >= 0:
        system = systems[row]
        gap = lane(to_centre(system, spots)[3], 0) - system.core_radius - _FAINT / system.decay_rate
        closing = top_speed(track) + system.speed + 1e-9
        to_resolve = min(LAST * system.detail / closing, _SHARE_OF_LIFE / (system.life_rate + 1e-30))
        span = min(span, max(gap / closing, to_resolve))
        row = next_alive(sky, systems, row, first, earliest, latest)
    return span


@inline
def _matters_within(distance: int, ship: Record, checks: Table, comparisons: Table) -> float:
    """Beyond this, a signal of distance cannot change any margin or verdict of the ship's."""
    reach = -math.inf
    for check in checks[ship.checks[0] : ship.checks[1]]:
        for span, side in ((check.condition, 1.0), (check.when, -1.0)):
            for comparison in comparisons[span[0] : span[1]]:
                if comparison.signal == distance or comparison.other == distance:
                    plain = check.always and span[1] - span[0] == 1 and comparison.factor == 0.0
                    if not (plain and comparison.sign == side):
                        return math.inf
                    reach = max(reach, comparison.threshold + (max(check.margin, 0.0) if side > 0.0 else 0.0))
    return reach


@routine
def _measure_land(ship: Record, track: Record, land: Outline, at: Places, reach: float, row: Table) -> float:
    """Fill the signal, as far as it matters, and return the span."""
    start, end, speed = lane(at.time, 0), lane(at.time, LAST), top_speed(track)
    interval = (end - start) / LAST
    # Samples a little beyond its reach still place the moment at which it is crossed.
    limit = min(reach + 1.01 * speed * interval + 1.0, signal.LAND_HORIZON)
    distance = single(limit)
    if ship.land_clearance - track.distance[LAST] < 1.001 * limit:
        east, north = (
            values_between(track, track.east, start, end),
            values_between(track, track.north, start, end),
        )
        distance = nearest_to_points(land, 0, frame_of(track), east, north, limit)
    store(row, distance)
    # A block may stop short of a sample that is near land, or else be short enough to resolve it.
    to_resolve = maximum(_SHARE_OF_LEAST_DISTANCE * distance, _SHORTEST_RUN) / (speed + 1e-9)
    spans = maximum(single(lane_numbers() - 1) * interval, to_resolve)
    return least(where((distance < limit) & (to_resolve < end - start), spans, math.inf))


@routine
def _measure_zone(
    outline: Outline,
    layer: int,
    at: Places,
    speed: float,
    reach: float,
    hasty: bool,
    row: Table,
) -> float:
    """Fill a signal with the distances to a zone, and return the span. See `measure_surroundings`."""
    duration = lane(at.time, LAST) - lane(at.time, 0)
    distance = signed_distance(outline, layer, lane(at.x, 0), lane(at.y, 0), lane(at.z, 0), math.inf)
    run = 1.001 * speed * duration
    if distance - run > reach + 1.0:
        store(row, distance)
        return math.inf
    span = max(_SHARE_OF_DISTANCE * abs(distance), _SHORTEST_RUN) / (speed + 1e-9)
    if hasty and lane(at.time, 0) + span < lane(at.time, LAST):
        return span
    row[0] = distance
    for number in range(1, WIDTH):
        nearby = abs(distance) + run / LAST + 1.0  # a bound that shortens the search
        x, y, z = lane(at.x, number), lane(at.y, number), lane(at.z, number)
        row[number] = distance = signed_distance(outline, layer, x, y, z, nearby)
    return span


@inline
def _span_for_ship(distance: float, track: Record, other_speed: float) -> float:
    return max(_SHARE_OF_DISTANCE * distance, _SHORTEST_RUN) / (top_speed(track) + other_speed + 1e-9)


@routine
def _measure_recorded(
    ship: Record, track: Record, traffic: Traffic, epoch: float, at: Places, hasty: bool, row: Table
) -> float:
    """Lower the signal where a recorded ship is nearer, and return the span."""
    start, end = lane(at.time, 0), lane(at.time, LAST)
    closest, speed = nearest_recorded(traffic, epoch, track, at, load(row))
    store(row, closest)
    if not hasty:
        return math.inf
    span = _span_for_ship(lane(closest, 0), track, speed)
    within = least(where(at.time <= start + span, closest, math.inf)) + 1.0
    return min(span, span_to_closest(traffic, epoch, ship, track, start, min(end, start + span), within))


@routine
def _measure_traffic(vessel: int, ships: Table, tracks: Table, at: Places, row: Table) -> float:
    start, end = lane(at.time, 0), lane(at.time, LAST)
    span, closest = math.inf, single(signal.TRAFFIC_HORIZON)
    for other in range(len(ships)):
        until = afloat_until(ships[other], tracks[other])
        if other != vessel and until >= start:
            east, north = relative_places(at, tracks[other], start, end)
            distance = hypot(east, north)
            closest = where(at.time <= until, minimum(closest, distance), closest)
            span = min(span, _span_for_ship(lane(distance, 0), tracks[vessel], top_speed(tracks[other])))
    store(row, closest)
    return span


@routine
def measure_surroundings(
    vessel: int,
    ships: Table,
    tracks: Table,
    checks: Table,
    comparisons: Table,
    land: Outline,
    zones: Outline,
    traffic: Traffic | None,
    epoch: float,
    at: Places,
    hasty: bool,
    signals: Table,
) -> float:
    """Fill the signals of distance, and return the span.

    If `hasty`, it leaves them unfilled when the span is shorter than the block, which is then to be cut.
    """
    ship, speed, span = ships[vessel], top_speed(tracks[vessel]), math.inf
    if ship.watches_traffic:
        row = signals[signal.TRAFFIC_DISTANCE]
        span = _measure_traffic(vessel, ships, tracks, at, row)
        if traffic is not None:
            span = min(span, _measure_recorded(ship, tracks[vessel], traffic, epoch, at, hasty, row))
    if ship.watches_land:
        reach = _matters_within(signal.LAND_DISTANCE, ship, checks, comparisons)
        span = min(span, _measure_land(ship, tracks[vessel], land, at, reach, signals[signal.LAND_DISTANCE]))
    for zone in range(signal.FIRST_ZONE, len(signals)):
        reach, layer = _matters_within(zone, ship, checks, comparisons), zone - signal.FIRST_ZONE
        span = min(span, _measure_zone(zones, layer, at, speed, reach, hasty, signals[zone]))
    return span
