"""The record of one world as tables, with UTC times and SI units in the column names."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..clock import INSTANT
from ..earth import to_lat_lon
from ..engine import Engine
from ..errors import InputError, suggest
from ..events import PORT_OPENED, Event, describe_event
from ..forecasts.forecast import Forecast
from ..records import bearing_of
from ..sensors.maps import WindMaps
from ..sensors.tables import DOCKED, DRONE, DRONE_STATES, FAULT_KINDS, LOST
from ..variables import INDEX, SENSED, VARIABLES
from ..vessels.tables import COLLIDED, OUTCOMES, PENDING
from ..weather.model import Weather
from .ports import CLEARING_LEADS, STATE_COLUMNS
from .recorder import Recorder
from .verification import Whereabouts, verify


def utc(start: float, seconds: Any) -> pd.DatetimeIndex:
    """Seconds from a Unix time, to the microsecond."""
    micro = round(start * 1e6) + np.rint(np.multiply(seconds, 1e6)).astype(np.int64)
    return pd.DatetimeIndex(micro.view("M8[us]"), tz="UTC")


def weather_columns(values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {VARIABLES[name].column: column.astype(float) for name, column in values.items()}


def _named(names: Sequence[str], index: np.ndarray) -> Any:
    return pd.array(names, dtype="str").take(index)


class Recording:
    """Each table is built when it is first read."""

    def __init__(self, engine: Engine, recorder: Recorder) -> None:
        self.setup, self.worlds = engine.setup, engine.worlds.take(np.array([0]))
        self.weather = Weather(self.worlds.skies, self.worlds.systems[0], self.setup.replay)
        self._start = self.weather.start
        self._fixes, self._places = recorder.fixes.rows(), recorder.whereabouts.rows()
        self._deliveries, self._events = recorder.deliveries.rows(), list(recorder.happened)
        self._histories = [
            (feed.vessel, feed.choice, list(history))
            for feed, history in zip(engine.feeds, recorder.forecasts, strict=True)
        ]
        self._notes = [list(pilot.notes.get(0, ())) for pilot in engine.pilots]
        self._vessels = [vessel.name for vessel in self.setup.vessels]
        self._site_names = [name for vessel in self.setup.vessels for name in vessel.site_names]
        self._site_vessels = [vessel.name for vessel in self.setup.vessels for _ in vessel.site_names]
        self._site_names += self.setup.ports
        self._site_vessels += [""] * len(self.setup.ports)
        self._port_states = np.reshape(recorder.ports.states, (-1, len(STATE_COLUMNS)))
        self._clearings = [(feed, list(history)) for feed, history in recorder.ports.forecasts.items()]

    @property
    def start(self) -> pd.Timestamp:
        return utc(self._start, [0]).to_list()[0]

    @cached_property
    def path(self) -> pd.DataFrame:
        """Each vessel's state and true weather at every tick, and every 20 s or less through a turn."""
        fixes = self._fixes[np.argsort(self._fixes["vessel"], kind="stable")]
        lat, lon = to_lat_lon(fixes["position"])
        weather, _ = self.weather.at_normals(fixes["time"], fixes["position"], VARIABLES)
        columns = {
            "time": utc(self._start, fixes["time"]),
            "elapsed_s": fixes["time"],
            "vessel": _named(self._vessels, fixes["vessel"]),
            "lat": lat,
            "lon": lon,
            "heading_deg": bearing_of(fixes["heading"]),
            "speed_ms": fixes["speed"],
            "distance_m": fixes["distance"],
            "fuel_kg": fixes["fuel"],
        }
        return pd.DataFrame(columns | weather_columns(weather))

    @cached_property
    def track(self) -> pd.DataFrame:
        """The rows of `path` at each step, and at the exact end of each voyage."""
        path = self.path
        on_step = (path["elapsed_s"].to_numpy() + INSTANT) % self.setup.step <= 2 * INSTANT
        return path.loc[on_step | ~path["vessel"].duplicated(keep="last").to_numpy()].reset_index(drop=True)

    @cached_property
    def sites(self) -> pd.DataFrame:
        """Where each sensor site is at every tick, with a drone's state and the share left of its battery."""
        places = self._places[np.argsort(self._places["site"], kind="stable")]
        is_drone = self.worlds.sites["kind"][0, places["site"]] == DRONE
        return pd.DataFrame(
            {
                **self._site_columns(
                    places["time"], places["site"], places["position"], places["state"] == LOST
                ),
                "state": _named([*DRONE_STATES, ""], np.where(is_drone, places["state"], len(DRONE_STATES))),
                "battery_fraction": np.where(
                    is_drone & ~np.isin(places["state"], (DOCKED, LOST)), places["battery"], np.nan
                ),
            }
        )

    @cached_property
    def readings(self) -> pd.DataFrame:
        """Every delivered reading, those of the spin-up included. A missing value is NaN."""
        order = np.lexsort((self._deliveries["site"], self._reading_times))
        deliveries, time = self._deliveries[order], self._reading_times[order]
        sites = self.worlds.sites[0]
        lost = time >= sites["lost_at"][deliveries["site"]]
        return pd.DataFrame(
            {
                **self._site_columns(time, deliveries["site"], deliveries["position"], lost),
                "delivered": utc(self._start, time + sites["latency"][deliveries["site"]]),
                **{VARIABLES[name].column: deliveries["values"][:, INDEX[name]] for name in SENSED},
            }
        )

    @property
    def forecasts(self) -> pd.DataFrame:
        """What each forecaster said of each site and lead, beside the truth where the site then was."""
        return self._verified[0]

    @property
    def scores(self) -> pd.DataFrame:
        """Errors by forecaster, variable and lead, over all of a vessel's sites."""
        return self._verified[1]

    @cached_property
    def ports(self) -> pd.DataFrame:
        """Each port's state at every tick. Berths and pilots that have no limit are NaN."""
        columns: dict[str, Any] = dict(zip(STATE_COLUMNS, self._port_states.T, strict=True))
        columns["port"] = _named(self.setup.ports, columns["port"].astype(int))
        table = pd.DataFrame({"time": utc(self._start, columns["elapsed_s"]), **columns})
        return table.astype({"open": bool, "queue": int})

    @cached_property
    def clearing(self) -> pd.DataFrame:
        """Each forecast's chance that its port opens within each lead, and whether it did, if known."""
        issues = [(feed, one) for feed, history in self._clearings for one in history]
        issued, openings = np.array([one.issued for _, one in issues]), self._openings()
        opened_at = np.array(
            [openings[f.port][openings[f.port].searchsorted(one.issued, "right")] for f, one in issues]
        )
        valid = issued[:, None] + CLEARING_LEADS
        opened = opened_at[:, None] <= valid + INSTANT
        names = {
            "forecaster": [one.forecaster for _, one in issues],
            "vessel": [self._vessels[feed.vessel] for feed, _ in issues],
            "port": [self.setup.ports[feed.port] for feed, _ in issues],
        }
        issue, lead = np.indices(valid.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                **{name: _named(values, issue) for name, values in names.items()},
                "issued": utc(self._start, issued[issue]),
                "lead_s": CLEARING_LEADS[lead],
                "chance": np.ravel([one.chance_by(one.issued + CLEARING_LEADS) for _, one in issues]),
                "opened": np.where(opened | (valid <= self.worlds.clocks["now"][0]), opened, np.nan).ravel(),
            }
        )

    def _openings(self) -> list[np.ndarray]:
        """By port, and ending with inf."""
        opened = [(number, time) for time, _, happening, number in self._events if happening == PORT_OPENED]
        return [
            np.array([*(t for n, t in opened if n == port), np.inf]) for port in range(len(self.setup.ports))
        ]

    def forecast(
        self, forecaster: str, time: float, vessel: str | None = None, variable: str = "wind_speed"
    ) -> Forecast | None:
        """The forecast that a vessel (the first, by default) held at so many seconds from the start.

        With maps, `persistence` issues two, and `variable` chooses between them.
        """
        histories = sorted(self._histories, key=lambda entry: variable in entry[1].example.gives)
        own = {c.label: past for v, c, past in histories if self._vessels[v] == (vessel or self._vessels[0])}
        if forecaster not in own:
            raise InputError(
                f"No forecaster {forecaster!r} issued forecasts there. {suggest(forecaster, own)}"
            )
        held = bisect_right(own[forecaster], time + INSTANT, key=lambda entry: entry[0])
        return own[forecaster][held - 1][1] if held else None

    def maps(self, vessel: str | None = None) -> WindMaps | None:
        """The maps of the wind that were sent to a vessel (the first, by default), if it takes any."""
        if vessel not in (None, *self._vessels):
            raise InputError(f"Unknown vessel {vessel!r}. {suggest(str(vessel), self._vessels)}")
        index = self._vessels.index(vessel or self._vessels[0])
        return self.setup.vessels[index].maps and WindMaps.of(self.setup, self.worlds, 0, index)

    @cached_property
    def events(self) -> pd.DataFrame:
        logged = (describe_event(self.setup, event) for event in self._events)
        said = zip(self._vessels, self._notes, strict=True)
        notes = (Event(time, vessel, "note", text) for vessel, own in said for time, text in own)
        rows = sorted([*logged, *notes, *self._fault_events(), *self._endings()], key=lambda row: row[0])
        table = pd.DataFrame(rows, columns=["elapsed_s", "vessel", "event", "subject"])
        table = table.astype({"elapsed_s": float, "vessel": "str", "event": "str", "subject": "str"})
        table.insert(0, "time", utc(self._start, table["elapsed_s"].to_numpy()))
        return table

    @cached_property
    def _reading_times(self) -> np.ndarray:
        return self._deliveries["number"] * self.worlds.sites["interval"][0, self._deliveries["site"]]

    def _site_columns(
        self, time: np.ndarray, site: np.ndarray, position: np.ndarray, lost: np.ndarray
    ) -> dict[str, Any]:
        lat, lon = np.where(lost, np.nan, to_lat_lon(position))
        names = {"vessel": _named(self._site_vessels, site), "site": _named(self._site_names, site)}
        return {"time": utc(self._start, time), "elapsed_s": time, **names, "lat": lat, "lon": lon}

    @cached_property
    def _verified(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        tables, scores = [], []
        for vessel, choice, history in self._histories:
            first, last = self.worlds.ships["sites"][0, vessel]
            sites = [self._whereabouts(site) for site in range(first, last)]
            rows, columns, errors = verify(history, choice.example, sites, self.weather, self.setup.step)
            who = {"forecaster": choice.label, "vessel": self._vessels[vessel]}
            when = {
                "issued": utc(self._start, rows.issued),
                "valid": utc(self._start, rows.issued + rows.lead),
            }
            site = _named(self._site_names, rows.site + first)
            tables.append(
                pd.DataFrame({**who, "site": site, **when, "lead_s": rows.lead, **columns}, copy=False)
            )
            scores += [who | row for row in errors]
        if not tables:
            names, never = {"forecaster": "str", "vessel": "str", "site": "str"}, utc(0, [])
            tables = [
                pd.DataFrame(
                    {**dict.fromkeys(names, ()), "issued": never, "valid": never, "lead_s": []}
                ).astype(names)
            ]
        headings = ["forecaster", "vessel", "variable", "lead_s", "count", "bias", "mae", "rmse", "skill"]
        return pd.concat(tables, ignore_index=True), pd.DataFrame(scores, columns=headings)

    def _whereabouts(self, site: int) -> Whereabouts:
        places, own = self._places["site"] == site, self._deliveries["site"] == site
        settings, state = self.worlds.sites[0, site], self._places["state"][places]
        present = (settings["kind"] != DRONE) | ((state != DOCKED) & (state != LOST))
        delivered = self._reading_times[own] + settings["latency"]
        return Whereabouts(
            self._places["time"][places],
            self._places["position"][places],
            present,
            delivered,
            self._deliveries["values"][own],
        )

    def _fault_events(self) -> Iterator[Event]:
        now = self.worlds.clocks["now"][0]
        for fault in self.worlds.faults[0]:
            vessel, site = self._site_vessels[fault["site"]], self._site_names[fault["site"]]
            subject = site if fault["variable"] < 0 else f"{site} {SENSED[fault['variable']]}"
            ended = min(now, self.worlds.ships["ended_at"][0, self._vessels.index(vessel)]) if vessel else now
            for time, kind in ((fault["start"], FAULT_KINDS[fault["kind"]]), (fault["end"], "recovered")):
                if time <= ended:
                    yield Event(time, vessel, f"sensor_{kind}", subject)

    def _endings(self) -> Iterator[Event]:
        others = [*self._vessels, *self.setup.traffic_names]
        for name, ship in zip(self._vessels, self.worlds.ships[0], strict=True):
            other = others[ship["struck" if ship["outcome"] == COLLIDED else "closest_to"]]
            if np.isfinite(ship["closest_approach"]) and ship["outcome"] != COLLIDED:
                yield Event(ship["closest_at"], name, "closest_approach", other)
            if ship["outcome"] != PENDING:
                yield Event(
                    ship["ended_at"],
                    name,
                    OUTCOMES[ship["outcome"]],
                    other * int(ship["outcome"] == COLLIDED),
                )
