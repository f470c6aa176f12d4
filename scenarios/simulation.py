"""One recorded world, which users can run to the end or take part in with SimPy processes of their own."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import simpy
from pydantic import ValidationError

from ..sim.earth import to_lat_lon
from ..sim.engine import Engine
from ..sim.errors import InputError, RunError, suggest
from ..sim.events import HAPPENINGS, Event, describe_event
from ..sim.pilots import give_order
from ..sim.plugins import Order, View
from ..sim.recording.recorder import Recorder
from ..sim.sensors.tables import DRONE
from ..sim.vessels.tables import LEFT_DATA, OUTCOMES
from ..sim.weather.model import Weather
from .compiler.draws import Draws
from .compiler.replay import KEY as REPLAY
from .compiler.sensors import add_fault
from .opening import Choices, open_scenario
from .schema import Fault
from .schema.base import problems_in
from .source import dotted

if TYPE_CHECKING:
    from .result import RunResult

Progress = Callable[[float], None]

_STEPS_BETWEEN_NEWS = 16


def run(source: str | Path, *, progress: Progress | None = None, **choices: Unpack[Choices]) -> "RunResult":
    """Simulate a scenario to its end. The arguments are those of `open_scenario`.

    Raises InputError for bad input, and RunError if a plug-in fails, with the run so far as its `result`.
    """
    return Simulation(source, **choices).run(progress)


class Simulation:
    """`env` is its SimPy environment, whose time is seconds from the start."""

    def __init__(self, source: str | Path, **choices: Unpack[Choices]) -> None:
        self.compiled = open_scenario(source, **choices)
        self._drawn = self.compiled.draw([self.compiled.scenario.seed])
        worlds = self._drawn.worlds
        self._recorder = recorder = Recorder(worlds)
        self._engine = engine = Engine(self.compiled.setup, worlds, recorder.events.log)
        recorder.attach(worlds, engine.tracks, engine.readings, engine.feeds, engine.clearing)
        engine.observers += [recorder, self._wake]
        self.env = engine.env
        self.weather = Weather(worlds.skies, worlds.systems[0], engine.setup.replay)
        self._conditions: list[tuple[Callable[[], Any], simpy.Event]] = []
        self._listeners: list[tuple[str, str | None, simpy.Event]] = []
        self._announced = 0
        self._over, self._outcomes = worlds.clocks["over"], worlds.ships["outcome"][0]

    @property
    def over(self) -> bool:
        """Whether every vessel has its outcome."""
        return bool(self._over[0])

    def vessel(self, name: str | None = None) -> "VesselHandle":
        """A vessel by name; the first by default."""
        names = [vessel.name for vessel in self._engine.setup.vessels]
        if name is not None and name not in names:
            raise InputError(f"Unknown vessel {name!r}. {suggest(name, names)}")
        return VesselHandle(self._engine, self.weather, 0 if name is None else names.index(name))

    def until(self, condition: Callable[[], Any]) -> simpy.Event:
        """A SimPy event for when a function is true: now, or after the first tick that makes it so."""
        self._engine.start()
        event = self.env.event()
        if condition():
            return event.succeed()
        self._conditions.append((condition, event))
        return event

    def event(self, kind: str, subject: str | None = None) -> simpy.Event:
        """A SimPy event for the next entry of a kind in the log, after the tick in which it falls.

        Its value has the entry's exact `time`, and its `vessel`, `kind` and `subject`.
        """
        if kind not in HAPPENINGS:
            raise InputError(f"Unknown event {kind!r}. {suggest(kind, HAPPENINGS)}")
        setup = self._engine.setup
        subjects = [name for vessel in setup.vessels for name in (*vessel.site_names, *vessel.waypoint_names)]
        subjects += [*setup.ports, *(one.name for one in setup.requirements)]
        if subject not in (None, *subjects):
            raise InputError(f"Nothing is named {subject!r}. {suggest(subject, subjects)}")
        self._listeners.append((kind, subject, event := self.env.event()))
        return event

    def step(self) -> None:
        """Advance by one step of the scenario."""
        try:
            self._engine.step()
        except RunError as error:
            error.result = self.result(failure=str(error))
            raise
        if self.compiled.replayed.grids and LEFT_DATA in self._outcomes:
            raise self._left_data()

    def run(self, progress: Progress | None = None) -> "RunResult":
        """Step to the end. Now and then `progress` is told what share of the duration has passed."""
        duration, steps = self._engine.worlds.clocks["duration"][0], 0
        while not self._over[0]:
            self.step()
            if progress and (steps := steps + 1) % _STEPS_BETWEEN_NEWS == 0:
                progress(min(self.env.now / duration, 1.0))
        return self.result()

    def result(self, failure: str | None = None) -> "RunResult":
        """The run so far."""
        from .result import RunResult

        return RunResult(self.compiled, self._drawn, self._engine, self._recorder, failure)

    def _wake(self) -> None:
        self._engine.retired = self._over[0]
        if self._listeners:
            for row in self._recorder.happened[self._announced :]:
                self._announce(describe_event(self._engine.setup, row))
        self._announced = len(self._recorder.happened)
        if self._conditions:
            for condition, event in self._conditions:
                if condition():
                    event.succeed()
            self._conditions = [waiting for waiting in self._conditions if not waiting[1].triggered]

    def _announce(self, entry: Event) -> None:
        for kind, subject, event in self._listeners:
            if kind == entry.kind and subject in (None, entry.subject):
                event.succeed(entry)
        self._listeners = [waiting for waiting in self._listeners if not waiting[2].triggered]

    def _left_data(self) -> InputError:
        vessel = int(np.argmax(self._outcomes == LEFT_DATA))
        ship = self._engine.worlds.ships[0, vessel]
        lat, lon = to_lat_lon(ship["position"])
        return self.compiled.scenario.source.error(
            REPLAY,
            f"{self._engine.setup.vessels[vessel].name} needs weather at {lat:.3f}, {lon:.3f}, "
            f"{ship['ended_at'] / 3600:.2f} h after the start. That is off the data, in a hole in it, "
            f"or too far from the route to have been loaded. {self.compiled.replayed.coverage_of_voyage()}",
        )


class VesselHandle:
    """A vessel as of the last tick, and the means to act on it at SimPy's present time."""

    def __init__(self, engine: Engine, weather: Weather, index: int) -> None:
        self._engine, self._weather, self._index = engine, weather, index
        self._pilot, self._ship = engine.pilots[index], engine.worlds.ships[0, index]

    @property
    def outcome(self) -> str | None:
        return OUTCOMES[self._ship["outcome"]] or None

    def truth(self, variable: str) -> float:
        """A variable of the true weather at the vessel, in SI."""
        self._engine.start()
        now = self._engine.worlds.clocks["now"][0]
        return float(self._weather.at_normals(now, self._ship["position"], [variable])[0][variable])

    def view(self) -> View:
        """What its agent would be shown."""
        self._engine.start()
        inboxes = self._pilot.inboxes(self._engine.readings)
        return self._pilot.view(0, *(inbox.collect(np.array([0])).of_world(0) for inbox in inboxes))

    def order(
        self, speed: float | None = None, course: float | None = None, heading: float | None = None
    ) -> None:
        """Give an order, in m/s and degrees, that overrules the agent until `release`."""
        self._engine.catch_up()
        give_order(self._ship, Order(speed, course, heading))
        self._pilot.overruled[0] = True

    def release(self) -> None:
        """Go back to the route at its speed, until the agent next says otherwise."""
        self.order()
        self._pilot.overruled[0] = False

    def fail(self, site: str, fault: str, **details: str) -> None:
        """Start a fault now. `details` are a scenario's `sensor`, `bias` and, as `duration`, its `for`."""
        worlds, names = self._engine.worlds, self._engine.setup.vessels[self._index].site_names
        sites = dict(zip(self._engine.setup.ports, worlds.ports["site"][0], strict=True))
        sites |= {name: self._ship["sites"][0] + number for number, name in enumerate(names)}
        if site not in sites:
            raise InputError(f"Unknown site {site!r}. {suggest(site, sites)}")
        index = sites[site]
        if fault == "lost" and worlds.sites["kind"][0, index] != DRONE:
            raise InputError(f"Only a drone can be lost, and {site!r} is not one.")
        typed = {"for" if key == "duration" else key: value for key, value in details.items()}
        try:
            parsed = Fault.model_validate({"at": f"{self._engine.env.now:f} s", "fault": fault, **typed})
        except ValidationError as error:
            raise InputError(" ".join(f"{dotted(key)}: {why}" for key, why in problems_in(error))) from None
        draws = Draws(worlds.clocks["seed"], {})
        self._engine.replace_faults(add_fault(worlds.faults, worlds.sites, index, parsed, ("fault",), draws))
