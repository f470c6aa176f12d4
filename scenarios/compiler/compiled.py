"""A scenario made ready to draw worlds from."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...agents.planner import Planner
from ...forecasters.baselines import LatestMap, LatestReading, Persistence
from ...forecasters.models import check_diet, check_maps
from ...sim.clock import CLOCK, INSTANT, ticks_per_step
from ...sim.data.grids.axes import Box
from ...sim.errors import InputError, suggest
from ...sim.land import Area
from ...sim.plugins import Choice, ClearingForecaster, MapForecaster
from ...sim.records import fill
from ...sim.sensors.tables import MAP_SENSOR
from ...sim.variables import SENSED, SUN
from ...sim.vessels.tables import FIXED, SHIP, WAYPOINT
from ...sim.world import RewardWeights, Setup, VesselSetup, Worlds
from ..distributions import bounds
from ..registry import Catalogue, Registry
from ..schema import Scenario, Use
from ..source import Key
from .calls import place_calls, warn_of_stray_calls
from .caps import refuse_limits_above, warn_of_limits_above
from .climate import ClimatePlan, warn_of_misplaced_climate
from .conditioning import Conditioning
from .draws import MAX_DRAWS, Draws, is_drawn
from .maps import MapPlan, joined_box
from .ocean import OceanPlan
from .ports import PortPlan
from .replay import Replayed, box_around
from .requirements import RequirementPlan
from .routes import RoutePlan, draw_patrols
from .sea_routes import SeaWay, check_arrival, sea_way, warn_of_distance
from .sensors import SensorPlan
from .ships import check_sea_room, draw_ship, warn_of_speeds
from .stored_uniforms import StoredUniforms
from .traffic import RecordedTraffic
from .weather import draw_weather

# Replayed data is loaded this far around the routes: degrees, or a share of their extent if that is more,
# up to so many degrees.
_LEAST_MARGIN, _MARGIN_SHARE, _MOST_MARGIN = 2.0, 0.8, 25.0

log = logging.getLogger("offing")


class Draw(NamedTuple):
    """A batch of worlds, and what was drawn for them, by scenario key."""

    worlds: Worlds
    parameters: dict[str, np.ndarray]
    uniforms: dict[str, np.ndarray]
    redraws: np.ndarray  # how often each world was drawn again as it could not be sailed, or for `at_start`
    places: dict[str, Key]

    def present(self, name: str, copies: int) -> np.ndarray:
        """Which copies exist, by world and copy. `name` is a storm's or fog bank's key, or one under it."""
        counts = self.parameters.get(".".join([*name.split(".")[:3], "count"]), copies)
        return np.arange(copies) < np.reshape(counts, (-1, 1))


class CompiledScenario:
    """Reads the files that a scenario names and finds its plug-ins, once for any number of worlds."""

    def __init__(
        self, scenario: Scenario, registry: Registry | None = None, *, map_history: float | None = None
    ) -> None:
        """With a `map_history`, the first vessel has wind maps from so many seconds before the start."""
        self.scenario, self.registry = scenario, registry or Registry()
        self.uses: dict[Key, tuple[Use, Choice[Any]]] = {}  # each plug-in, as typed and as found
        self._routes = [RoutePlan(scenario, index) for index in range(len(scenario.vessels))]
        self._sensors, self._requirements = SensorPlan(scenario), RequirementPlan(scenario)
        self._vessels = tuple(map(self._set_up_vessel, range(len(scenario.vessels))))
        self._tick = scenario.step / ticks_per_step(scenario.step)

        plugins = [choice.example for own in self._vessels for choice in (own.agent, *own.forecasters)]
        readers = [one for one in plugins if not isinstance(one, MapForecaster)]
        history = max(one.history for one in readers if not isinstance(one, ClearingForecaster))
        port_history = max(one.history for one in readers) if scenario.ports else history
        self._readings_kept = self._sensors.readings_kept(port_history, self._tick)
        self._ports, self.conditioning = PortPlan(scenario, port_history), Conditioning(scenario)
        needed = history + self._sensors.longest_delay if history else 0.0
        self._spin_up_ticks = math.ceil(
            (needed if scenario.spin_up is None else scenario.spin_up) / self._tick - INSTANT
        )
        self.spin_up = self._spin_up_ticks * self._tick
        self._lookback = max(self.spin_up, self._ports.lookback)
        earliest, latest = bounds(scenario.start)
        self._window = earliest - self._lookback, latest + bounds(scenario.duration)[1]
        self.replayed = Replayed(scenario, *self._window)
        refuse_limits_above(self.replayed.visibility_cap, scenario)
        self._ports.check_record(self.replayed)
        named = {"world": Area.world(), "none": Area.empty()}
        self.land = (
            named[scenario.land] if isinstance(scenario.land, str) else self._area(scenario.land, ("land",))
        )
        self.zones = {
            zone.name: self._area(zone.file, ("zones", n, "file")) for n, zone in enumerate(scenario.zones)
        }
        self._no_go = {
            zone.name: self.zones[zone.name] for zone in scenario.zones if zone.speed_limit is None
        }
        self._ways: dict[int, SeaWay] = {}
        self._ways = {n: way for n in range(len(self._vessels)) if (way := self._find_way(n))}
        plans = (
            self._plan_maps(index, None if index else map_history) for index in range(len(self._vessels))
        )
        self.maps = {index: plan for index, plan in enumerate(plans) if plan}  # by vessel
        self.ocean = OceanPlan(scenario, self.replayed, self._window)
        self._climate = scenario.weather.climate and ClimatePlan(scenario.weather, scenario.weather.climate)
        self.traffic = RecordedTraffic(scenario, self.region) if scenario.traffic else None

        self.requirements = self._requirements.setups
        self._checked_once = False
        with scenario.source.locating(("uniforms",)):
            self._stored_uniforms = StoredUniforms(scenario.uniforms)

    @cached_property
    def setup(self) -> Setup:
        vessels, region = list(self._vessels), self.region(_LEAST_MARGIN, _MARGIN_SHARE)
        for sensor, (index, plan) in enumerate(self.maps.items()):
            vessels[index] = replace(vessels[index], maps=plan.stream(sensor, self.land))
        return Setup(
            step=self.scenario.step,
            spin_up_ticks=self._spin_up_ticks,
            readings_kept=self._readings_kept,
            land=self.land,
            zones=self.zones,
            replay=self.replayed.pack(*self._window, region, self._mapped_extent(region)),
            vessels=tuple(vessels),
            requirements=self.requirements,
            reward=RewardWeights(**dict(self.scenario.reward)),
            traffic=self.traffic.pack() if self.traffic else None,
            ports=self._ports.names,
            has_ocean=self.ocean.exists,
            has_climate=bool(self._climate),
            traffic_names=self.traffic.names if self.traffic else (),
        )

    def sources(self) -> dict[str, str]:
        """Where each quantity's background comes from, and any traffic."""
        traffic = {"traffic": self.traffic.source()} if self.traffic else {}
        climate = self._climate.sources(self.replayed.fields) if self._climate else {}
        return self.replayed.sources() | climate | self.ocean.sources() | traffic

    def draw(
        self,
        seeds: ArrayLike,
        uniforms: Mapping[str, np.ndarray] | None = None,
        omitted: np.ndarray | None = None,
        *,
        sailing: bool = True,
    ) -> Draw:
        """One world for each seed. `uniforms` stand in for the seeds' own, by the names in `Draw.uniforms`.

        `omitted` masks storms and fog banks, by world and then by entry and copy.
        Without `sailing`, a voyage that no draw makes possible is no error, so that its weather can be had.
        """
        seeds = _checked(seeds)
        given = uniforms or self._stored_uniforms.of(seeds)
        own_seeds, redraws = seeds, np.zeros(len(seeds), int)
        if given or omitted is not None:
            self.conditioning.refuse_search()
        elif self.conditioning.wanted:
            seeds, redraws = self.conditioning.stand_ins(
                seeds, self.setup, partial(self._draw_worlds, sailing=False)
            )
        draws = Draws(seeds, given, omitted=omitted)
        worlds = self._draw_worlds(draws, sailing)
        drawn = Draw(worlds, draws.values, draws.uniforms, redraws, draws.places)
        for name in draws.given.keys() - draws.uniforms.keys():
            raise InputError(f"Nothing is drawn for {name!r}. {suggest(name, draws.uniforms)}")
        rows = np.arange(len(seeds))
        for attempt in range(1, MAX_DRAWS + 1):
            objections = [objection for objection in draws.objections if sailing or objection.by_chance]
            if not objections:
                break
            worst = min(objections, key=lambda objection: objection.by_chance)
            if not worst.by_chance or attempt == MAX_DRAWS:
                row = int(worst.rows.argmax())
                tried = (
                    f"None of {MAX_DRAWS} draws for seed {seeds[rows[row]]} can be sailed. " * worst.by_chance
                )
                raise self.scenario.source.error(worst.key, tried + worst.explain(row))
            rows = rows[np.any([objection.rows for objection in objections], axis=0)]
            draws = Draws(seeds[rows], {}, attempt, None if omitted is None else omitted[rows])
            drawn.worlds.put(rows, self._draw_worlds(draws, sailing))
            drawn.redraws[rows] += 1
            for kept, new in ((drawn.parameters, draws.values), (drawn.uniforms, draws.uniforms)):
                for name in kept:
                    kept[name][rows] = new[name]
        worlds.clocks["seed"] = own_seeds
        if sailing and not self._checked_once:
            warn_of_speeds(drawn.worlds, [vessel.name for vessel in self.scenario.vessels])
            warn_of_limits_above(self.replayed.visibility_cap, self.scenario, drawn.worlds.ships[0])
            self._warn_of_distances(drawn.worlds)
            warn_of_stray_calls(self.scenario, drawn.worlds)
            if self._climate:
                warn_of_misplaced_climate(drawn.worlds)
            self._checked_once = True
        return drawn

    def _draw_worlds(self, draw: Draws, sailing: bool) -> Worlds:
        scenario = self.scenario
        start, duration = draw(scenario.start, ("start",)), draw(scenario.duration, ("duration",))
        clocks = np.zeros(draw.size, CLOCK)
        fill(
            clocks,
            seed=draw.seeds,
            duration=duration,
            tick=self._tick,
            ticks=-self._spin_up_ticks,
            now=-self.spin_up,
            traffic_start=self.traffic.draw(start, duration, draw) if self.traffic else 0.0,
        )
        skies, systems = draw_weather(scenario.weather, start, self.replayed, draw)
        if self._climate:
            self._climate.draw(skies, draw)
        systems = self.ocean.draw(skies, systems, draw)
        self._check_times(skies["start"] - self._lookback, skies["start"] + duration, draw)

        ships, waypoints, first_patrol = self._draw_fleet(draw, sailing)
        ships["passage_time"] = np.where(
            ships["status"] == FIXED, clocks["duration"][:, None], ships["passage_time"]
        )
        ships["sites"] = self._sensors.ranges
        sites, instruments, faults = self._sensors.draw(self.spin_up, first_patrol, draw)
        checks, comparisons, limits = self._requirements.draw(ships, duration, draw)
        map_sensors = np.zeros((draw.size, len(self.maps)), MAP_SENSOR)
        for rows, plan in zip(map_sensors.T, self.maps.values(), strict=True):
            plan.draw(rows, draw)
        sensing = sites, instruments, faults
        ports, servers = self._ports.draw(sites, self.replayed, draw)
        return Worlds(
            clocks,
            skies,
            systems,
            ships,
            waypoints,
            limits,
            *sensing,
            checks,
            comparisons,
            map_sensors,
            ports,
            servers,
            place_calls(scenario, ships, waypoints, ports),
        )

    def _draw_fleet(self, draw: Draws, sailing: bool) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """SHIP rows; WAYPOINT rows, each route followed by its drones' patrols; and where those begin."""
        vessels = self.scenario.vessels
        ships, parts, first_patrol, used = np.zeros((draw.size, len(vessels)), SHIP), [], [], 0
        for index, (vessel, plan) in enumerate(zip(vessels, self._routes, strict=True)):
            route = np.zeros((draw.size, len(plan.names)), WAYPOINT)
            route[:], lat, lon = plan.draw(draw)
            draw_ship(ships[:, index], route, used, vessel, plan, ("vessels", index), draw)
            if plan.by_chance or (sailing and not self._checked_once):
                self._check_route(plan, lat, lon, draw)
            parts += [route, patrols := draw_patrols(vessel, ("vessels", index), draw)]
            first_patrol.append(used + route.shape[1])
            used = first_patrol[-1] + patrols.shape[1]
        check_sea_room(ships, [vessel.name for vessel in vessels], self._routes, draw)
        return ships, np.concatenate(parts, axis=1, dtype=WAYPOINT), first_patrol

    def _warn_of_distances(self, worlds: Worlds) -> None:
        for index, way in self._ways.items():
            ship = worlds.ships[0, index]
            ordered = worlds.waypoints["speed"][
                0, ship["first_waypoint"] + 1 : ship["last_waypoint"] + 1
            ].max()
            speed, duration = min(ordered, ship["top_speed"]), worlds.clocks["duration"][0]
            warn_of_distance(self._vessels[index].name, way, speed, duration)

    def _check_times(self, start: np.ndarray, end: np.ndarray, draw: Draws) -> None:
        advice = (
            ", with its spin-up. Change start, duration or spin_up"
            if self.spin_up
            else ". Change start or duration"
        )
        if self._lookback > self.spin_up:
            advice = ", with the past readings of its ports. Change start, duration or their warm_up"
        for name in self.replayed.required:
            remedy = "add data" if name in self.replayed.grids else "add data, or take only other `variables`"
            draw.object(
                self.replayed.lacks_time(name, start, end),
                self.replayed.key(name),
                lambda row, name=name, remedy=remedy: (
                    f"{self.replayed.explain_time(name, start[row], end[row])[:-1]}{advice}, or {remedy}."
                ),
                by_chance=is_drawn(self.scenario.start, self.scenario.duration),
            )

    def _check_route(self, plan: RoutePlan, lat: np.ndarray, lon: np.ndarray, draw: Draws) -> None:
        if not plan.is_station:
            plan.check_water(lat, lon, self.land, self._no_go, draw)
        if self.replayed.grids:
            lat, lon = plan.along(lat, lon)
        for name in self.replayed.grids:
            outside = self.replayed.lacks_place(name, lat, lon)

            def explain(row: int, name: str = name, outside: np.ndarray = outside) -> str:
                point = row % len(lat), outside[row % len(lat)].argmax()
                return self.replayed.explain_place(name, lat[point], lon[point])

            draw.object(outside.any(axis=1), plan.key, explain, by_chance=plan.by_chance)

    def region(self, least_margin: float, margin_share: float = 0.0) -> Box:
        """A box around the routes, patrols and stations. Its margin is degrees, or a share of its size."""
        points = [self._extremes(index) for index in range(len(self._routes))]
        for vessel in self.scenario.vessels:
            patrolled = (
                [point for patrol in vessel.drones.patrols for point in patrol] if vessel.drones else []
            )
            fixed = [*patrolled, *(station.position for station in vessel.stations)]
            points += [np.array([bounds(place.lat), bounds(place.lon)]) for place in fixed]
        points += [
            np.array([bounds(port.position.lat), bounds(port.position.lon)]) for port in self.scenario.ports
        ]
        lat, lon = np.concatenate(points, axis=1)
        south, north, west, east = box_around(lat, lon, 0)
        margin = margin_share * max(north - south, east - west)
        # Where a drawn route will lead is not known yet.
        most = (
            math.inf if any(plan.by_chance and plan.finds_its_way for plan in self._routes) else _MOST_MARGIN
        )
        return box_around(lat, lon, max(least_margin, min(margin, most)))

    def _extremes(self, index: int) -> np.ndarray:
        """Latitudes and longitudes along a vessel's route, or along the way that it will take."""
        if way := self._ways.get(index):
            return np.array([way.lat, way.lon])
        return np.reshape(self._routes[index].extremes(), (2, -1))

    def _find_way(self, index: int) -> SeaWay | None:
        agent, plan = self._vessels[index].agent.example, self._routes[index]
        if not isinstance(agent, Planner):
            return None
        plan.finds_its_way = True
        check_arrival(self.scenario, index, agent)
        # A short passage can be a long way round, which matters if there is more data than would be loaded.
        near, far = (self.replayed.within(self.region(margin)) for margin in (_LEAST_MARGIN, _MOST_MARGIN))
        more_data, no_go = bool(self.replayed.grids) and near != far, list(self._no_go.values())
        return sea_way(self.scenario, index, plan, agent, self.land, no_go, even_if_short=more_data)

    def _set_up_vessel(self, index: int) -> VesselSetup:
        vessel, key = self.scenario.vessels[index], ("vessels", index)
        agent = self._choose(self.registry.agents, vessel.agent, (*key, "agent"))
        forecasters = tuple(
            self._choose(self.registry.forecasters, use, (*key, "forecasters", number))
            for number, use in enumerate(vessel.forecasters)
        )
        for number, choice in enumerate(forecasters):
            if isinstance(choice.example, MapForecaster):
                continue
            with self.scenario.source.locating((*key, "forecasters", number)):
                interval = self._sensors.longest_interval(index)
                if isinstance(choice.example, ClearingForecaster):
                    if not (ports := self.scenario.ports_of(index)):
                        log.warning(
                            "%s says when a port will reopen, and %s calls at none.",
                            choice.label,
                            vessel.name,
                        )
                        continue
                    interval = max(bounds(port.sensors.interval)[1] for port in ports)
                for note in check_diet(choice.example, choice.label, interval, (*SENSED, SUN)):
                    log.info(note)
        if vessel.sensors.maps or any(isinstance(choice.example, MapForecaster) for choice in forecasters):
            forecasters = tuple(part for choice in forecasters for part in _with_maps(choice))
        return VesselSetup(vessel.name, vessel.site_names, self._routes[index].names, agent, forecasters)

    def _plan_maps(self, index: int, history: float | None) -> MapPlan | None:
        scenario, own = self.scenario, self._vessels[index].forecasters
        wanted = [choice.example.history for choice in own if isinstance(choice.example, MapForecaster)]
        if not (wanted or history is not None or scenario.vessels[index].sensors.maps):
            return None
        route, wind = tuple(self._extremes(index)), self.replayed.grids.get("wind")
        plan = MapPlan(scenario, index, route, wind, max([history or 0.0, *wanted]))
        if plan.misses_route and history is None:  # or else only its maps are wanted, and it does not sail
            log.warning(
                "The route of %s leaves its wind maps. Off them, forecasts repeat the nearest cell.",
                scenario.vessels[index].name,
            )
        for key, (_, choice) in self.uses.items():
            if key[1] == index and isinstance(choice.example, MapForecaster):
                with scenario.source.locating(key):
                    for note in check_maps(
                        choice.example, choice.label, plan.settings.interval, plan.spacing
                    ):
                        log.info(note)
        return plan

    def _mapped_extent(self, region: Box) -> tuple[float, float, Box] | None:
        """The window and the box in which the wind is needed, if any vessel has maps of it."""
        if not (reaches := [plan.reach for plan in self.maps.values()]):
            return None
        start, end = self._window
        boxes = [region, *(reach.box for reach in reaches)]
        return start - max(reach.before for reach in reaches), end, joined_box(boxes)

    def _choose(self, catalogue: Catalogue, use: Use, key: Key) -> Choice[Any]:
        with self.scenario.source.locating(key):
            choice = catalogue.choose(use, self.scenario.source.folder_for(key))
        self.uses[key] = use, choice
        return choice

    def _area(self, path: Path, key: Key) -> Area:
        with self.scenario.source.locating(key):
            return Area.from_geojson(path)


def _with_maps(choice: Choice[Any]) -> list[Choice[Any]]:
    """On a vessel with maps, `persistence` holds the latest one, and the latest readings of visibility."""
    if type(choice.example) is not Persistence:
        return [choice]
    return [replace(choice, make=part, example=part()) for part in (LatestReading, LatestMap)]


def _checked(seeds: ArrayLike) -> np.ndarray:
    given = np.atleast_1d(seeds)
    if (
        given.dtype.kind not in "iu"
        or given.ndim != 1
        or not len(given)
        or given.min() < 0
        or given.max() >= 2**63
    ):
        raise InputError(f"A seed is a whole number from 0 to {2**63 - 1}.")
    return given.astype(np.uint64)
