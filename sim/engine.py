"""The engine: SimPy runs the phases of each tick, and each phase works on every world at once."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np
import simpy
from simpy.events import URGENT

from .clock import ticks_per_step
from .env.policy import Policy
from .env.policy_pilot import PolicyPilot
from .events import EVENT
from .forecasts.feed import Feed
from .forecasts.feeds import feed_for
from .jit import bind
from .land import stack_outlines
from .lanes import WIDTH
from .logs import Log, new_log
from .pilots import Pilot
from .ports.feeds import ClearingFeed, clearing_feeds
from .ports.harbour import port_phase
from .requirements.watch import watch
from .sensors.deliver import deliver
from .sensors.measure import measure
from .sensors.tables import READING
from .signals import FIRST_ZONE
from .variables import SENSED
from .vessels.encounters import meet
from .vessels.sail import sail
from .vessels.tables import TRACK, WAITING
from .weather.sampling import extras_for, new_block
from .world import Setup, Worlds

Call = Callable[[], Any]

# SimPy's time grows without end in an environment, so this is a share of a tick and not a number of seconds.
_TICK_ROUNDING = 1e-6


class _Alarm(simpy.Event):
    """A timeout that precedes users' own events at the same time, so that they see a finished tick."""

    def __init__(self, env: simpy.Environment, time: float) -> None:
        super().__init__(env)
        self._ok, self._value, self.time = True, None, time
        env.schedule(self, URGENT, time - env.now)


