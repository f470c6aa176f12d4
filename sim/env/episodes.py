"""The episodes in a row of slots: beginning, stepping and observing them, whichever scenario each is in."""

from collections.abc import Sequence

import numpy as np

from ..forecasts.derived import DerivedForecaster
from ..plugins import ClearingForecaster
from .fleet import Fleet
from .layout import Form
from .observer import Canvas
from .policy import gives_orders
from .reward import REPORT
from .supply import Source, Supply


class Episodes:
    """`reports` has each slot's latest step."""

    def __init__(self, sources: Sequence[Source], size: int, form: Form) -> None:
        self.size = size
        self._form: Form = form
        self.reports = np.zeros(size, REPORT)
        self.fleets: list[Fleet] = []  # those with episodes under way
        self._supply = Supply(sources, np.zeros(size, np.int64))
        self._of_source: dict[int, Fleet] = {}
        self.runs_python = any(map(_has_python_plugins, sources))

    def change_sources(self, sources: Sequence[Source]) -> None:
        """For the episodes that begin from now on."""
        self._supply, self._of_source = Supply(sources, self._supply.seeds), {}
        self.runs_python |= any(map(_has_python_plugins, sources))

    def abandon(self) -> None:
        """Forget the episodes under way, as when a step was cut short and left them halfway."""
        self.fleets, self._of_source = [], {}

    def begin(self, slots: np.ndarray, seeds: np.ndarray | None = None) -> None:
        """Without seeds, each slot takes the next of its chain."""
        supply = self._supply
        if seeds is not None:
            supply.start_from(slots, seeds)
        chosen, stocked = supply.take(slots)
        if len(supply.sources) == 1 and len(self.fleets) == 1 and self.fleets[0] is self._of_source.get(0):
            self.fleets[0].begin(slots, supply.stocks[0], stocked, self.reports)
            return
        for fleet in self.fleets:
            fleet.dismiss(slots)
        for number in np.unique(chosen).tolist():
            if number not in self._of_source:
                setup, example = supply.sources[number].setup, supply.examples[number]
                self._of_source[number] = Fleet(setup, example, self.size, self._form, number)
            own = chosen == number
            self._of_source[number].begin(slots[own], supply.stocks[number], stocked[own], self.reports)
        self.fleets = [f for f in dict.fromkeys([*self.fleets, *self._of_source.values()]) if len(f.rows)]

    def step(self, actions: np.ndarray) -> None:
        """An episode that has ended stays as it is."""
        for fleet in self.fleets:
            fleet.step(actions, self.reports)

    def observe(self, canvas: Canvas, slots: np.ndarray | None = None) -> None:
        for fleet in self.fleets:
            fleet.observe(fleet.rows if slots is None else fleet.among(slots), canvas)

    def fleet_of(self, slot: int) -> Fleet:
        return next(fleet for fleet in self.fleets if slot in fleet.rows)


def _has_python_plugins(source: Source) -> bool:
    vessels = source.setup.vessels
    forecasters = [choice.example for vessel in vessels for choice in vessel.forecasters]
    forecasts = any(one.gives and not isinstance(one, DerivedForecaster) for one in forecasters)
    forecasts |= any(isinstance(one, ClearingForecaster) for one in forecasters)
    return forecasts or any(gives_orders(vessel.agent.example) for vessel in vessels)
