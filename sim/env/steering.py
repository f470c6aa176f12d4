"""From actions to ships' orders."""

import math

from ..jit import Table, kernel
from ..lane_math import clip
from ..vessels.tables import HOLD_COURSE
from .outset import outset_of


@kernel
def take_actions(
    vessel: int, step: float, ships: Table, waypoints: Table, rows: Table, actions: Table
) -> None:
    """For the worlds in `rows`, from the same rows of `actions`."""
    for world in rows:
        ship = ships[world, vessel]
        outset = outset_of(ship, waypoints[world], step)
        turn = math.pi * clip(actions[world, 0], -1.0, 1.0)
        ship.steering = HOLD_COURSE
        ship.ordered_direction = outset.ahead * complex(math.cos(turn), -math.sin(turn))
        ship.ordered_speed = 0.5 * (clip(actions[world, 1], -1.0, 1.0) + 1.0) * outset.speed
