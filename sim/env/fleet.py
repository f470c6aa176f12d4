"""An engine for the episodes of one scenario, in some of the slots of an environment."""

from typing import Any

import numpy as np

from ..engine import Engine
from ..jit import bind
from ..records import opaque
from ..world import Setup, Worlds
from .layout import Form
from .observer import observer
from .reward import REPORT, TALLY, report_steps
from .steering import take_actions


class Fleet:
    """It has a world for each slot. Those of slots that are in another scenario lie idle."""

    def __init__(self, setup: Setup, example: Worlds, size: int, form: Form, scenario: int) -> None:
        worlds = example.take(np.zeros(size, np.intp))
        worlds.clocks["over"] = True
        self.engine, self.scenario = Engine(setup, worlds), scenario
        self._form: Form = form
        self.rows = np.zeros(0, np.intp)  # of the slots that it serves
        self._serves, self._tallies = np.zeros(size, bool), np.zeros(size, TALLY)
        self._bind()

    def _bind(self) -> None:
        engine, w = self.engine, self.engine.worlds
        setup, actions = engine.setup, np.zeros((1, 2), np.float32)
        self.observe = observer(setup, w, 0, engine.feeds_of(0), engine.clearing_of(0), self._form)
        self._steer = bind(take_actions, 0, setup.step, w.ships, w.waypoints, later=(self.rows, actions))
        voyages = setup.reward, w.clocks, w.ships, w.waypoints, w.checks, self._tallies
        self._report = bind(report_steps, *voyages, later=(True, self.rows, np.zeros(1, REPORT)))
        self._over = w.clocks["over"]
        self._tables = [(number, opaque(table)) for number, table in enumerate(w) if table.size]

    def begin(self, rows: np.ndarray, stock: Worlds, stocked_rows: np.ndarray, reports: np.ndarray) -> None:
        for number, table in self._tables:
            table[rows] = stock[number].view(table.dtype)[stocked_rows]
        self.engine.spin_up(rows)
        self._report(False, rows, reports)
        if not self._serves[rows].all():
            self._serves[rows] = True
            self.rows = np.flatnonzero(self._serves)
            reports["scenario"][rows] = self.scenario

    def dismiss(self, rows: np.ndarray) -> None:
        self._serves[rows], self._over[rows] = False, True
        self.rows = np.flatnonzero(self._serves)

    def among(self, rows: np.ndarray) -> np.ndarray:
        return rows[self._serves[rows]]

    def step(self, actions: np.ndarray, reports: np.ndarray) -> None:
        self._steer(self.rows, actions)
        self.engine.step()
        self._report(True, self.rows, reports)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("observe", "_steer", "_report", "_over", "_tables"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()
