"""Stable-Baselines3 on the native vector environment, and its models as agents. It needs the extra `sb3`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from ..sim.env import policy
from ..sim.env.actions import ACTION_FORMS, ActionForm, action_space
from ..sim.env.layout import FORMS, LAYOUT_ID, Form, observation_space
from ..sim.errors import InputError

_AT_THE_END = ("outcome", "is_success", "passed")


def make_vec_env(num_envs: int = 64, **arguments: Any) -> VecEnv:
    """It takes the arguments of `gymnasium.make_vec`, and reports episodes to Stable-Baselines3's logs."""
    envs = gymnasium.make_vec(LAYOUT_ID, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    return VecMonitor(_RouteVecEnv(envs))


def as_agent(model: BaseAlgorithm, name: str = "sb3") -> type[policy.Policy]:
    """An agent that takes a model's likeliest action. If it trained under VecNormalize, that applies too."""
    observation: Form | None = next(
        (form for form in FORMS if observation_space(form) == model.observation_space), None
    )
    action: ActionForm | None = next(
        (form for form in ACTION_FORMS if action_space(form) == model.action_space), None
    )
    if observation is None or action is None:
        its, what = (
            (model.action_space, "action") if observation else (model.observation_space, "observation layout")
        )
        raise InputError(f"The model was trained on another {what} than {LAYOUT_ID} has: {its!s:.200}.")
    normaliser = model.get_vec_normalize_env()

    def decide(observations: Any) -> np.ndarray:
        seen = normaliser.normalize_obs(observations) if normaliser else observations
        return model.predict(seen, deterministic=True)[0]

    return policy.as_agent(decide, name, observation=observation, action=action, batched=True)


class _RouteVecEnv(VecEnv):
    def __init__(self, envs: Any) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def reset(self) -> Any:
        observations, info = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self.reset_infos = _by_world(info)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos, done = _by_world(info), terminated | truncated
        for world in np.flatnonzero(done).tolist():
            final, self.reset_infos[world] = info["final_info"], infos[world]
            infos[world] = {key: final[key].item(world) for key in (*infos[world], *_AT_THE_END)}
            infos[world]["TimeLimit.truncated"] = truncated.item(world)
            infos[world]["terminal_observation"] = info["final_obs"][world]
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.envs.render() or [None] * self.num_envs

    # Every world shares one environment, so these act on it once.
    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return self._for_each(getattr(self.envs, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        return self._for_each(getattr(self.envs, method_name)(*method_args, **method_kwargs), indices)

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: Any = None) -> list[bool]:
        return self._for_each(False, indices)

    def _for_each(self, value: Any, indices: Any) -> list[Any]:
        return [value for _ in self._get_indices(indices)]


def _by_world(info: dict[str, Any]) -> list[dict[str, Any]]:
    keys = [key for key in info if not key.startswith(("_", "final_"))]
    return [
        dict(zip(keys, row, strict=True)) for row in zip(*(info[key].tolist() for key in keys), strict=True)
    ]
