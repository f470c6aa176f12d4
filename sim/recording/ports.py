"""The record of a world's ports: their state after each tick, and every forecast of their opening."""

from collections.abc import Sequence

import numpy as np

from ..plugins import ClearingForecaster
from ..ports.clearing import Clearing
from ..ports.feeds import ClearingFeed
from ..ports.queue import queue_length
from ..ports.tables import VACANT
from ..variables import INDEX
from ..world import Worlds

STATE_COLUMNS = (
    "elapsed_s",
    "port",
    "open",
    "since_s",
    "visibility_m",
    "queue",
    "free_berths",
    "free_pilots",
)

# Forecasts are tabulated at these times after their issue.
CLEARING_LEADS = np.array(ClearingForecaster.leads)


class PortRecorder:
    def __init__(self, worlds: Worlds, feeds: Sequence[ClearingFeed]) -> None:
        self._worlds = worlds
        self.states: list[tuple[float, ...]] = []  # as STATE_COLUMNS
        self.forecasts: dict[ClearingFeed, list[Clearing]] = {feed: [] for feed in feeds}

    def write_down(self) -> None:
        worlds, servers = self._worlds, self._worlds.servers["until"][0]
        now = float(worlds.clocks["now"][0])
        for number, port in enumerate(worlds.ports[0]):
            berths, pilots = servers[slice(*port["berths"])], servers[slice(*port["pilots"])]
            free = [np.sum(mask) if len(mask) else np.nan for mask in (berths == VACANT, pilots <= now)]
            visibility = worlds.sites["latest"][0, port["site"], INDEX["visibility"]]
            queue = queue_length(worlds.ports, worlds.calls, 0, number)
            self.states.append((now, number, not port["closed"], port["since"], visibility, queue, *free))
        for feed, history in self.forecasts.items():
            if feed.issued[0] > (history[-1].issued if history else -np.inf) and (new := feed.forecast(0)):
                history.append(new)
