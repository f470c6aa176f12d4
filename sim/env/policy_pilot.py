"""The decide phase for a policy: the environment's own observation and action, inside any run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError, RunError
from ..jit import bind
from ..pilots import Pilot
from .actions import read_actions
from .observer import Canvas, observer
from .policy import BatchPolicy
from .steering import take_actions


class PolicyPilot(Pilot):
    def phase(self, ring: np.ndarray) -> Callable[[], None]:
        setup, worlds, choice = self._setup, self._worlds, self._choice
        policy: Any = choice.example
        observe = observer(setup, worlds, self._vessel, self._feeds, self._clearing, policy.observation)
        actions, seeds, now = (
            np.zeros((worlds.size, 2), np.float32),
            worlds.clocks["seed"],
            worlds.clocks["now"],
        )
        ships = self._vessel, setup.step, worlds.ships, worlds.waypoints
        steer = bind(take_actions, *ships, later=(np.zeros(0, np.intp), actions))

        def answer(policy: Any, canvas: Canvas, rows: Any) -> np.ndarray:
            first = int(np.ravel(rows)[0])
            with choice.blamed(seeds[first], now[first], np.size(rows)):
                given = policy.decide(canvas.shown(policy.observation, rows))
                try:
                    return read_actions(given, policy.action, np.shape(rows))
                except InputError as error:
                    raise RunError(str(error)) from None

        def decide() -> None:
            rows = self._take_due()
            if not len(rows):
                return
            observe(rows, canvas := Canvas.blank(worlds.size, policy.observation))
            if isinstance(policy, BatchPolicy):
                actions[rows] = answer(policy, canvas, rows)
            else:
                for row in rows.tolist():
                    actions[row] = answer(self._instances[row], canvas, row)
            steer(rows, actions)

        return decide
