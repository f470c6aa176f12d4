"""What each of a vessel's forecasters says of when one of its ports will open, in every world."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..clock import INSTANT
from ..forecasts.answers import ask, ask_clearing
from ..forecasts.feed import Feed
from ..forecasts.feeds import FieldFeed, SiteFeed
from ..forecasts.quantiles import chance_below
from ..jit import bind
from ..lanes import WIDTH
from ..plugins import BatchForecaster, Choice, ClearingForecaster
from ..schedule import Schedule
from ..sensors.inbox import Inbox
from ..sensors.tables import READING, SITE
from ..variables import SENSED
from ..weather.sampling import new_block
from ..world import Setup, Worlds
from .clearing import Clearing
from .closure import foresee_openings
from .tables import PORT


class ClearingFeed:
    """It issues a forecast on each new reading of a closed port, until the port lets the vessel move."""

    reads: Sequence[str] = ()
    stops_at_anchor = False  # nothing reads it once the vessel waits

    def __init__(self, choice: Choice[Any], setup: Setup, worlds: Worlds, call: int, knots: int) -> None:
        self.choice, self.call = choice, call
        self.vessel, self.port = (int(worlds.calls[name][0, call]) for name in ("vessel", "port"))
        self.site = int(worlds.ports["site"][0, self.port])
        self._setup, self._worlds = setup, worlds
        self.issued, self._heard = np.full(worlds.size, -np.inf), np.zeros(worlds.size, np.int64)
        self.times, self.chances = np.full((2, worlds.size, knots), np.nan)

    def reset(self, rows: np.ndarray) -> None:
        self.issued[rows] = -np.inf

    def phase(self, worlds: Worlds, ring: np.ndarray) -> Callable[[], Any]:
        """As for a `Feed`. `worlds` has the faults as they now are."""
        issue, clocks, port = self._issuer(worlds, ring), worlds.clocks, worlds.ports[:, self.port]
        closed, since, delivered = port["closed"], port["since"], worlds.sites["delivered"][:, self.site]
        needless_from = worlds.calls["asked_at" if self.stops_at_anchor else "admitted_at"][:, self.call]
        now, ticking, interval = clocks["now"], clocks["ticking"], self.choice.example.interval or 0.0

        def issue_due() -> None:
            rows = (closed & ticking & (needless_from > now)).nonzero()[0]
            if len(rows):
                issued, then = self.issued[rows], now[rows]
                news = (delivered[rows] != self._heard[rows]) & (then + INSTANT >= issued + interval)
                if len(rows := rows[(then >= 0) & (news | (issued + INSTANT < since[rows]))]):
                    self.issued[rows], self._heard[rows] = now[rows], delivered[rows]
                    issue(rows)

        return issue_due

    def forecast(self, world: int) -> Clearing | None:
        """A copy of a world's forecast, if the port is closed and there is one."""
        port, site = self._worlds.ports[world, self.port], self._worlds.sites[world, self.site]
        if (
            not port["closed"]
            or self.issued[world] + INSTANT < port["since"]
            or np.isnan(self.chances[world, -1])
        ):
            return None
        interval, knots = float(site["interval"]), (self.times[world].copy(), self.chances[world].copy())
        following = float(site["delivered"] * interval + site["latency"])
        return Clearing(self.choice.label, float(self.issued[world]), *knots, following, interval)

    def _issuer(self, worlds: Worlds, ring: np.ndarray) -> Callable[[np.ndarray], Any]:
        raise NotImplementedError


class _FromFields(ClearingFeed):
    def __init__(self, source: FieldFeed, setup: Setup, worlds: Worlds, call: int) -> None:
        super().__init__(source.choice, setup, worlds, call, 2 * source.fields()[0].shape[1])
        self._source = source

    def _issuer(self, worlds: Worlds, ring: np.ndarray) -> Callable[[np.ndarray], Any]:
        known = self._setup.replay, worlds.ports, worlds.sites, worlds.instruments, worlds.faults, self.port
        spare = np.zeros(1, PORT), np.zeros(1, SITE), np.zeros(WIDTH, READING), new_block()
        arguments = *self._source.fields(), *known, *spare, self.times, self.chances
        return bind(foresee_openings, *arguments, later=(np.zeros(0, np.intp),))


