"""Routes as arrays of NODE rows."""

from typing import Any

import numpy as np

from ...sim.records import rows_of
from .kernels.tables import NODE


def new_route(places: Any) -> np.ndarray:
    """Nodes that are free to move, and sailed at full speed."""
    route = np.zeros(len(places), NODE)
    route["place"], route["leash"] = places, np.inf
    return route


def divided(route: np.ndarray, longest: Any) -> np.ndarray:
    """A copy with each leg cut into equal parts of at most about a length, which may differ by leg."""
    legs = route["place"].copy()
    legs[0], legs[1:] = 0, legs[1:] - legs[:-1]
    parts = np.maximum(np.ceil(abs(legs) / longest - 0.25), 1).astype(int)
    owner = np.repeat(np.arange(len(route)), parts)
    finer = rows_of(route, owner)
    if len(finer) > len(route):
        short = np.cumsum(parts)[owner] - 1 - np.arange(len(owner))  # parts to go to the end of the leg
        finer["place"] -= legs[owner] * (short / parts[owner])
        finer["least"] /= parts[owner]
        finer["leash"][short > 0] = np.inf
    return finer
