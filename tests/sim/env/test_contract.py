"""Gymnasium's contract, and the same voyage through every interface."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from offing.agents import Policy, as_agent
from offing.forecasters import Forecaster
from offing.scenarios import InputError, RunError, evaluate, evaluation_seeds, run
from offing.sim.env.seeds import FIRST_TRAINING_SEED, next_seeds

ID = "offing/Route-v0"
FORMS = ["flat", "dict", "raster"]
SHORT = {"vessels.0.route": [{"lat": 32.5, "lon": -76.4}, {"lat": 32.6, "lon": -76.3}], "duration": "60 min"}
SHORT |= {"requirements.arrives.within": None, "vessels.0.speed": {"uniform": ["5 kn", "12 kn"]}}


def weave(observation):
    """Everything that it is shown moves the helm, so any difference shows in the voyage."""
    total = np.asarray(observation, float).sum()
    return np.float32([0.1 * np.sin(100 * total), 0.8 + 0.2 * np.cos(100 * total)])


def voyage(env, seed=None, policy=weave):
    observation, info = env.reset(seed=seed)
    steps, done = [(observation, info)], False
    while not done:
        steps.append(step := env.step(policy(observation)))
        observation, done = step[0], step[2] or step[3]
    return steps


def same(a, b):
    return data_equivalence(a, b, exact=True)


@pytest.mark.parametrize("observation", FORMS)
@pytest.mark.parametrize("action", ["continuous", "discrete"])
def test_gymnasiums_checker_passes_without_warnings(observation, action):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(ID, observation=observation, action=action).unwrapped)


@pytest.mark.parametrize("imports", ["gymnasium, offing", "offing, gymnasium"])
def test_importing_offing_registers_it(imports):
    subprocess.run([sys.executable, "-c", f"import {imports}; gymnasium.spec({ID!r})"], check=True)


def test_a_seed_gives_the_same_episode_whatever_came_before():
    env = gym.make(ID)
    first, other, again = (voyage(env, seed) for seed in (42, 7, 42))
    assert same(first, again) and same(first, voyage(gym.make(ID), 42)) and not same(first, other)


def test_the_episodes_after_a_seed_repeat():
    env = gym.make(ID, overrides=SHORT)
    chains = [[voyage(env, 1), voyage(env), voyage(env)] for _ in range(2)]
    assert same(*chains) and len({episode[0][1]["seed"] for episode in chains[0]}) == 3


def test_an_unseeded_environment_draws_training_seeds_of_its_own():
    seeds = [*gym.make_vec(ID, 4).reset()[1]["seed"], *(gym.make(ID).reset()[1]["seed"] for _ in range(2))]
    assert len(set(seeds)) == 6 and min(seeds) >= FIRST_TRAINING_SEED > evaluation_seeds(10**7)[-1]


def test_chains_of_seeds_never_merge_and_stay_exact_as_floats():
    seeds = np.concatenate([np.arange(50_000), FIRST_TRAINING_SEED + np.arange(50_000), [2**63 - 1]])
    chains = np.concatenate([seeds := next_seeds(seeds) for _ in range(10)])
    assert len(np.unique(chains)) == len(chains)
    assert chains.min() >= FIRST_TRAINING_SEED and chains.max() < 2**53


@pytest.mark.parametrize(
    ("scenario", "forecaster"),
    [
        ("storm-field", "nwp"),
        ("coastal-fog", "persistence"),
        ("fog-departure", "oracle"),
        ("crossing", "none"),
    ],
)
def test_a_run_and_an_evaluation_sail_the_environments_voyage(scenario, forecaster):
    steps = voyage(gym.make(ID, scenario=scenario, forecaster=forecaster), 5)
    result = run(scenario, seed=5, agent=weave, forecasters=[forecaster])
    name = next(iter(result.vessels))
    track = result.track.query("vessel == @name")[["lat", "lon"]].to_numpy()
    assert [[step[-1]["lat"], step[-1]["lon"]] for step in steps] == pytest.approx(track, abs=1e-11)
    row = evaluate(scenario, [3, 5], agent=weave, forecasters=[forecaster]).iloc[1]
    assert (row["fuel_kg"], row["elapsed_s"]) == tuple(
        result.vessels[name][k] for k in ("fuel_kg", "elapsed_s")
    )
    assert row["return"] == pytest.approx(sum(step[1] for step in steps[1:]), abs=1e-9)
    assert (
        steps[-1][-1]["outcome"] == row["outcome"]
        and steps[-1][-1]["passed"] == row["passed"] == result.passed
    )


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("options", "threads"),
    [
        ({}, 1),
        ({"observation": "dict", "action": "discrete"}, 3),
        ({"observation": "raster", "forecaster": "nwp:members=2"}, 2),
        ({"scenario": ["storm-field", ("open-sea/easy", 2)], "forecaster": ["persistence", "oracle"]}, 2),
    ],
)
def test_the_vector_environment_matches_gymnasiums_own_over_single_ones(mode, options, threads):
    options = options | {"overrides": SHORT}
    native = gym.make_vec(ID, 5, autoreset_mode=mode, threads=threads, **options)
    reference = gym.make_vec(ID, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert native.observation_space == reference.observation_space
    assert same(native.reset(seed=11), reference.reset(seed=11))
    rng, endings = np.random.default_rng(0), []
    for _ in range(45):
        actions = rng.integers(3, size=5) if "action" in options else rng.normal((0, 1), 0.1, (5, 2))
        ours, theirs = native.step(actions), reference.step(actions)
        assert same(ours[:4], theirs[:4]) and same_info(ours[4], theirs[4])
        endings.append((ours[2].sum(), ours[3].sum()))
    assert np.all(np.sum(endings, axis=0) > 0) and 1 in np.sum(endings, axis=1)


def same_info(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        assert same(mask := ours[f"_{key}"], theirs[f"_{key}"]), key
        if key == "final_info":
            assert same_info(ours[key], theirs[key])
        else:
            assert same(list(ours[key][mask]), list(theirs[key][mask])), key
    return True


def test_a_slot_of_a_large_vector_is_the_single_environment():
    steps, envs = voyage(gym.make(ID), 700), gym.make_vec(ID, 600, threads=2)
    observations, _ = envs.reset(seed=200)
    for expected in steps[1:]:
        observations, rewards, *_ = envs.step(np.tile(weave(observations[500]), (600, 1)))
        assert same(observations[500], expected[0]) and rewards[500] == expected[1]


def test_without_autoreset_a_mask_resets_some_worlds():
    envs = gym.make_vec(ID, 3, autoreset_mode="disabled")
    envs.reset(seed=0)
    before = envs.step(np.tile([0, 1], (3, 1)))[0]
    after, info = envs.reset(seed=[None, 9, None], options={"reset_mask": np.array([False, True, False])})
    assert same(after[[0, 2]], before[[0, 2]]) and same(after[1], gym.make(ID).reset(seed=9)[0])
    assert info["_seed"].tolist() == [False, True, False]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("scenario", ["storm-field", ["first-voyage", "fog-departure"], "strait/medium"])
@pytest.mark.parametrize("size", [None, 4])
def test_a_copy_made_mid_episode_continues_identically(duplicate, scenario, size):
    env = gym.make_vec(ID, size, scenario=scenario, threads=2) if size else gym.make(ID, scenario=scenario)
    action = np.broadcast_to(np.float32([0.02, 0.9]), env.action_space.shape)

    def go(env, steps):
        for _ in range(steps):
            yield (step := env.step(action))
            if not size and (step[2] or step[3]):
                yield env.reset()

    env.reset(seed=3)
    list(go(env, 10))
    twin = duplicate(env)
    assert same(list(go(env, 250)), list(go(twin, 250)))


def test_a_pickle_with_plugin_files_continues_in_another_process(pytestconfig):
    files = [pytestconfig.rootpath / "examples" / name for name in ("my_forecaster.py", "my_policy.py")]
    env = gym.make(ID, scenario="open-sea", forecaster="trend", plugins=files)
    env.reset(seed=1)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step([0, 1])[0].tolist())"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(env), capture_output=True)
    assert done.stdout.decode().strip() == str(env.step([0, 1])[0].tolist()), done.stderr


def test_a_threaded_vector_steps_on_after_a_fork():
    code = f"""import gymnasium, numpy, offing, os, signal