class Engine:
    """Runs a batch of worlds, each on its own clock. It takes over the arrays that it is given.

    Between steps it can be reset, copied or pickled: all of its state is in arrays and plug-in instances.
    If the caller knows that readings and forecasts go `unread`, only those of departures and ports are made.
    If they are `all_read`, every variable is measured, whether or not a plug-in asks for it.
    """

    def __init__(
        self,
        setup: Setup,
        worlds: Worlds,
        events: Log | None = None,
        *,
        unread: bool = False,
        all_read: bool = False,
    ) -> None:
        self.setup, self.worlds, self._all_read = setup, worlds, all_read or events is not None
        self._senses = not unread or bool((worlds.ships["status"] == WAITING).any())
        self.events = new_log(EVENT, 0) if events is None else events
        self.tracks = np.zeros(worlds.ships.shape, TRACK)
        self.readings = np.zeros((*worlds.sites.shape, setup.readings_kept), READING)
        self.feeds = [
            feed_for(choice, setup, worlds, vessel)
            for vessel, own in enumerate(setup.vessels)
            for choice in own.forecasters
            if choice.example.gives and not unread
        ]
        self.clearing = [
            feed
            for vessel in range(0 if unread else len(setup.vessels))
            for feed in clearing_feeds(setup, worlds, vessel, self.feeds_of(vessel))
        ]
        self.pilots = [
            (PolicyPilot if isinstance(own.agent.example, Policy) else Pilot)(
                setup, worlds, vessel, self.feeds_of(vessel), self.clearing_of(vessel)
            )
            for vessel, own in enumerate(setup.vessels)
        ]
        for feed in self.clearing:
            feed.stops_at_anchor = feed.call == self.pilots[feed.vessel].last_call and not self._all_read
        self.observers: list[Call] = []  # called after each tick
        self._tick, self._ticks_per_step = setup.tick, ticks_per_step(setup.step)
        self.retired = False  # once set, the processes end, and so does SimPy's `run`
        self._started = False
        self._wire(0.0)

    def feeds_of(self, vessel: int) -> list[Feed]:
        return [feed for feed in self.feeds if feed.vessel == vessel]

    def clearing_of(self, vessel: int) -> list[ClearingFeed]:
        return [feed for feed in self.clearing if feed.vessel == vessel]

    def start(self) -> None:
        """Bring every world to time zero. `step` does so if need be."""
        if not self._started:
            self.spin_up(np.arange(self.worlds.size))

    def step(self) -> None:
        """Advance every world that is not over by one step."""
        self.start()
        env, per_step = self.env, self._ticks_per_step
        end = (self._ticks_done() // per_step + 1) * per_step * self._tick
        while env.peek() <= end:
            env.step()

    def run(self) -> None:
        """Step until every world is over."""
        over = self.worlds.clocks["over"]
        while not over.all():
            self.step()

    def reset(self, rows: np.ndarray, fresh: Worlds) -> None:
        """Replace some worlds and bring them to time zero, while the others wait."""
        self.start()
        self.worlds.put(rows, fresh)
        self.spin_up(rows)

    def catch_up(self) -> None:
        """Move the ships to SimPy's present time, within a tick, so that an order takes effect then."""
        self.start()
        clocks = self.worlds.clocks
        share = self.env.now / self._tick % 1
        if 1e-9 < share < 1 - 1e-9:
            clocks["reach"] = share
            self._run([*self._phases[:3], self.observers])

    def replace_faults(self, faults: np.ndarray) -> None:
        self.worlds = self.worlds._replace(faults=faults)
        self._phases[:] = self._bind_phases()

    def spin_up(self, rows: np.ndarray) -> None:
        """Bring the fresh worlds in some rows to time zero. The others must be running, or over."""
        self._started = True
        for plugin in (*self.feeds, *self.clearing, *self.pilots):
            plugin.reset(rows)
        paused = self.worlds.clocks["paused"]
        paused[:] = True
        paused[rows] = False
        try:
            # The first tick has no length: it only samples the weather and takes the first readings.
            for _ in range(self.setup.spin_up_ticks):
                self._run(self._phases)
            # Ships take up their heading and speed once they have felt the weather of time zero.
            self._run([self._phases[0], [self._sail_again], *self._phases[1:]])
        finally:
            paused[:] = False

    @staticmethod
    def _run(phases: Sequence[Sequence[Call]]) -> None:
        for phase in phases:
            for call in phase:
                call()

    def _ticks_done(self) -> int:
        return int(self.env.now / self._tick + _TICK_ROUNDING)

    def _wire(self, now: float) -> None:
        self.setup.link_weather()
        self._phases = self._bind_phases()
        self.env, self._alarm = simpy.Environment(now), None
        for phase in range(len(self._phases)):
            if self._phases[phase] or phase == len(self._phases) - 1:
                self.env.process(self._process(phase))

    def _process(self, phase: int) -> Generator[simpy.Event, Any, None]:
        self.start()
        env, tick, ticks, phases = self.env, self._tick, self._ticks_done(), self._phases
        while not self.retired:
            ticks += 1
            # The phases share one alarm, which wakes them in the order in which they began to wait.
            if self._alarm is None or self._alarm.time != ticks * tick:
                self._alarm = _Alarm(env, ticks * tick)
            yield self._alarm
            for call in phases[phase]:
                call()

    def _bind_phases(self) -> list[list[Call]]:
        """Move, measure, deliver, forecast and decide; then the observers."""
        setup, w, tracks, ring, events = self.setup, self.worlds, self.tracks, self.readings, self.events
        land, zones = setup.land.outline, stack_outlines(setup.zones.values())
        weather = w.clocks, w.skies, w.systems, setup.replay
        signals = np.zeros((FIRST_ZONE + len(setup.zones), WIDTH), np.float32)
        pilots = [pilot for pilot in self.pilots if not pilot.silent]
        shown_everything = self._all_read or any(not isinstance(one, PolicyPilot) for one in pilots)
        needed = [name for feed in self.feeds for name in feed.reads]
        extras = extras_for(SENSED if shown_everything else needed)
        sailing = w.clocks, w.ships, tracks, w.waypoints, w.limits, zones, land, events
        move, self._sail_again = [bind(sail, True, *sailing)], bind(sail, False, *sailing)
        if setup.ports:
            of_ports = SENSED if shown_everything else [name for feed in self.clearing for name in feed.reads]
            move += port_phase(setup, w, tracks, ring, extras_for(of_ports), events)
        if len(setup.vessels) > 1 or setup.traffic:
            move.append(bind(meet, w.clocks, w.ships, tracks, setup.traffic))
        around = land, zones, setup.traffic
        move.append(bind(watch, *weather, w.ships, tracks, w.checks, w.comparisons, *around, signals, events))
        sensing = w.sites, w.instruments, w.faults, ring, extras, new_block()
        delivering = w.clocks, w.ships, w.sites, ring, w.comparisons, signals, events
        return [
            move,
            [bind(measure, *weather, w.ships, tracks, w.waypoints, *sensing, events)] if self._senses else [],
            [bind(deliver, *delivering)] if self._senses else [],
            [*(feed.phase(ring) for feed in self.feeds), *(feed.phase(w, ring) for feed in self.clearing)],
            [pilot.phase(ring) for pilot in pilots],
            self.observers,
        ]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"env": self.env.now} | dict.fromkeys(("_phases", "_sail_again", "_alarm"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._wire(state["env"])
