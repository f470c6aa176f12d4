"""The measure phase: take every reading that fell due, at its exact time and place."""

import math

from ..clock import INSTANT
from ..geodesy import Frame, Places, displace, length, scaled
from ..jit import Record, Table, inline, kernel
from ..lanes import WIDTH, double, gather, integer, lane, lane_numbers, single, store, where
from ..logs import Log
from ..vessels.track import frame_of, knot_at, place_at, top_speed
from ..weather.sampling import RAIN, WIND_SPEED, tabulate
from ..weather.tables import Replay
from .drones import beyond_limits, can_launch, fly, idles, recall
from .instruments import read_instruments
from .tables import DOCKED, DRONE, LOST, STATION


@inline
def position_of(site: Record, track: Record, frame: Frame, time: float) -> tuple[float, float, float]:
    """A drone must have been flown to the time first."""
    if site.kind == STATION:
        return site.position[0], site.position[1], site.position[2]
    place = place_at(track, knot_at(track, time)) + site.offset
    return displace(frame, place)


@kernel
def measure(
    clocks: Table,
    skies: Table,
    systems: Table,
    replay: Replay,
    ships: Table,
    tracks: Table,
    waypoints: Table,
    sites: Table,
    instruments: Table,
    faults: Table,
    readings: Table,
    extras: int,
    block: Table,
    events: Log,
) -> None:
    for world in range(len(clocks)):
        clock = clocks[world]
        for vessel in range(ships.shape[1] if clock.ticking else 0):
            ship, track = ships[world, vessel], tracks[world, vessel]
            if ship.ended_at < clock.previous:
                continue
            until, frame, wind = min(clock.now, ship.ended_at), frame_of(track), length(ship.wind)
            wind_on_deck = length(ship.wind - ship.current - scaled(ship.heading, ship.speed))
            fastest_air = wind + top_speed(track)
            for index in range(ship.sites[0], ship.sites[1]):
                site = sites[world, index]
                if (
                    site.kind == DRONE
                    and site.state == DOCKED
                    and not can_launch(site, wind, ship.rain, wind_on_deck)
                ):
                    site.ready_at = max(site.ready_at, clock.now + clock.tick)

            # Each round takes the next reading of up to 16 sites.
            behind = True
            while behind:
                behind, due, owners = False, 0, integer(0)
                time = x = y = z = double(0.0)
                for index in range(ship.sites[0], ship.sites[1]):
                    site = sites[world, index]
                    when = site.measured * site.interval
                    behind |= when < until - INSTANT or (when <= until + INSTANT and due == WIDTH)
                    then = until if when >= until - INSTANT else when
                    if site.kind == DRONE and not idles(site, track, then, fastest_air):
                        fly(site, ship, track, waypoints[world], then, events, vessel, index)
                    if when <= until + INSTANT and due < WIDTH:
                        reading = readings[world, index, site.measured & (readings.shape[2] - 1)]
                        place = position_of(site, track, frame, when)
                        reading.position[0], reading.position[1], reading.position[2] = place
                        free = lane_numbers() >= due
                        owners, time = where(free, index, owners), where(free, when, time)
                        x, y, z = where(free, place[0], x), where(free, place[1], y), where(free, place[2], z)
                        due += 1
                if due:
                    tabulate(skies[world], systems[world], replay, Places(time, x, y, z), extras, block)
                for column in range(due):
                    index = lane(owners, column)
                    site = sites[world, index]
                    values = single(math.nan)
                    if site.kind != DRONE or (site.state != DOCKED and site.state != LOST):
                        truth = gather(block[0], lane_numbers() * WIDTH + column)
                        values = read_instruments(
                            site, index, instruments[world, site.instruments], faults[world], truth
                        )
                        if site.kind == DRONE and beyond_limits(
                            site, block[WIND_SPEED, column], block[RAIN, column]
                        ):
                            recall(site, events, vessel, index)
                    store(readings[world, index, site.measured & (readings.shape[2] - 1)].values, values)
                    site.measured += 1

            for index in range(ship.sites[0], ship.sites[1]):
                site = sites[world, index]
                if site.kind == DRONE and beyond_limits(site, wind, ship.rain):
                    recall(site, events, vessel, index)