envs, actions = gymnasium.make_vec({ID!r}, 4, threads=2), numpy.zeros((4, 2))
envs.reset(), envs.step(actions)
if not os.fork():
    signal.alarm(20), envs.step(actions), os._exit(0)
assert os.wait()[1] == 0"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_forecaster_comes_after_the_overrides_until_configure_changes_it():
    env = gym.make(ID, forecaster="nwp", overrides={"vessels": [{"route": SHORT["vessels.0.route"]}]})
    informed = env.reset(seed=0)[0]
    env.unwrapped.configure({"vessels.0.forecasters.0.error": 0})
    perfect = env.reset(seed=0)[0]
    env.unwrapped.configure({"vessels.0.forecasters": ["none"]})
    assert informed[76:80].all() and perfect[76:80].all() and not same(informed, perfect)
    assert not env.reset(seed=0)[0][76:].any()


def test_none_withdraws_an_override():
    env = gym.make(ID, scenario="open-sea/hard")
    env.unwrapped.configure({"weather.fog.0.count": 0, "duration": "1 h"})
    env.unwrapped.configure({"weather.fog.0.count": None, "duration": None})
    assert same(voyage(env, 2), voyage(gym.make(ID, scenario="open-sea/hard"), 2))


def test_what_a_step_returns_is_never_overwritten():
    envs = gym.make_vec(ID, 2)
    envs.reset(seed=0)
    kept = copy.deepcopy(step := envs.step(np.zeros((2, 2))))
    envs.step(np.ones((2, 2)))
    assert same(step, kept)


