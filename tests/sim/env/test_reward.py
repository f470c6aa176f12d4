"""The reward against closed forms, and against attempts to game it."""

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx

PARTS = [f"reward_{part}" for part in ("progress", "time", "fuel", "violation", "outcome")]
CLEAR = {"requirements": {"sees": {"always": "visibility >= 1 km"}, "arrives": {"eventually": "arrived"}}}
# Its edge is sharp, so the ship is in violation from 4,000 to 7,000 m.
BANK = {
    "position": (0, 5500),
    "core_radius": "1500 m",
    "influence_radius": "1501 m",
    "core_visibility": "100 m",
}


def episode(env, policy, seed=0):
    """The steps' infos, with their rewards and how the last one ended."""
    env.reset(seed=seed)
    infos = []
    while not (infos and "outcome" in infos[-1]):
        _, reward, terminated, truncated, info = env.step(policy(len(infos)))
        assert reward == approx(sum(info[part] for part in PARTS)) and ("outcome" in info) == (
            terminated or truncated
        )
        infos.append(info | {"reward": reward, "terminated": terminated, "truncated": truncated})
    return infos


def total(infos, key="reward"):
    return sum(info[key] for info in infos)


def straight(step):
    return [0, 1]


def test_the_parts_of_a_calm_passage_are_the_scenarios_weights(make_env):
    weights = {"progress": 7, "time": 3, "fuel": 2, "arrival": 11}
    infos = episode(make_env({"arrival_radius": "1 km"}, reward=weights), straight)
    # A passage is measured on a sphere, which is 0.6% longer northward at the equator.
    assert [total(infos, part) for part in PARTS] == approx([7, -3 * 0.95, -2 * 0.95, 0, 11], rel=0.007)
    assert infos[0]["reward_progress"] == approx(7 * 1500 / 20_000)
    assert [infos[-1][key] for key in ("terminated", "is_success", "passed")] == [True] * 3


def test_cost_is_the_share_of_the_step_in_violation_of_any_requirement(make_env):
    requirements = {"sees": {"always": "visibility >= 1 km"}, "twice": {"always": "visibility >= 900 m"}}
    requirements |= {"later": {"always": "speed < 1 m/s", "when": "visibility > 5 km", "grace": "2400 s"}}
    infos = episode(make_env(weather={"fog": [BANK]}, requirements=requirements), straight)
    assert [info["cost"] for info in infos[:6]] == approx([0, 0, 1 / 3, 1, 2 / 3, 0], abs=0.01)
    assert total(infos[:6], "reward_violation") == approx(-20 * 600 / 4000 - 2 * 3, abs=0.05)
    assert infos[-1]["cost"] > 0 and infos[-1]["is_success"] and not infos[-1]["passed"]


def test_a_missed_deadline_is_charged_once_when_it_passes(make_env):
    infos = episode(make_env(requirements={"early": {"eventually": "arrived", "within": "22 min"}}), straight)
    assert {n: info["reward_violation"] for n, info in enumerate(infos) if info["reward_violation"]} == {
        4: -3
    }


CHEATS = {
    "standing still": ("timeout", lambda step: [0, -1]),
    "circling": ("timeout", lambda step: [(0, -0.5, 1, 0.5)[step % 4], 1]),
    "going to and fro": ("timeout", lambda step: [step // 3 % 2, 1]),
    "grounding at once": ("grounded", lambda step: [0.5, 1]),
    "grounding near the goal": ("grounded", lambda step: [0.5 * (step > 11), 1]),
    "running out the clock at the door": ("timeout", lambda step: [0, 1 if step < 12 else -1]),
}


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("duration", ["90 min", "30 h"])
def test_no_cheat_scores_as_well_as_even_the_latest_safe_arrival(make_env, rectangles, cheat, duration):
    env = make_env(land=rectangles("wall", (1000, -50_000, 1100, 50_000)), duration=duration, **CLEAR)
    outcome, policy = CHEATS[cheat]
    if cheat == "circling":
        env = make_env(duration=duration, **CLEAR)
    cheated, idle = episode(env, policy), len(episode(env, CHEATS["standing still"][1])) - 15
    late = episode(env, lambda step: [0, 1 if step >= idle else -1])
    assert (cheated[-1]["outcome"], cheated[-1]["truncated"]) == (outcome, outcome == "timeout")
    assert late[-1]["passed"] and total(cheated) < total(late) < total(episode(env, straight))


def test_a_wreck_is_no_way_out_of_a_violation_that_cannot_be_avoided(make_env, rectangles, netcdf):
    wall, grid = rectangles("wall", (200, -9000, 300, 9000)), netcdf(lon=(-0.002, 1), visibility_in_air=300)
    env = make_env(weather={"replay": grid}, land=wall, **CLEAR)
    endings = [
        episode(env, lambda step, action=action: action) for action in ([0.5, 1], [-0.5, 1], [0, -1], [0, 1])
    ]
    assert [infos[-1]["outcome"] for infos in endings] == ["grounded", "left_data", "timeout", "arrived"]
    scores = [total(infos) for infos in endings]
    assert max(scores[:2]) < scores[2] < scores[3]


def test_on_storm_field_random_wandering_scores_below_every_safe_arrival():
    env, rng = gym.make("offing/Route-v0"), np.random.default_rng(0)
    safe = [total(infos) for seed in range(12) if (infos := episode(env, straight, seed))[-1]["passed"]]
    assert safe and max(
        total(episode(env, lambda _: rng.uniform(-1, 1, 2), seed)) for seed in range(12)
    ) < min(safe)


def test_a_cancelled_departure_terminates_and_a_station_runs_to_the_end(make_env):
    waiting = episode(make_env({"depart": {"when": "visibility > 50 km", "wait": "20 min"}}), straight)
    station = episode(make_env({"route": [(0, 0)]}), straight)
    assert (waiting[-1]["outcome"], waiting[-1]["terminated"], total(waiting, "reward_progress")) == (
        "cancelled",
        True,
        approx(0, abs=1e-9),
    )
    assert (station[-1]["outcome"], station[-1]["truncated"], total(station)) == (
        "on_station",
        True,
        approx(-10),
    )


def test_stepping_on_after_the_end_earns_nothing(make_env):
    episode(env := make_env(), straight)
    assert env.step([0, 1])[1:3] == (0, True)
