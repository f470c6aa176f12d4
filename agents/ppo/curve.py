"""The learning curve: how the voyages that ended during each update fared."""

import math
import time
from typing import Any

import numpy as np

COLUMNS = ("steps", "elapsed_s", "voyages", "return", "arrived", "passed")


class Curve:
    """`points` has a row of COLUMNS for each update. The last three are means, and NaN without voyages."""

    def __init__(self, points: list[list[float]] | None = None) -> None:
        self.points = points or []

    @property
    def steps(self) -> int:
        return int(self.points[-1][0]) if self.points else 0

    def start(self, worlds: int) -> None:
        self._began = time.monotonic() - (self.points[-1][1] if self.points else 0)
        self._returns, self._totals = np.zeros(worlds), np.zeros(4)

    def count(self, rewards: np.ndarray, final_info: dict[str, Any] | None) -> None:
        self._returns += rewards
        if final_info:
            ended = final_info["_outcome"]
            figures = (ended, self._returns, final_info["is_success"], final_info["passed"])
            self._totals += [figure[ended].sum() for figure in figures]
            self._returns[ended] = 0

    def add_point(self, steps: int) -> None:
        voyages, *totals = self._totals.tolist()
        means = [total / voyages if voyages else math.nan for total in totals]
        self.points.append([self.steps + steps, time.monotonic() - self._began, voyages, *means])
        self._totals[:] = 0

    def recent(self) -> dict[str, float]:
        """The means over the last thousand voyages or so; none until one has ended."""
        voyages, totals = 0.0, np.zeros(3)
        for point in reversed(self.points):
            if point[2] and voyages < 1000:
                voyages, totals = voyages + point[2], totals + point[2] * np.array(point[3:])
        return dict(zip(COLUMNS[3:], (totals / voyages).tolist(), strict=True)) if voyages else {}

    def latest(self) -> str:
        means = self.recent()
        return (
            "return {return:.2f}, {arrived:.0%} arrive, {passed:.0%} pass".format_map(means) if means else ""
        )