def test_scenarios_are_drawn_by_their_weights():
    listed = [("storm-field", 3), {"scenario": "storm-field", "overrides": SHORT}, ("crossing", 0)]
    _, info = gym.make_vec(ID, 2000, scenario=listed).reset(seed=0)
    assert np.bincount(info["scenario"]) / 2000 == pytest.approx([0.75, 0.25], abs=0.03)
    assert info["lat"] == pytest.approx(np.where(info["scenario"], 32.5, 32.0))


def test_configure_takes_effect_at_each_worlds_next_reset():
    envs, untouched = (gym.make_vec(ID, 6, overrides=SHORT) for _ in range(2))
    envs.reset(seed=0), untouched.reset(seed=0)
    envs.unwrapped.configure({"vessels.0.route.0.lat": 32.48})
    fresh, ended, actions = np.zeros(6, bool), np.zeros(6, bool), np.tile([0, 1], (6, 1))
    for _ in range(20):
        (observations, _, terminated, truncated, info), reference = (
            envs.step(actions),
            untouched.step(actions),
        )
        assert info["lat"][ended] == pytest.approx(32.48)
        fresh, ended = fresh | ended, terminated | truncated
        assert same(observations[~fresh], reference[0][~fresh])
    assert fresh.all()


def test_a_refused_configure_changes_nothing():
    env = gym.make(ID, overrides=SHORT)
    with pytest.raises(InputError, match="clear_visibility"):
        env.unwrapped.configure({"weather.clear_visibilty": "1 km"})
    env.unwrapped.configure(scenario="open-sea/easy")
    assert same(voyage(env, 1), voyage(gym.make(ID, scenario="open-sea/easy", overrides=SHORT), 1))