class _FromReadings(ClearingFeed):
    """It shows a plug-in the port's readings, as its only site."""

    def __init__(self, choice: Choice[Any], setup: Setup, worlds: Worlds, call: int) -> None:
        super().__init__(choice, setup, worlds, call, 1 + len(choice.example.leads))
        self.reads = [name for name in SENSED if name in (*choice.example.needs, *choice.example.wants)]

    def _issuer(self, worlds: Worlds, ring: np.ndarray) -> Callable[[np.ndarray], Any]:
        names, history = (self._setup.ports[self.port],), self.choice.example.history
        return partial(self._issue, Inbox(worlds, ring, self.site, names, history, self.reads))

    def _issue(self, inbox: Inbox, rows: np.ndarray) -> None:
        raise NotImplementedError

    def _blame(self, rows: np.ndarray, number: int, count: int) -> Any:
        clocks, world = self._worlds.clocks, int(rows[number])
        return self.choice.blamed(clocks["seed"][world], clocks["now"][world], count)

    def _keep(self, rows: np.ndarray, cleared: np.ndarray) -> None:
        """From the chance that the fog has lifted by each lead after the port's last reading."""
        port, site = self._worlds.ports[:, self.port], self._worlds.sites[:, self.site]
        last = (site["delivered"][rows] - 1) * site["interval"][rows] + site["latency"][rows]
        origin = np.minimum(last, port["clear_since"][rows]) + port["reopens_after"][rows]
        self.times[rows] = origin[:, None] + [0, *self.choice.example.leads]
        self.chances[rows, 0], self.chances[rows, 1:] = 0, np.maximum.accumulate(cleared, axis=1)


class _FromChances(_FromReadings):
    def _issue(self, inbox: Inbox, rows: np.ndarray) -> None:
        port = self._worlds.ports[:, self.port]
        over, lasting = port["reopens_over"][rows].astype(float), float(port["reopens_after"][rows[0]])
        with self._blame(rows, 0, len(rows)):
            chances = ask_clearing(self.choice.example, inbox.collect(rows), over, lasting)
        self._keep(rows, chances[:, 0])


class _FromVisibility(_FromReadings):
    """The chance of clearing by a lead is the best chance, up to then, of enough visibility to reopen."""

    def _instance(self, world: int) -> Any:
        return self.choice.example

    def _issue(self, inbox: Inbox, rows: np.ndarray) -> None:
        forecaster, blame = self.choice.example, partial(self._blame, rows)
        answers = ask(forecaster, lambda number: self._instance(rows[number]), inbox.collect(rows), blame)
        visibility = answers.values[:, list(forecaster.gives).index("visibility"), 0]
        over = self._worlds.ports["reopens_over"][rows, self.port, None]
        self._keep(rows, 1 - chance_below(visibility, forecaster.quantiles, over))


class _FromLearner(_FromVisibility):
    """A forecaster with state has an instance at the port too, which is called in any weather."""

    def __init__(self, choice: Choice[Any], setup: Setup, worlds: Worlds, call: int) -> None:
        super().__init__(choice, setup, worlds, call)
        interval, first = choice.example.interval or setup.step, -setup.spin_up_ticks * setup.tick
        self.reads, self._schedule = SENSED, Schedule(worlds, self.vessel, interval, first)
        self._instances: dict[int, Any] = {}

    def reset(self, rows: np.ndarray) -> None:
        super().reset(rows)
        self._schedule.reset(rows)
        where = f"{self._setup.vessels[self.vessel].name} at {self._setup.ports[self.port]}"
        for row, seed in zip(rows.tolist(), self._worlds.clocks["seed"][rows].tolist(), strict=True):
            self._instances[row] = self.choice.start(seed, where)

    def phase(self, worlds: Worlds, ring: np.ndarray) -> Callable[[], Any]:
        issue = self._issuer(worlds, ring)

        def issue_due() -> None:
            if len(rows := self._schedule.take_due()):
                self.issued[rows] = worlds.clocks["now"][rows]
                issue(rows)

        return issue_due

    def _instance(self, world: int) -> Any:
        return self._instances[world]


def clearing_feeds(
    setup: Setup, worlds: Worlds, vessel: int, feeds: Sequence[Feed]
) -> Iterator[ClearingFeed]:
    """By call, and then in the order of the vessel's forecasters. `feeds` are those of its weather."""
    for call in range(*worlds.ships["calls"][0, vessel]):
        for choice in setup.vessels[vessel].forecasters:
            feed = next((feed for feed in feeds if feed.choice is choice), None)
            if isinstance(choice.example, ClearingForecaster):
                yield _FromChances(choice, setup, worlds, call)
            elif isinstance(feed, FieldFeed):
                yield _FromFields(feed, setup, worlds, call)
            elif isinstance(feed, SiteFeed) and "visibility" in choice.example.gives:
                kind = _FromVisibility if isinstance(choice.example, BatchForecaster) else _FromLearner
                yield kind(choice, setup, worlds, call)
