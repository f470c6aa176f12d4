"""What each voyage came to, for any number of worlds."""

import numpy as np

from ..earth import MEAN_RADIUS
from ..world import Worlds
from .tables import ARRIVED, OUTCOMES


def time_to_go(worlds: Worlds, vessel: int) -> np.ndarray:
    """About how long the rest of the route would take at the ordered speed, in each world."""
    ships = worlds.ships[:, vessel]
    ahead = worlds.waypoints[np.arange(len(ships)), ships["leg"]]
    chord = np.linalg.norm(ahead["position"] - ships["position"], axis=-1)
    distance = 2 * MEAN_RADIUS * np.arcsin(np.minimum(chord / 2, 1)) + ahead["remaining"]
    return np.maximum(distance - ships["arrival_radius"], 0) / ahead["speed"]


def _port_figures(ships: np.ndarray) -> dict[str, np.ndarray]:
    ended, hotel_rate = ships["ended_at"], ships["auxiliary_power"] * ships["fuel_consumption"]
    with np.errstate(invalid="ignore"):  # of infinite times, in a voyage that has not ended
        waiting = ships["waited"] + np.fmax(np.minimum(ships["admitted_at"], ended) - ships["queued_at"], 0)
        held = ships["held_for"] + np.maximum(np.minimum(ships["held_until"], ended) - ships["held_from"], 0)
        figures = {
            "waiting_s": waiting,
            "late_s": np.where(ships["outcome"] == ARRIVED, ended - ships["due_at"], np.inf),
            "sailing_fuel_kg": np.where(ships["distance"] > 0, ships["fuel"] - held * hotel_rate, 0),
            "waiting_fuel_kg": waiting * hotel_rate,
        }
    has_calls = ships["calls"][..., 1] > ships["calls"][..., 0]
    return {name: np.where(has_calls, values, np.inf) for name, values in figures.items()}


def voyage_figures(ships: np.ndarray) -> dict[str, np.ndarray]:
    """The summary of SHIP rows. A figure that does not apply is not finite."""
    return {
        "outcome": np.array(OUTCOMES)[ships["outcome"]],
        "elapsed_s": ships["ended_at"],
        "delay_s": np.minimum(ships["departed_at"], ships["ended_at"]),
        "distance_m": ships["distance"],
        "fuel_kg": ships["fuel"],
        "co2_kg": ships["fuel"] * ships["co2_per_fuel"],
        "min_visibility_m": ships["min_visibility"],
        "max_wind_ms": ships["max_wind"],
        "closest_approach_m": ships["closest_approach"],
        **_port_figures(ships),
    }
