"""A port's own readings, and its decision to close or reopen on each as it is delivered."""

import math

from ..clock import INSTANT
from ..geodesy import Places
from ..jit import Record, Table, inline, kernel, routine
from ..lanes import WIDTH, double, gather, lane_numbers, minimum, store
from ..sensors.deliver import receive
from ..sensors.instruments import read_instruments
from ..weather.conditions import weather_at
from ..weather.sampling import VISIBILITY, tabulate
from ..weather.tables import Replay

# A forecast from whole fields is followed for at most so many seconds and readings.
_HORIZON, _MOST_READINGS = 72 * 3600.0, 4096

# Seconds over which a forecast's chance steps up, so that it can be interpolated.
_STEP = 0.01


@inline
def next_delivery(site: Record) -> float:
    return site.delivered * site.interval + site.latency


@routine
def take_readings(
    sky: Record,
    systems: Table,
    replay: Replay,
    site: Record,
    index: int,
    instruments: Table,
    faults: Table,
    ring: Table,
    until: float,
    extras: int,
    block: Table,
) -> None:
    """The next 16, or as many as are delivered by a time. They depend on no ship, so none is taken sooner."""
    last = max(math.floor((until + INSTANT - site.latency) / site.interval), site.measured)
    times = minimum(double(lane_numbers()) + float(site.measured), float(last)) * site.interval
    at = Places(times, double(site.position[0]), double(site.position[1]), double(site.position[2]))
    weather = weather_at(sky, systems, replay, at, sky.reads_reports)
    tabulate(sky, systems, replay, at, weather, sky.reads_reports, extras, block)
    for column in range(min(last + 1 - site.measured, WIDTH)):
        reading, truth = (
            ring[site.measured & (len(ring) - 1)],
            gather(block[0], lane_numbers() * WIDTH + column),
        )
        store(reading.values, read_instruments(site, index, instruments[site.instruments], faults, truth))
        for axis in range(3):
            reading.position[axis] = site.position[axis]
        site.measured += 1


@inline
def heed_reading(port: Record, site: Record, ring: Table) -> bool:
    """Deliver the next reading. Returns whether that closed or opened the port."""
    time = next_delivery(site)
    receive(site, ring, time)
    if site.delivered <= port.first_heeded:
        return False
    visibility = site.latest[VISIBILITY]  # NaN once it is out of date, which closes the port
    port.clear_since = min(port.clear_since, time) if visibility >= port.reopens_over else math.inf
    if port.closed:
        changes = time + INSTANT >= port.clear_since + port.reopens_after
    else:
        changes = not visibility >= port.closes_under
    if changes:
        port.closed, port.since, port.served_to = not port.closed, time, time
    return changes


@kernel
def foresee_openings(
    skies: Table,
    systems: Table,
    replay: Replay,
    ports: Table,
    sites: Table,
    instruments: Table,
    faults: Table,
    number: int,
    spare_port: Table,
    spare_site: Table,
    ring: Table,
    block: Table,
    times: Table,
    chances: Table,
    rows: Table,
) -> None:
    """Run a closed port's rule ahead on each member of a forecast, as knots of the share that has opened.

    On the truth it gets the very readings that are to come. A forecast knows neither their noise nor faults.
    """
    members = skies.shape[1]
    for world in rows:
        index = ports[world, number].site
        for member in range(members):
            spare_port[0], spare_site[0] = ports[world, number], sites[world, index]
            port, site, sky = spare_port[0], spare_site[0], skies[world, member]
            site.key += (member + 1) * sky.is_forecast
            known = faults[world, : 0 if sky.is_forecast else faults.shape[1]]
            until = next_delivery(site) + min(_HORIZON, _MOST_READINGS * site.interval)
            while port.closed and next_delivery(site) <= until:
                if site.delivered == site.measured:
                    weather = sky, systems[world, member], replay
                    take_readings(*weather, site, index, instruments[world], known, ring, until, 0, block)
                heed_reading(port, site, ring)
            opening, place = until + _HORIZON if port.closed else port.since, 2 * member + 1
            while place > 1 and times[world, place - 2] > opening:
                times[world, place] = times[world, place - 2]
                place -= 2
            times[world, place] = opening
        for member in range(members):
            opening = times[world, 2 * member + 1] - _STEP
            earlier = times[world, 2 * member - 1] if member else -math.inf
            times[world, 2 * member], times[world, 2 * member + 1] = max(opening - _STEP, earlier), opening
            chances[world, 2 * member], chances[world, 2 * member + 1] = (
                member / members,
                (member + 1) / members,
            )
