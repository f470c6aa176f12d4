"""The forecast phase. A feed holds one forecaster's current forecast for one vessel, in every world."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import RunError
from ..jit import bind
from ..plugins import BatchForecaster, Choice, Forecaster
from ..records import opaque
from ..schedule import Schedule
from ..sensors.inbox import Inbox
from ..variables import SENSED, VARIABLES
from ..weather.model import Weather
from ..weather.tables import SKY, SYSTEM
from ..world import Setup, Worlds
from .derived import Nwp, Oracle
from .forecast import FieldForecast, Forecast, SiteForecast
from .nwp import SETTINGS, issue_runs

_NOT_FINITE = "it returned NaN or infinity. To issue no forecast, return None."


class Feed:
    reads: Sequence[str] = ()  # the sensed variables that it is shown

    def __init__(self, choice: Choice[Forecaster], setup: Setup, worlds: Worlds, vessel: int) -> None:
        self.choice, self.vessel = choice, vessel
        self._setup, self._worlds = setup, worlds
        self.issued = np.full(worlds.size, -np.inf)  # the time of each world's current forecast

    def reset(self, rows: np.ndarray) -> None:
        self.issued[rows] = -np.inf

    def phase(self, ring: np.ndarray) -> Callable[[], Any]:
        """The function that issues what is due. It may hold views of arrays, so it is never pickled."""
        raise NotImplementedError

    def forecast(self, world: int) -> Forecast:
        """A copy of a world's current forecast."""
        raise NotImplementedError


class FieldFeed(Feed):
    """Its forecasts are whole skies with their systems."""

    horizon = math.inf

    def fields(self) -> tuple[np.ndarray, np.ndarray]:
        """The live SKY rows by world and member, and their tables of systems."""
        raise NotImplementedError


class OracleFeed(FieldFeed):
    def fields(self) -> tuple[np.ndarray, np.ndarray]:
        return self._worlds.skies[:, None], self._worlds.systems[:, None]

    def reset(self, rows: np.ndarray) -> None:
        self.issued[rows] = self._worlds.clocks["now"][rows]

    def phase(self, ring: np.ndarray) -> Callable[[], Any]:
        return lambda: None

    def forecast(self, world: int) -> Forecast:
        truth = self._worlds.take(np.array([world]))
        truth.skies["is_forecast"] = True  # with no errors: off the data it is extended, not NaN
        weather = Weather(truth.skies, truth.systems[0], self._setup.replay)
        return FieldForecast(self.issued[world], self.choice.example.gives, (), [weather], self.horizon)


class NwpFeed(FieldFeed):
    def __init__(self, choice: Choice[Any], setup: Setup, worlds: Worlds, vessel: int) -> None:
        super().__init__(choice, setup, worlds, vessel)
        options: Nwp = choice.example
        self.settings = np.array([(options.error, options.cycle, options.latency, options.horizon)], SETTINGS)
        self.runs = np.zeros((worlds.size, options.members), SKY)
        self.tables = np.zeros((*self.runs.shape, 2 * worlds.systems.shape[1]), SYSTEM)
        self.horizon = options.horizon

    def fields(self) -> tuple[np.ndarray, np.ndarray]:
        return self.runs, self.tables

    def phase(self, ring: np.ndarray) -> Callable[[], Any]:
        worlds = self._worlds
        self.issued = self.runs["issued"][:, 0]
        return bind(
            issue_runs, worlds.clocks, worlds.skies, worlds.systems, self.settings, self.runs, self.tables
        )

    def forecast(self, world: int) -> Forecast:
        members = [
            Weather(_copy(run), _copy(table[: run["system_count"][0]]), self._setup.replay)
            for run, table in zip(self.runs[world, :, None], self.tables[world], strict=True)
        ]
        return FieldForecast(self.issued[world], self.choice.example.gives, (), members, self.horizon)


def _copy(rows: np.ndarray) -> np.ndarray:
    return opaque(rows).copy().view(rows.dtype)


