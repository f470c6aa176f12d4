"""The figures of a voyage that reports show."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Figure(NamedTuple):
    key: str  # in a vessel's summary
    title: str
    unit: str  # SI
    is_cost: bool = False  # campaigns show its mean and spread
    shows_zero: bool = True
    of_ports: bool = False  # only a vessel that calls at one has it

    @property
    def word(self) -> str:
        """Within a line for the terminal."""
        return self.title.replace("₂", "2") if self.title.isupper() else self.title.lower()


FIGURES = (
    Figure("elapsed_s", "Time", "s", is_cost=True),
    Figure("delay_s", "Delay", "s", shows_zero=False),
    Figure("waiting_s", "Waiting", "s", is_cost=True, of_ports=True),
    Figure("late_s", "Late", "s", is_cost=True, of_ports=True),
    Figure("distance_m", "Distance", "m"),
    Figure("fuel_kg", "Fuel", "kg", is_cost=True),
    Figure("sailing_fuel_kg", "Sailing fuel", "kg", is_cost=True, of_ports=True),
    Figure("co2_kg", "CO₂", "kg", is_cost=True),
    Figure("min_visibility_m", "Least visibility", "m"),
    Figure("max_wind_ms", "Most wind", "m/s"),
    Figure("closest_approach_m", "Closest approach", "m"),
)
COSTS = tuple(figure for figure in FIGURES if figure.is_cost and not figure.of_ports)


def port_costs(cases: Iterable[Mapping[str, Any]]) -> list[Figure]:
    """Those that some of a campaign's cases have."""
    known = {key for case in cases for key, figure in case["figures"].items() if figure["runs"]}
    return [figure for figure in FIGURES if figure.of_ports and figure.key in known]
