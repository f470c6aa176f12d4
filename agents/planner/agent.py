"""The planner as a plug-in. Its kernels are loaded when it first acts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from ...sim.plugins import Agent, Duration, Order, View
from .waters import NORTH_LIMIT, SOUTH_LIMIT, Limits

if TYPE_CHECKING:
    from .navigator import Navigator

Objective = Literal["time", "fuel", "risk"]


class Options(NamedTuple):
    objective: Objective = "time"
    margin: float = 1.0
    aversion: float | None = None
    arrive_at: float | None = None
    limits: Limits = Limits()


class Planner(Agent):
    """Searches the forecast in space and time for the best route that keeps the requirements."""

    name = "planner"
    interval = 1e-3  # at every tick
    sets_out = rests_at_anchor = True
    careful = False  # whether it keeps limits of its own on the weather, where the requirements set none

    def __init__(
        self,
        objective: Objective = "time",
        margin: float = 1.0,
        aversion: float | None = None,
        arrive_at: Duration | None = None,
        north_limit: float = NORTH_LIMIT,
        south_limit: float = SOUTH_LIMIT,
        canals: bool = True,
    ) -> None:
        if not 0 <= margin <= 10:
            raise ValueError("margin must be from 0 to 10")
        if aversion is not None and not 0 <= aversion <= 1000:
            raise ValueError("aversion must be from 0 to 1000")
        if arrive_at is not None and not arrive_at > 0:
            raise ValueError("arrive_at must be a time after the start")
        self.objective: Objective = objective
        self.margin, self.aversion, self.arrive_at = margin, aversion, arrive_at
        self.limits = Limits(south_limit, north_limit, canals)
        self._navigator: Navigator | None = None

    def act(self, view: View) -> Order:
        if not view.underway:
            return Order()
        if self._navigator is None:
            from .navigator import Navigator

            options = Options(self.objective, self.margin, self.aversion, self.arrive_at, self.limits)
            self._navigator = Navigator(view, options, self.careful or self.objective == "risk")
        return self._navigator.act(view)
