"""What is written down after each tick of a single world."""

import numpy as np

from ..errors import RunError
from ..events import EVENT, NO_VESSEL, QUEUED
from ..forecasts.feed import Feed
from ..forecasts.forecast import Forecast
from ..geodesy import displace
from ..jit import Record, Table, bind, inline, kernel
from ..lane_math import mix
from ..lanes import LAST
from ..logs import Log, append, new_log
from ..ports.feeds import ClearingFeed
from ..records import HORIZONTAL, SINGLES, VECTOR, record
from ..sensors.measure import position_of
from ..vessels.track import frame_of, heading_at, knot_at, place_at, value_at
from ..world import Worlds
from .ports import PortRecorder

FIX = record(
    time="f8", position=VECTOR, heading=HORIZONTAL, speed="f8", fuel="f8", distance="f8", vessel="i4"
)
WHEREABOUTS = record(time="f8", position=VECTOR, battery="f4", site="i4", state="i4")
DELIVERY = record(values=SINGLES, position=VECTOR, number="i8", site="i4")

# Between ticks a fix is kept only where the heading, as a unit vector, changes by this much.
_TURNING = 0.02


@inline
def _fix(fixes: Log, vessel: int, time: float, ship: Record, track: Record) -> None:
    fix, knot, last = append(fixes), knot_at(track, time), knot_at(track, track.until)
    place = place_at(track, knot)
    fix.time = time
    fix.vessel = vessel
    fix.heading = heading_at(track, knot)
    fix.speed = value_at(track.speed, knot)
    if time == 0.0:  # its agent may have set it out on another heading since the track was laid
        fix.heading, fix.speed = ship.heading, ship.speed
    elif ship.held_from < time <= ship.held_until:
        fix.speed = 0.0
    fix.position[0], fix.position[1], fix.position[2] = displace(frame_of(track), place)
    fix.fuel = mix(track.fuel_at_start, ship.fuel, knot / last) if last > 0.0 else ship.fuel
    fix.distance = ship.distance - (value_at(track.distance, last) - value_at(track.distance, knot))


@inline
def _is_half_full(log: Log) -> bool:
    return 2 * log.used[0] > len(log.rows)


@kernel
def _write_down(
    clocks: Table,
    ships: Table,
    tracks: Table,
    sites: Table,
    readings: Table,
    logged: Table,
    fixes: Log,
    whereabouts: Log,
    deliveries: Log,
) -> bool:
    """Returns whether a log is half full."""
    clock = clocks[0]
    for vessel in range(len(ships) if clock.ticking else 0):
        ship, track = ships[vessel], tracks[vessel]
        time = min(clock.now, ship.ended_at)
        moved_on = time > max(clock.previous, 0.0) or clock.now == 0.0
        for knot in range(1, LAST + 1 if moved_on else 0):
            then = time if knot == LAST else track.start + knot / max(track.knot_rate, 1e-30)
            if knot == LAST or (
                then < time and abs(heading_at(track, knot) - heading_at(track, knot - 1)) > _TURNING
            ):
                _fix(fixes, vessel, then, ship, track)
        place = place_at(track, knot_at(track, time))
        for index in range(ship.sites[0], ship.sites[1]):
            site = sites[index]
            if moved_on:
                row = append(whereabouts)
                row.time = time
                row.site = index
                row.state = site.state
                row.battery = site.battery / site.endurance
                row.position[0], row.position[1], row.position[2] = position_of(site, frame_of(track), place)
    for index, site in enumerate(sites):
        # A port's warm-up can be longer than its ring, and is left out.
        of_port = index >= ships[len(ships) - 1].sites[1]
        first = site.delivered - 1 if of_port and clock.now <= 0.0 else logged[index]
        for number in range(first, site.delivered if clock.now >= 0.0 or not of_port else first):
            delivery, reading = append(deliveries), readings[index, number & (readings.shape[1] - 1)]
            delivery.number, delivery.site = number, index
            for variable in range(len(reading.values)):
                delivery.values[variable] = reading.values[variable]
            for axis in range(3):
                delivery.position[axis] = reading.position[axis]
        logged[index] = site.delivered
    return _is_half_full(fixes) or _is_half_full(whereabouts) or _is_half_full(deliveries)


class Tape:
    """A log that is emptied into a list before it can overflow."""

    def __init__(self, kind: np.dtype, most_per_tick: int) -> None:
        self.log = new_log(kind, 2 * most_per_tick + 4096)
        self._parts: list[bytes] = []

    def drain(self) -> np.ndarray:
        """The rows since the last drain."""
        rows, used = self.log
        if used[0] > len(rows):
            raise RunError("More happened in one tick than can be recorded. Use a shorter step.")
        self._parts.append(rows[: used[0]].tobytes())
        used[0] = 0
        return np.frombuffer(self._parts[-1], rows.dtype)

    def rows(self) -> np.ndarray:
        self.drain()
        return np.frombuffer(b"".join(self._parts), self.log.rows.dtype)


class Recorder:
    def __init__(self, worlds: Worlds) -> None:
        sites, tick = worlds.sites[0], worlds.clocks["tick"][0]
        self.events = Tape(
            EVENT, worlds.waypoints.size + 64 * (sites.size + worlds.checks.size + worlds.calls.size)
        )
        self.fixes = Tape(FIX, (LAST + 1) * worlds.ships.size)
        self.whereabouts = Tape(WHEREABOUTS, sites.size)
        self.deliveries = Tape(DELIVERY, int(np.sum(2 * tick / sites["interval"] + 2)))
        self.happened: list[tuple[float, int, int, int]] = []  # EVENT rows
        self.forecasts: list[list[tuple[float, Forecast]]] = []  # by feed: when each arrived

    def attach(
        self,
        worlds: Worlds,
        tracks: np.ndarray,
        readings: np.ndarray,
        feeds: list[Feed],
        clearing: list[ClearingFeed],
    ) -> None:
        logged = worlds.sites["first"][0].copy()
        logs = (self.fixes.log, self.whereabouts.log, self.deliveries.log)
        self._write = bind(
            _write_down,
            worlds.clocks,
            worlds.ships[0],
            tracks[0],
            worlds.sites[0],
            readings[0],
            logged,
            *logs,
        )
        self._now, self._feeds = worlds.clocks["now"], feeds
        self._ended_at = worlds.ships["ended_at"][0]
        self.forecasts, self.ports = [[] for _ in feeds], PortRecorder(worlds, clearing)
        self._has_ports = bool(worlds.ports.size)

    def __call__(self) -> None:
        if self.events.log.used[0]:
            # The helm logs a whole tick, before it is known that the ship grounds or collides in it.
            rows = self.events.drain().tolist()
            rows = [row for row in rows if row[1] == NO_VESSEL or row[0] <= self._ended_at[row[1]]]
            self.happened += sorted(rows, key=lambda row: (*row[:2], row[2] < QUEUED, row))  # a port's first
        if self._write():
            for tape in (self.fixes, self.whereabouts, self.deliveries):
                tape.drain()
        if (now := self._now[0]) >= 0:
            if self._has_ports:
                self.ports.write_down()
            for feed, history in zip(self._feeds, self.forecasts, strict=True):
                if feed.issued[0] > (history[-1][1].issued if history else -np.inf):
                    history.append((now, feed.forecast(0)))
