"""The sensor sites of each world, with their instruments and scripted faults."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...sim.clock import INSTANT
from ...sim.earth import to_normal
from ...sim.records import fill, toward
from ...sim.sensors.tables import ABOARD, DRONE, FAULT, FAULT_KINDS, HOLDING, INSTRUMENTS, SITE, STATION
from ...sim.variables import INDEX, SENSED
from ..distributions import bounds
from ..schema import Drones, Fault, Scenario, Sensors
from ..source import Key
from .draws import Draws

MAX_READINGS_KEPT = 1 << 20
_OF_A_PORT = -1  # in place of a vessel's number
_PORT_READINGS = 16  # a port takes this many at once


class _Site(NamedTuple):
    vessel: int
    name: str
    kind: int
    number: int  # among the vessel's drones or stations, or among the ports
    package: Key


class SensorPlan:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._packages: dict[Key, Sensors] = {}
        self._sites = [site for vessel in range(len(scenario.vessels)) for site in self._sites_of(vessel)]
        for number, port in enumerate(scenario.ports):
            self._packages["ports", number, "sensors"] = port.sensors
            self._sites.append(_Site(_OF_A_PORT, port.name, STATION, number, ("ports", number, "sensors")))
        self._instruments = {
            key: {name: sensors.instrument(name) for name in SENSED}
            for key, sensors in self._packages.items()
        }
        counts = np.cumsum([0, *(len(vessel.site_names) for vessel in scenario.vessels)])
        self.ranges = np.stack([counts[:-1], counts[1:]], axis=-1)
        # At the start, the newest delivered reading can be this old.
        self.longest_delay = max(
            bounds(sensors.latency)[1] + bounds(sensors.interval)[1] * (sensors.latency != 0)
            for key, sensors in self._packages.items()
            if key[0] == "vessels"
        )

    def longest_interval(self, vessel: int) -> float:
        """Between the readings aboard a vessel."""
        return bounds(self._scenario.vessels[vessel].sensors.interval)[1]

    def readings_kept(self, history: float, tick: float) -> int:
        """Room for the readings in flight, those of two ticks, and the longest history that anyone wants."""
        most = _PORT_READINGS if self._scenario.ports else 0
        for key, sensors in self._packages.items():
            needed = (
                math.ceil((history + bounds(sensors.latency)[1] + 2 * tick) / bounds(sensors.interval)[0]) + 1
            )
            if needed > MAX_READINGS_KEPT:
                message = (
                    f"History and latency take {needed:,} readings, and the limit is {MAX_READINGS_KEPT:,}."
                )
                raise self._scenario.source.error((*key, "interval"), message)
            most = max(most, needed)
        return 1 << (most - 1).bit_length()

    def draw(
        self, spin_up: float, first_patrol: list[int], draw: Draws
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """SITE, INSTRUMENTS and FAULT rows. `first_patrol` is where each vessel's patrol waypoints begin."""
        instruments = np.zeros((draw.size, len(self._packages)), INSTRUMENTS)
        for number, key in enumerate(self._packages):
            self._draw_instruments(instruments[:, number], key, draw)
        sites = np.zeros((draw.size, len(self._sites)), SITE)
        fill(
            sites,
            latest=np.nan,
            last_output=np.nan,
            latest_position=np.nan,
            stuck_until=-(2**31),
            lost_at=np.inf,
        )
        for index, site in enumerate(self._sites):
            rows = sites[:, index]
            vessel = None if site.vessel == _OF_A_PORT else self._scenario.vessels[site.vessel]
            sensors = self._packages[site.package]
            interval = draw(sensors.interval, (*site.package, "interval"))
            first = np.ceil(-spin_up / interval - INSTANT)
            fill(
                rows,
                key=draw.keys(
                    f"sensors of {vessel.name} at {site.name}" if vessel else f"sensors at {site.name}"
                ),
                kind=site.kind,
                instruments=list(self._packages).index(site.package),
                interval=interval,
                latency=draw(sensors.latency, (*site.package, "latency")),
                first=first,
                measured=first,
                delivered=first,
            )
            if site.kind == STATION:
                place = (vessel.stations if vessel else self._scenario.ports)[site.number].position
                key = (*(("vessels", site.vessel, "stations") if vessel else ("ports",)), site.number)
                rows["position"] = to_normal(
                    *(draw(getattr(place, a), (*key, "position", a)) for a in ("lat", "lon"))
                )
            elif site.kind == DRONE and vessel and vessel.drones:
                _draw_drone(rows, vessel.drones, site, first_patrol[site.vessel], spin_up, draw)
        return sites, instruments, self._draw_faults(sites, draw)

    def _sites_of(self, index: int) -> Iterator[_Site]:
        vessel, key = self._scenario.vessels[index], ("vessels", index)

        def package(sensors: Sensors | None, *owner: str | int) -> Key:
            own = (*key, "sensors") if sensors is None else (*key, *owner, "sensors")
            self._packages[own] = sensors or vessel.sensors
            return own

        yield _Site(index, "ship", ABOARD, 0, package(None))
        if vessel.drones:
            for number, name in enumerate(vessel.drones.names):
                yield _Site(index, name, DRONE, number, package(vessel.drones.sensors, "drones"))
        for number, station in enumerate(vessel.stations):
            yield _Site(index, station.name, STATION, number, package(station.sensors, "stations", number))

    def _draw_instruments(self, rows: np.ndarray, package: Key, draw: Draws) -> None:
        rows["cap"] = np.inf
        for name, instrument in self._instruments[package].items():
            key = (*package, name)
            values: dict[str, Any] = {
                "drift_rate": 1 / draw(instrument.drift_time, (*key, "drift_time")),
                "rounding": draw(instrument.rounding, (*key, "rounding")),
                "dropout": draw(instrument.dropout, (*key, "dropout")),
            }
            for error, spread in (("noise", instrument.noise), ("drift", instrument.drift)):
                values[f"relative_{error}" if spread.relative else error] = draw(spread.amount, (*key, error))
            if instrument.cap is not None:
                values["cap"] = draw(instrument.cap, (*key, "cap"))
            if instrument.stuck:
                values["stick_rate"] = 1 / draw(instrument.stuck.every, (*key, "stuck", "every"))
                values["stick_time"] = draw(instrument.stuck.for_, (*key, "stuck", "for"))
            for field, value in values.items():
                rows[field][:, INDEX[name]] = value
        rows["can_fail"] = (rows["dropout"] + rows["stick_rate"]).any(axis=-1)

    def _draw_faults(self, sites: np.ndarray, draw: Draws) -> np.ndarray:
        faults = np.zeros((draw.size, 0), FAULT)
        for index, vessel in enumerate(self._scenario.vessels):
            for number, fault in enumerate(vessel.faults):
                site = self.ranges[index, 0] + vessel.site_names.index(fault.site)
                faults = add_fault(faults, sites, site, fault, ("vessels", index, "faults", number), draw)
        for index, port in enumerate(self._scenario.ports):
            for number, fault in enumerate(port.faults):
                site = self.ranges[-1, 1] + index
                faults = add_fault(faults, sites, site, fault, ("ports", index, "faults", number), draw)
        return faults