def test_an_action_out_of_range_is_clipped_and_nan_loses_nothing():
    env, reference = gym.make(ID), gym.make(ID)
    env.reset(seed=0), reference.reset(seed=0)
    assert same(env.step([7, -np.inf]), reference.step([1, -1]))
    with pytest.raises(InputError, match="NaN"):
        env.step([np.nan, 1])
    assert same(env.step([-0.1, 1e30]), reference.step([-0.1, 1]))


@pytest.mark.parametrize(
    ("form", "actions", "message"),
    [
        ("continuous", [[0, 1], [0, np.nan]], "world 1 is NaN"),
        ("continuous", [0, 1], r"shape \(2, 2\), not \(2,\)"),
        ("continuous", "ahead", "two numbers"),
        ("discrete", [0, 21], "from 0 to 20"),
        ("discrete", [0, -1], "from 0 to 20"),
        ("discrete", [0.5, 1], "whole number"),
    ],
)
def test_bad_actions_are_refused(form, actions, message):
    envs = gym.make_vec(ID, 2, action=form)
    envs.reset()
    with pytest.raises(InputError, match=message):
        envs.step(actions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "rastr"}, "Did you mean 'raster'"),
        ({"action": "binary"}, "continuous, discrete"),
        ({"forecaster": "nwq"}, "Did you mean 'nwp'"),
        ({"scenario": []}, "Expected 1 to"),
        ({"scenario": [("storm-field", -1)]}, "at least 0"),
        ({"scenario": {"storm-field": 0}}, "above 0"),
        ({"scenario": [3]}, "Cannot read the scenario 3"),
        ({"overrides": ["a=b"]}, "overrides must be a mapping"),
        ({"senario": "crossing"}, "Did you mean 'scenario'"),
        ({"autoreset_mode": "never"}, "next_step"),
        ({"max_episode_steps": 10}, "duration"),
        ({"scenario": ["open-sea"] * 34}, "not 102"),
        ({"threads": 0}, "threads must be"),
        ({"render_mode": "human"}, "rgb_array"),
        ({"num_envs": 10**9}, "num_envs must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym.make_vec(ID, **options)


class Faulty(Forecaster):
    name = "faulty"

    def predict(self, readings):
        if readings.time >= 600:
            raise ValueError("no data")


def test_a_plugin_that_raises_is_named_and_a_reset_recovers():
    envs, actions = gym.make_vec(ID, 2, forecaster="faulty", plugins=[Faulty]), np.zeros((2, 2))
    envs.reset(seed=4)
    first = envs.step(actions)
    with pytest.raises(RunError, match="'faulty' failed on seed 4 at 600 s"):
        envs.step(actions)
    with pytest.raises(ResetNeeded):
        envs.step(actions)
    envs.reset(seed=4)
    assert same(envs.step(actions), first)


@pytest.mark.parametrize(("answer", "cause"), [([0, np.nan], "NaN"), ([0, 1, 2], "shape"), (None, "shape")])
def test_a_policy_that_answers_badly_is_named(answer, cause):
    with pytest.raises(RunError, match=f"'policy' failed on seed 3 at 0 s: .*{cause}"):
        run("storm-field", seed=3, agent=lambda observation: answer)


def test_a_policy_may_take_any_form_and_keep_state():
    class Counting(Policy):
        name, observation, action, steps = "counting", "dict", "discrete", 0

        def decide(self, observation):
            self.steps += 1
            return 20 if self.steps > 3 and observation["own"].shape == (7,) else 0

    stops = evaluate("storm-field", 2, agent=Counting, overrides={"duration": "1 h"})
    assert stops["distance_m"].tolist() == pytest.approx([900 * 12 * 1852 / 3600 + 650] * 2, rel=0.01)
    onward = as_agent(
        lambda seen: np.zeros(len(seen["raster"]), int), observation="raster", action="discrete", batched=True
    )
    assert evaluate("storm-field", 2, agent=onward, overrides=SHORT | {"duration": "3 h"})["arrived"].all()
