"""The forecast phase: the feeds of whole skies and of sites, and the choice of a forecaster's feed."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..jit import bind
from ..plugins import BatchForecaster, Choice, Forecaster, Grid, MapForecaster
from ..records import opaque
from ..schedule import Schedule
from ..sensors.inbox import Inbox
from ..variables import SENSED
from ..weather.model import Weather
from ..weather.tables import SKY, SYSTEM
from ..world import Setup, Worlds
from .answers import ask
from .derived import Nwp, Oracle
from .feed import Feed
from .forecast import FieldForecast, Forecast, SiteForecast
from .map_feed import MapFeed
from .nwp import SETTINGS, issue_runs
from .sites import SITE_REACH, place_cells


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
            Weather(_copy(run), _copy(table[: (run["first_fix"] + run["fix_count"])[0]]), self._setup.replay)
            for run, table in zip(self.runs[world, :, None], self.tables[world], strict=True)
        ]
        return FieldForecast(self.issued[world], self.choice.example.gives, (), members, self.horizon)


def _copy(rows: np.ndarray) -> np.ndarray:
    return opaque(rows).copy().view(rows.dtype)


class Board(NamedTuple):
    """Every world's forecast for some places: its sites, or the cells of its map."""

    gives: Sequence[str]
    quantiles: Sequence[float]
    positions: np.ndarray
    leads: np.ndarray
    values: np.ndarray  # by world, variable, place, lead and quantile
    reach: float

    @classmethod
    def blank(
        cls, gives: Sequence[str], form: Forecaster | Grid, worlds: int, places: int, reach: float
    ) -> "Board":
        shape = worlds, len(gives), places, len(form.leads), len(form.quantiles) or 1
        arrays = (
            np.zeros((worlds, places, 3)),
            np.array(form.leads, float),
            np.full(shape, np.nan, np.float32),
        )
        return cls(gives, form.quantiles, *arrays, reach)

    def of_world(self, world: int, issued: float, around: SiteForecast | None) -> SiteForecast:
        arrays = self.positions[world].copy(), self.leads.copy(), self.values[world].copy()
        return SiteForecast(issued, self.gives, self.quantiles, *arrays, self.reach, around)


class SiteFeed(Feed):
    """Calls a plug-in with the delivered readings."""

    def __init__(self, choice: Choice[Forecaster], setup: Setup, worlds: Worlds, vessel: int) -> None:
        super().__init__(choice, setup, worlds, vessel)
        example, sites = choice.example, len(setup.vessels[vessel].site_names)
        self._has_state = not isinstance(example, BatchForecaster)
        first = -setup.spin_up_ticks * setup.tick if self._has_state else 0.0
        self._schedule = Schedule(worlds, vessel, example.interval or setup.step, first)
        self._instances: dict[int, Forecaster] = {}
        self.reads = [name for name in SENSED if self._has_state or name in (*example.needs, *example.wants)]
        self.boards = [Board.blank(example.gives, example, worlds.size, sites, SITE_REACH)]
        if grid := example.around:
            self.boards.append(
                Board.blank(["visibility"], grid, worlds.size, grid.size**2, 0.72 * grid.spacing)
            )
            self._offsets = grid.offsets.ravel()

    def reset(self, rows: np.ndarray) -> None:
        super().reset(rows)
        self._schedule.reset(rows)
        for board in self.boards:
            board.values[rows] = np.nan
        if self._has_state:
            for row, seed in zip(rows.tolist(), self._worlds.clocks["seed"][rows].tolist(), strict=True):
                self._instances[row] = self.choice.start(seed, self._setup.vessels[self.vessel].name)

    def phase(self, ring: np.ndarray) -> Callable[[], Any]:
        names = self._setup.vessels[self.vessel].site_names
        first = int(self._worlds.ships["sites"][0, self.vessel, 0])
        inbox = Inbox(self._worlds, ring, first, names, self.choice.example.history, self.reads)
        return lambda: self._issue(inbox)

    def forecast(self, world: int) -> Forecast:
        sites, *cells = self.boards
        issued = self.issued[world]
        return sites.of_world(world, issued, cells[0].of_world(world, issued, None) if cells else None)

    def _issue(self, inbox: Inbox) -> None:
        rows = self._schedule.take_due()
        if not len(rows):
            return
        readings, seeds, (sites, *cells) = inbox.collect(rows), self._worlds.clocks["seed"], self.boards
        self.issued[rows], sites.positions[rows] = readings.time, readings.normals
        for board in cells:
            place_cells(readings.normals[:, 0].copy(), self._offsets, rows, board.positions)
        answers = ask(
            self.choice.example,
            lambda number: self._instances[rows[number]],
            readings,
            lambda number, worlds: self.choice.blamed(seeds[rows[number]], readings.time[number], worlds),
        )
        for board, values in zip(self.boards, (answers.values, answers.around), strict=False):
            board.values[rows] = values.reshape(-1, *board.values.shape[1:])


def feed_for(choice: Choice[Forecaster], setup: Setup, worlds: Worlds, vessel: int) -> Feed:
    if isinstance(choice.example, MapForecaster):
        return MapFeed(choice, setup, worlds, vessel)
    if isinstance(choice.example, Oracle):
        return OracleFeed(choice, setup, worlds, vessel)
    return (NwpFeed if isinstance(choice.example, Nwp) else SiteFeed)(choice, setup, worlds, vessel)
