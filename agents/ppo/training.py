"""PPO's training loop."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from ...sim.env.layout import NAMES
from ...sim.env.seeds import FIRST_TRAINING_SEED
from .agent import save_policy
from .checkpoint import load_checkpoint, save_checkpoint
from .curve import Curve
from .networks import Learner
from .settings import Settings

_CHECKPOINT_SECONDS = 20.0
_SURVEY_STEPS, _SURVEY_WORLDS = 200, 1000


def train(
    make_envs: Callable[..., VectorEnv],
    folder: Path,
    settings: Settings,
    seed: int,
    about: dict[str, Any],
    progress: Callable[[float, str], None],
) -> Curve:
    """Train until `settings.steps`, from the folder's checkpoint if it has one, and keep the policy there."""
    envs = make_envs(num_envs=settings.worlds, autoreset_mode=AutoresetMode.SAME_STEP)
    learner = Learner(len(NAMES), settings, int(np.random.default_rng(seed).integers(2**30)))
    curve = load_checkpoint(folder, learner.variables) or Curve()
    rng, saved_at = np.random.default_rng([seed, curve.steps]), time.monotonic()
    envs.reset(seed=FIRST_TRAINING_SEED + int(rng.integers(FIRST_TRAINING_SEED // 2)))
    if not curve.steps:
        learner.standardise(_survey(envs, rng))

    def save() -> None:
        save_policy(folder, learner.policy_layers(), about)
        save_checkpoint(folder, learner.variables, curve)

    try:
        for _ in _updates(envs, learner, curve, settings, rng):
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                save()
                saved_at = time.monotonic()
            progress(min(curve.steps / settings.steps, 1.0), curve.latest())
    finally:
        if curve.steps:  # after Ctrl-C, or a plug-in's failure, too
            save()
        envs.close()
    return curve


def _updates(
    envs: VectorEnv, learner: Learner, curve: Curve, settings: Settings, rng: np.random.Generator
) -> Iterator[None]:
    """The algorithm. It yields after each update."""
    shape = settings.horizon, settings.worlds
    seen, actions = np.zeros((*shape, len(NAMES)), np.float32), np.zeros((*shape, 2), np.float32)
    log_densities, values, rewards, going_on = np.zeros((4, *shape), np.float32)
    observations, _ = envs.reset()
    curve.start(settings.worlds)
    while curve.steps < settings.steps:
        # Sail with the present policy.
        noise = rng.standard_normal((settings.horizon + 1, settings.worlds, 2), np.float32)
        for step in range(settings.horizon):
            explored = learner.explore(observations, noise[step])
            seen[step], actions[step], log_densities[step], values[step] = explored
            observations, rewards[step], terminated, truncated, info = envs.step(actions[step])
            # The time left is observed and the reward settles up at the end, so nothing follows a truncation.
            going_on[step] = ~(terminated | truncated)
            curve.count(rewards[step], info.get("final_info"))

        # Judge each action by what followed it (generalised advantage estimation).
        advantages, advantage = np.zeros(shape, np.float32), 0.0
        next_value = np.asarray(learner.explore(observations, noise[-1])[3])
        for step in reversed(range(settings.horizon)):
            discount = settings.discount * going_on[step]
            surprise = rewards[step] + discount * next_value - values[step]
            advantages[step] = advantage = surprise + discount * settings.gae_lambda * advantage
            next_value = values[step]
        returns = advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        # Make the better ones likelier, in small steps.
        size, columns = rewards.size, (seen, actions, log_densities, advantages, returns)
        minibatch = min(settings.minibatch, size)
        shuffled = [rng.permutation(size)[: size - size % minibatch] for _ in range(settings.epochs)]
        learning_rate = np.float32(settings.learning_rate * (1 - curve.steps / settings.steps))
        rollout = tuple(column.reshape(size, *column.shape[2:]) for column in columns)
        learner.improve(rollout, np.reshape(shuffled, (-1, minibatch)), learning_rate)
        curve.add_point(size)
        yield


def _survey(envs: VectorEnv, rng: np.random.Generator) -> np.ndarray:
    """A sample of what a ship sees as it wanders toward its goal."""
    actions = rng.normal((0, 1), (0.1, 0.4), (_SURVEY_STEPS, envs.num_envs, 2))
    return np.concatenate([envs.step(action)[0][:_SURVEY_WORLDS].copy() for action in actions])
