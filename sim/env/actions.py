"""The two forms of action."""

from typing import Any, Literal, get_args

import numpy as np
from gymnasium import spaces

from ..errors import InputError, suggest

ActionForm = Literal["continuous", "discrete"]
ACTION_FORMS: tuple[ActionForm, ...] = get_args(ActionForm)

# Degrees to starboard of the next waypoint. Each goes with full speed, then with half; the last action stops.
COURSES = (0, -10, 10, -25, 25, -45, 45, -90, 90, 180)
DISCRETE = np.array([*((course / 180, speed) for speed in (1, 0) for course in COURSES), (0, -1)], np.float32)


def action_space(form: ActionForm) -> spaces.Space:
    if form not in ACTION_FORMS:
        raise InputError(f"Unknown action {form!r}. {suggest(str(form), ACTION_FORMS)}")
    return spaces.Box(-1, 1, (2,), np.float32) if form == "continuous" else spaces.Discrete(len(DISCRETE))


def read_actions(actions: Any, form: ActionForm, shape: tuple[int, ...]) -> np.ndarray:
    """Actions in a batch of this shape, as rows of course and speed."""
    if form == "discrete":
        chosen = np.asarray(actions)
        if chosen.shape != shape or chosen.dtype.kind not in "iu" or (chosen % len(DISCRETE) != chosen).any():
            expected = f"in the shape {shape}" if shape else "alone"
            raise InputError(
                f"A discrete action is a whole number from 0 to {len(DISCRETE) - 1}, {expected}, "
                f"not {np.array2string(chosen, threshold=8)}."
            )
        return DISCRETE[chosen.reshape(-1)]
    try:
        rows = np.array(actions, np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"An action is two numbers, a course and a speed: {error}") from None
    if rows.shape != (*shape, 2):
        raise InputError(f"Expected actions in the shape {(*shape, 2)}, not {rows.shape}.")
    if np.count_nonzero(rows != rows):
        where = f" of world {np.isnan(rows).any(axis=1).argmax()}" if shape else ""
        raise InputError(f"The action{where} is NaN.")
    return rows.reshape(-1, 2)
