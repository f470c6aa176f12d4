"""The final margin of each requirement, for any number of worlds."""

import numpy as np

from ..vessels.tables import ARRIVED
from ..vessels.voyages import time_to_go
from ..world import Worlds


def final_margins(worlds: Worlds) -> np.ndarray:
    """Signed margins by world and requirement, once the worlds are over. NaN where one was not exercised."""
    checks = worlds.checks
    margins = np.where(np.isfinite(checks["margin"]), checks["margin"], np.nan)
    for vessel, (first, last) in enumerate(worlds.ships["checks"][0]):
        ships, own = worlds.ships[:, vessel, None], checks[:, first:last]
        # A flag that never rose has missed its deadline by at least the sailing that was left.
        unfinished = own["awaits_arrival"] & (ships["outcome"] != ARRIVED)
        shortfall = np.maximum(np.where(unfinished, time_to_go(worlds, vessel)[:, None], 0), 1)
        never = np.minimum(own["within"] - ships["ended_at"], 0) - shortfall
        in_time = np.where(np.isfinite(own["met_at"]), own["within"] - own["met_at"], never)
        margins[:, first:last] = np.where(own["on_flags"] & ~own["always"], in_time, margins[:, first:last])
    return margins
