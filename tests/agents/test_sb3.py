import os
import runpy
import sys
import warnings
from importlib import import_module

import gymnasium as gym
import numpy as np
import pytest

from offing.scenarios import InputError, evaluate

(import_module if os.environ.get("CI") else pytest.importorskip)("stable_baselines3")

import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from offing.agents import sb3

torch.set_num_threads(1)  # the other core runs tests too

ID = "offing/Route-v0"


@pytest.mark.parametrize("observation", ["flat", "dict", "raster"])
@pytest.mark.parametrize("action", ["continuous", "discrete"])
def test_its_checker_passes_without_warnings(observation, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(
            gym.make(ID, observation=observation, action=action, render_mode="rgb_array"),
            skip_render_check=False,
        )


def test_the_adapter_matches_its_own_vector_of_single_environments():
    ours, theirs = (
        sb3.make_vec_env(3, scenario="coast"),
        DummyVecEnv([lambda: gym.make(ID, scenario="coast")] * 3),
    )
    ours.seed(5), theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    truncations = []
    for _ in range(100):
        (*mine, infos), (*reference, expected) = (
            envs.step(np.float32([[0, 1], [0, -1], [-0.4, 1]])) for envs in (ours, theirs)
        )
        np.testing.assert_equal(mine, reference)
        for info, other, done in zip(infos, expected, mine[2], strict=True):
            assert (info.pop("episode", None) is not None) == done
            np.testing.assert_equal({"TimeLimit.truncated": False} | info, other)
            truncations += [info["TimeLimit.truncated"]] if done else []
    assert set(truncations) == {False, True}


def test_a_callback_can_configure_a_curriculum():
    envs = sb3.make_vec_env(2)
    envs.env_method("configure", {"vessels.0.route.0.lat": 32.2})
    envs.reset()
    assert envs.step(np.zeros((2, 2)))[3][0]["lat"] == pytest.approx(32.2, abs=0.02)


def test_a_discrete_dict_model_under_vec_normalize_sails_as_it_does_in_the_environment():
    options = {"observation": "dict", "action": "discrete", "overrides": {"duration": "2 h"}}
    envs = VecNormalize(sb3.make_vec_env(4, **options), norm_reward=False)
    model = DQN("MultiInputPolicy", envs, buffer_size=1000, seed=0).learn(200)
    envs.training = False
    envs.seed(3)
    observations, done = envs.reset(), [False]
    while not done[0]:
        observations, _, done, infos = envs.step(model.predict(observations, deterministic=True)[0])
    row = evaluate("storm-field", [3], agent=sb3.as_agent(model), overrides=options["overrides"])
    assert row["return"].item() == pytest.approx(infos[0]["episode"]["r"], abs=1e-4)


def test_a_model_of_another_environment_is_refused():
    with pytest.raises(InputError, match="another observation layout"):
        sb3.as_agent(PPO("MlpPolicy", "Pendulum-v1"))


def test_the_example_trains_a_policy_that_beats_the_baseline(pytestconfig, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", "300000"])
    baseline, trained = runpy.run_path(str(pytestconfig.rootpath / "examples/train_with_sb3.py"))[
        "table"
    ].to_dict("records")
    assert trained["arrived"] > 0.99 and trained["passed"] > baseline["passed"] + 0.1