class SiteFeed(Feed):
    """Calls a plug-in with the delivered readings, and checks what it returns."""

    def __init__(self, choice: Choice[Forecaster], setup: Setup, worlds: Worlds, vessel: int) -> None:
        super().__init__(choice, setup, worlds, vessel)
        example, sites = choice.example, len(setup.vessels[vessel].site_names)
        self._schedule = Schedule(
            worlds, vessel, example.interval or setup.step, -setup.spin_up_ticks * setup.tick
        )
        self._instances: dict[int, Forecaster] = {}
        self.reads = example.needs if isinstance(example, BatchForecaster) else SENSED
        self._bearings = [n for n, name in enumerate(example.gives) if VARIABLES[name].is_bearing]
        self.leads = np.array(example.leads, float)
        self.positions = np.zeros((worlds.size, sites, 3))
        shape = (worlds.size, len(example.gives), sites, len(self.leads), len(example.quantiles) or 1)
        self.values = np.full(shape, np.nan, np.float32)

    def reset(self, rows: np.ndarray) -> None:
        super().reset(rows)
        self._schedule.reset(rows)
        self.values[rows] = np.nan
        if not isinstance(self.choice.example, BatchForecaster):
            for row, seed in zip(rows.tolist(), self._worlds.clocks["seed"][rows].tolist(), strict=True):
                self._instances[row] = self.choice.start(seed, self._setup.vessels[self.vessel].name)

    def phase(self, ring: np.ndarray) -> Callable[[], Any]:
        names = self._setup.vessels[self.vessel].site_names
        inbox = Inbox(self._worlds, ring, self.vessel, names, self.choice.example.history, self.reads)
        return lambda: self._issue(inbox)

    def forecast(self, world: int) -> Forecast:
        example = self.choice.example
        arrays = self.positions[world].copy(), self.leads.copy(), self.values[world].copy()
        return SiteForecast(self.issued[world], example.gives, example.quantiles, *arrays)

    def _issue(self, inbox: Inbox) -> None:
        rows = self._schedule.take_due()
        if not len(rows):
            return
        readings, example, seeds = inbox.collect(rows), self.choice.example, self._worlds.clocks["seed"]
        self.issued[rows], self.positions[rows] = readings.time, readings.normals
        values = np.full((len(rows), *self.values.shape[1:]), np.nan, np.float32)
        if isinstance(example, BatchForecaster):
            with self.choice.blamed(seeds[rows[0]], readings.time[0], len(rows)):
                answered = _copy_answer(example, example.predict(readings), values.swapaxes(0, 1))
            if answered and not np.isfinite(values).all():
                wrong = (~np.isfinite(values).all(axis=(1, 3, 4)) & readings.has(example.needs)).any(axis=1)
                for number in np.flatnonzero(wrong):
                    with self.choice.blamed(seeds[rows[number]], readings.time[number]):
                        raise RunError(_NOT_FINITE)
        else:
            for number, (row, usable) in enumerate(zip(rows, readings.has(example.needs), strict=True)):
                if usable.any():
                    own, predicted = readings.of_world(number, usable), values[number][:, usable]
                    with self.choice.blamed(seeds[row], own.time):
                        answered = _copy_answer(example, self._instances[row].predict(own), predicted)
                        if answered and not np.isfinite(predicted).all():
                            raise RunError(_NOT_FINITE)
                    values[number][:, usable] = predicted
        # An extrapolation easily overshoots: nothing can be negative, and quantiles cannot cross.
        for variable in self._bearings:
            values[:, variable] %= 360
        self.values[rows] = np.maximum(np.sort(values) if values.shape[-1] > 1 else values, 0)


def _copy_answer(forecaster: Forecaster, answer: Any, values: np.ndarray) -> bool:
    """Copy what `predict` returned, if anything, into `values`, whose first axis is the variables."""
    if answer is None:
        return False
    expected = values.shape[1:] if len(forecaster.quantiles) else values.shape[1:-1]
    if not isinstance(answer, Mapping) or not answer.keys() >= set(forecaster.gives):
        raise RunError(f"predict must return a dict with the keys {', '.join(forecaster.gives)}.")
    for variable, target in zip(forecaster.gives, values, strict=True):
        given = np.asarray(answer[variable])
        if given.shape != expected:
            axes = ("worlds", "sites", "leads", "quantiles")[-target.ndim :][: len(expected)]
            raise RunError(f"its {variable} has the shape {given.shape}, not {expected} ({', '.join(axes)}).")
        target[...] = given.reshape(target.shape)
    return True


def feed_for(choice: Choice[Forecaster], setup: Setup, worlds: Worlds, vessel: int) -> Feed:
    if isinstance(choice.example, Oracle):
        return OracleFeed(choice, setup, worlds, vessel)
    return (NwpFeed if isinstance(choice.example, Nwp) else SiteFeed)(choice, setup, worlds, vessel)
