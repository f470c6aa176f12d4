"""What a careful master does with no forecast."""

from dataclasses import replace

from ..sim.plugins import Order, View
from .planner import Planner


class Reactive(Planner):
    """Steers round the weather that the ship and its drones read, and slows in it. It uses no forecast."""

    name = "reactive"
    careful = True

    def __init__(self, margin: float = 1.0) -> None:
        super().__init__("time", margin)

    def act(self, view: View) -> Order:
        return super().act(replace(view, forecast=replace(view.forecast, forecasts=())))
