"""The figures of a voyage that reports show."""

from typing import NamedTuple


class Figure(NamedTuple):
    key: str  # in a vessel's summary
    title: str
    unit: str  # SI
    is_cost: bool = False  # campaigns show its mean and spread
    shows_zero: bool = True

    @property
    def word(self) -> str:
        """Within a line for the terminal."""
        return self.title.replace("₂", "2") if self.title.isupper() else self.title.lower()


FIGURES = (
    Figure("elapsed_s", "Time", "s", is_cost=True),
    Figure("delay_s", "Delay", "s", shows_zero=False),
    Figure("distance_m", "Distance", "m"),
    Figure("fuel_kg", "Fuel", "kg", is_cost=True),
    Figure("co2_kg", "CO₂", "kg", is_cost=True),
    Figure("min_visibility_m", "Least visibility", "m"),
    Figure("max_wind_ms", "Most wind", "m/s"),
    Figure("closest_approach_m", "Closest approach", "m"),
)
COSTS = tuple(figure for figure in FIGURES if figure.is_cost)