def add_fault(
    faults: np.ndarray, sites: np.ndarray, site: int, fault: Fault, key: Key, draw: Draws
) -> np.ndarray:
    """The table of FAULT rows with one more; a lost drone is marked in `sites` instead."""
    start = draw(fault.at, (*key, "at"))
    if fault.fault == "lost":
        sites["lost_at"][:, site] = np.minimum(sites["lost_at"][:, site], start)
        return faults
    longer = np.zeros((len(faults), faults.shape[1] + 1), FAULT)
    longer[:, :-1] = faults
    fill(
        longer[:, -1],
        site=site,
        kind=FAULT_KINDS.index(fault.fault),
        variable=INDEX[fault.sensor] if fault.sensor else -1,
        start=start,
        end=np.inf if fault.for_ is None else start + draw(fault.for_, (*key, "for")),
    )
    if fault.bias:
        longer["relative_bias" if fault.bias.relative else "bias"][:, -1] = draw(
            fault.bias.amount, (*key, "bias")
        )
    return longer


def _draw_drone(
    rows: np.ndarray, drones: Drones, site: _Site, first_patrol: int, spin_up: float, draw: Draws
) -> None:
    key = ("vessels", site.vessel, "drones")
    limits = {name: draw(getattr(drones, name), (*key, name)) for name in _DRONE_LIMITS}
    fill(rows, ideal=drones.ideal, airspeed=draw(drones.speed, (*key, "speed")), **limits)
    rows["battery"] = rows["endurance"]
    if (patrol := site.number - len(drones.bearings)) >= 0:
        first = first_patrol + sum(map(len, drones.patrols[:patrol]))
        fill(rows, patrol=(first, first + len(drones.patrols[patrol])), patrol_leg=first)
        return
    bearing = draw(drones.bearings[site.number], (*key, "bearings", site.number))
    fill(
        rows, station=draw(drones.offset, (*key, "offset")) * toward(bearing), turns_with_ship=drones.relative
    )
    if drones.ideal:
        fill(rows, state=HOLDING, flown_to=-spin_up - 1)  # so that it is placed before the first reading


_DRONE_LIMITS = ("endurance", "reserve", "recharge", "max_wind", "max_rain")
