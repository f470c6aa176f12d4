"""`offing/Route-v0` for one world."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ..vessels.tables import ARRIVED, OUTCOMES
from .actions import ActionForm, action_space, read_actions
from .common import METADATA, Curriculum, Routing, check_options, checked_seed, random_seed
from .layout import Form, observation_space
from .observer import Canvas
from .reward import INFO_KEYS, PORT_KEYS

_SLOT = np.zeros(1, np.intp)


class RouteEnv(Routing, gymnasium.Env):
    """Steer the first vessel of a scenario to its goal."""

    metadata = METADATA

    def __init__(
        self,
        curriculum: Curriculum,
        observation: Form = "flat",
        action: ActionForm = "continuous",
        render_mode: str | None = None,
    ) -> None:
        self.observation_space, self.action_space = observation_space(observation), action_space(action)
        super().__init__(curriculum, [1], observation, action, render_mode)
        self._episodes, self._seeded = self._shards[0], False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        check_options(options)
        seed = None if seed is None else checked_seed(seed)
        gymnasium.Env.reset(self, seed=seed)
        if seed is None and not self._seeded:
            seed = random_seed(self.np_random)
        try:
            self._episodes.begin(_SLOT, None if seed is None else np.array([seed]))
        except BaseException:
            self._abandon()
            raise
        self._seeded = True
        return self._observe(), dict(zip(INFO_KEYS, self._episodes.reports.item(), strict=False))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episodes, actions = self._episodes, read_actions(action, self._action, ())
        if not episodes.fleets:
            raise ResetNeeded("Call reset before step.")
        try:
            episodes.step(actions)
        except BaseException:
            self._abandon()
            raise
        *values, reward, terminated, truncated, passed, outcome, waiting, late, fuel = episodes.reports.item()
        info = dict(zip(INFO_KEYS, values, strict=True))
        if outcome:
            info |= {"outcome": OUTCOMES[outcome], "is_success": outcome == ARRIVED, "passed": passed}
            of_calls = zip(PORT_KEYS, (waiting, late, fuel), strict=True)
            info |= {key: value for key, value in of_calls if not math.isnan(value)}
        return self._observe(), reward, terminated, truncated, info

    def render(self) -> Any:
        return self._frames()[0] if self.render_mode else None

    def _observe(self) -> Any:
        self._episodes.observe(canvas := Canvas.blank(1, self._form))
        return canvas.shown(self._form, 0)
