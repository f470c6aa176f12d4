"""The deliver phase: hand over the readings whose latency has passed, and let a waiting ship go on them."""

import math

from .. import signals as signal
from ..clock import INSTANT
from ..events import DEPARTED
from ..jit import Record, Table, inline, kernel
from ..lanes import lane, load, single, store, where
from ..logs import Log, note
from ..requirements.margins import margin_of
from ..vessels.tables import CANCELLED, HELD, PENDING, UNDERWAY, WAITING
from ..weather.sampling import RAIN, VISIBILITY, WAVE_HEIGHT, WIND_SPEED
from .tables import DRONE, STALE_INTERVALS, STALE_SECONDS


@inline
def receive(site: Record, readings: Table, now: float) -> None:
    latest, numbers = load(site.latest), load(site.latest_number)
    while site.delivered < site.measured and site.delivered * site.interval + site.latency <= now + INSTANT:
        reading = readings[site.delivered & (len(readings) - 1)]
        values = load(reading.values)
        valid = values == values
        latest, numbers = where(valid, values, latest), where(valid, site.delivered, numbers)
        for axis in range(3):
            site.latest_position[axis] = reading.position[axis]
        site.delivered += 1
    behind = single((site.delivered - 1) - numbers)
    # An older value of a drone's was read somewhere else, so it is out of date at once.
    kept_for = 0.0 if site.kind == DRONE else max(STALE_INTERVALS * site.interval, STALE_SECONDS)
    store(site.latest, where(behind * site.interval > kept_for, math.nan, latest))
    store(site.latest_number, numbers)


@inline
def _may_depart(ship: Record, site: Record, comparisons: Table, signals: Table) -> bool:
    store(signals[signal.VISIBILITY], site.latest[VISIBILITY])
    store(signals[signal.WIND], site.latest[WIND_SPEED])
    store(signals[signal.WAVE_HEIGHT], site.latest[WAVE_HEIGHT])
    store(signals[signal.RAIN], site.latest[RAIN])
    return lane(margin_of(comparisons, ship.departure, signals), 0) >= 0.0


@kernel
def deliver(
    clocks: Table,
    ships: Table,
    sites: Table,
    readings: Table,
    comparisons: Table,
    signals: Table,
    events: Log,
) -> None:
    for world in range(len(clocks)):
        clock = clocks[world]
        if not clock.ticking:
            continue
        for vessel in range(ships.shape[1]):
            ship = ships[world, vessel]
            # A wait that ran out during this tick still gets its last look, at what had come in by then.
            just_cancelled = ship.outcome == CANCELLED and clock.previous < ship.ended_at < clock.now
            if ship.status == WAITING and clock.now >= 0.0 and (ship.outcome == PENDING or just_cancelled):
                site = sites[world, ship.sites[0]]
                receive(site, readings[world, ship.sites[0]], min(clock.now, ship.ended_at))
                if _may_depart(ship, site, comparisons[world], signals) and clock.now < clock.duration:
                    ship.outcome, ship.ended_at, clock.over = PENDING, math.inf, False
                    ship.status = (
                        HELD if ship.held_until > clock.now else UNDERWAY
                    )  # its port has yet to agree
                    if ship.status == UNDERWAY:
                        ship.departed_at = ship.held_until = clock.now
                        note(events, clock.now, vessel, DEPARTED, 0)
        for index in range(sites.shape[1]):
            receive(sites[world, index], readings[world, index], clock.now)
