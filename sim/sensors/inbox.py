"""Copying a vessel's delivered readings out of the engine's arrays."""

from collections.abc import Sequence

import numpy as np

from ..clock import INSTANT
from ..world import Worlds
from .readings import Readings


class Inbox:
    def __init__(
        self,
        worlds: Worlds,
        ring: np.ndarray,
        vessel: int,
        names: tuple[str, ...],
        history: float,
        variables: Sequence[str],
    ) -> None:
        own = slice(*worlds.ships["sites"][0, vessel])
        sites = worlds.sites[:, own]
        self._names, self._history, self._variables = names, history, tuple(variables)
        self._now, self._start = worlds.clocks["now"], worlds.skies["start"]
        self._ring, self._sites = ring["values"][:, own], sites
        self._latest, self._numbers = sites["latest"], sites["latest_number"]
        self._interval, self._positions = sites["interval"][..., None], sites["latest_position"]

    def collect(self, rows: np.ndarray) -> Readings:
        """The readings of some worlds."""
        latest, interval = self._latest[rows], self._interval[rows]
        latest_times = self._numbers[rows] * interval
        if self._history:
            history, times = self._window(rows, interval)
        else:
            history, times = latest[:, :, None][:, :, :0], latest_times[..., :0]
        arrays = self._positions[rows], latest, latest_times, history, times
        return Readings(self._now[rows], self._start[rows], self._names, self._variables, *arrays)

    def _window(self, rows: np.ndarray, interval: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        back = np.arange(int(self._history / interval.min() + INSTANT), -1, -1)
        numbers = self._sites["delivered"][rows][..., None] - 1 - back
        held = (numbers >= self._sites["first"][rows][..., None]) & (
            back * interval <= self._history + INSTANT
        )
        sites = np.arange(len(self._names))[:, None]
        values = self._ring[rows[:, None, None], sites, numbers % self._ring.shape[2]]
        return np.where(held[..., None], values, np.float32("nan")), np.where(
            held, numbers * interval, np.nan
        )
