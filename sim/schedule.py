"""Which worlds a plug-in is due in."""

import numpy as np

from .clock import INSTANT
from .world import Worlds


class Schedule:
    """Due at each multiple of an interval from a first time, until the vessel's voyage ends."""

    def __init__(self, worlds: Worlds, vessel: int, interval: float, first: float) -> None:
        self._worlds, self._vessel, self._interval, self._first = worlds, vessel, interval, first
        self._next = np.full(worlds.size, np.inf)

    def reset(self, rows: np.ndarray) -> None:
        self._next[rows] = self._first - INSTANT

    def take_due(self) -> np.ndarray:
        now = self._worlds.clocks["now"]
        rows = (now >= self._next).nonzero()[0]
        if len(rows):
            now = now[rows]
            self._next[rows] = ((now + INSTANT) // self._interval + 1) * self._interval - INSTANT
            rows = rows[self._worlds.ships["ended_at"][rows, self._vessel] > now]
        return rows
