"""Campaigns against closed forms, and their rows against single runs."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from offing.scenarios import InputError, evaluate, open_campaign, run
from offing.scenarios.campaigns.cases import parse_sweeps

PASSAGE = {"route": [(0, 0), (0, 20_000)], "speed": "5 m/s"}


def risk(done, name="clear", case=0):
    return done.summary["cases"][case]["requirements"][name]


def test_intervals_cover_a_closed_form_and_are_no_wider_than_clopper_pearsons(sail_campaign, one_in_ten):
    path = one_in_ten()
    found = [risk(sail_campaign(path, 300, seed=1000 * number)) for number in range(200)]
    assert np.mean([one["low"] <= 0.1 <= one["high"] for one in found]) >= 0.92
    assert np.mean([one["probability"] for one in found]) == pytest.approx(0.1, abs=0.004)
    for one in found:
        exact = stats.binomtest(one["violations"], 300).proportion_ci()
        assert one["high"] - one["low"] <= exact.high - exact.low + 1e-9


@pytest.mark.parametrize(
    ("allowed", "verdict"), [(None, "failed"), ("5%", "failed"), ("10%", "not shown"), (0.15, "passed")]
)
def test_the_allowed_probability_decides(sail_campaign, one_in_ten, allowed, verdict):
    done = sail_campaign(one_in_ten(requirement={"allowed_probability": allowed}), 2000)
    assert risk(done)["verdict"] == verdict and done.passed == (verdict == "passed")


def test_no_violation_in_too_few_runs_shows_nothing_and_says_how_many_would(sail_campaign, storm_and_station):
    path = storm_and_station({"uniform": [1, 2]}, requirement={"allowed_probability": "1%"})
    few = risk(sail_campaign(path, 100))
    assert (few["probability"], few["high"], few["verdict"]) == (
        0,
        pytest.approx(1 - 0.025**0.01),
        "not shown",
    )
    assert sail_campaign(path, few["runs_needed"]).passed


def test_every_row_is_the_run_of_its_seed_and_every_case_meets_the_same_weather(sail_campaign):
    sweeps = {"vessels.0.speed": ["as-is", "10 kn"]}
    done = sail_campaign(
        "storm-field",
        3,
        seed=5,
        agents=["follow-route", "planner"],
        forecasters=["none", "nwp"],
        sweeps=sweeps,
    )
    assert done.runs["seed"].tolist() == [5, 6, 7] * 8
    assert (done.runs.filter(like="weather.").groupby(done.runs["seed"]).nunique() == 1).all(axis=None)
    for row in done.runs.iloc[1::3].to_dict("records"):
        speed = {} if row["sweep.vessels.0.speed"] == "as-is" else {"vessels.0.speed": "10 kn"}
        alone = run(
            "storm-field", seed=6, agent=row["agent"], forecasters=[row["forecaster"]], overrides=speed
        )
        for result in (alone, done.replay(6, row["case"])):
            assert all(
                row[f"margin.{name}"] == found["margin"] for name, found in result.requirements.items()
            )
            assert all(
                row[key] == result.vessels["aurora"][key] for key in ("outcome", "elapsed_s", "co2_kg")
            )
        assert row["weather.fog.0.onset[2]"] == alone.summary["parameters"]["weather.fog.0.onset"][2]


@pytest.mark.parametrize("name", ["fog-departure", "fog-traffic", "crossing", "sensor-faults"])
def test_leaving_out_unread_sensors_changes_no_voyage(name):
    for row in evaluate(name, [1, 2, 3]).to_dict("records"):
        alone = run(name, seed=row["seed"])
        first = next(iter(alone.vessels.values()))
        assert (row["elapsed_s"], row["fuel_kg"], row["passed"]) == (
            first["elapsed_s"],
            first["fuel_kg"],
            alone.passed,
        )


def test_a_violation_is_placed_where_the_ship_was_nearest_the_fog(sail_campaign, scenario_file, position):
    bank = {"core_radius": "1 m", "influence_radius": "8 km", "core_visibility": "100 m"}
    fog = [bank | {"position": {"lat": {"uniform": [0.03, 0.15]}, "lon": 0.002}}]
    requirements = {
        "clear": {"always": "visibility >= 5 km"},
        "soon": {"eventually": "arrived", "within": "1 min"},
    }
    runs = sail_campaign(scenario_file(PASSAGE, {"fog": fog}, requirements=requirements), 40).runs
    assert runs["worst_lat.clear"].to_numpy() == pytest.approx(runs["weather.fog.0.position.lat"], abs=2e-4)
    assert runs["worst_at_s.clear"].to_numpy() == pytest.approx(runs["worst_lat.clear"] * 110_574 / 5, abs=1)
    assert runs["worst_lat.soon"].to_numpy() == pytest.approx(position(0, 20_000 - 463)["lat"], abs=1e-5)


def test_paired_differences_follow_from_the_speeds(sail_campaign, scenario_file):
    path = scenario_file(
        PASSAGE | {"arrival_radius": {"uniform": ["1 km", "3 km"]}},
        requirements={"soon": {"eventually": "arrived", "within": "3600 s"}},
    )
    done = sail_campaign(path, 2000, sweeps={"vessels.0.speed": ["5 m/s", "6 m/s"]})
    [pair], slow = done.summary["comparisons"], done.summary["cases"][0]["figures"]["elapsed_s"]
    time, late = pair["figures"]["elapsed_s"], pair["requirements"]["soon"]
    assert time["low"] < 18_000 * (1 / 6 - 1 / 5) < time["high"] < time["low"] + 2
    assert late["low"] < -0.5 < late["high"] and late["caused"] == 0
    assert list(slow["percentiles"].values()) == pytest.approx(
        [3400, 3420, 3500, 3600, 3700, 3780, 3800], abs=12
    )


def test_a_forecast_is_set_between_none_and_oracle(sail_campaign):
    done = sail_campaign("storm-field", 150, agents="ppo", forecasters=["nwp", "oracle", "none"])
    [value], (nwp, oracle, none) = (
        done.summary["forecast_values"],
        (risk(done, "keeps-visibility", n) for n in range(3)),
    )
    share = value["requirements"]["keeps-visibility"]
    gap = none["probability"] - oracle["probability"]
    assert (value["floor"], value["ceiling"]) == (2, 1) and gap > 0.3
    assert share["low"] < share["share"] == pytest.approx((none["probability"] - nwp["probability"]) / gap)


def test_runs_in_which_a_plug_in_raised_are_counted_and_spoil_no_other(
    sail_campaign, storm_and_station, faulty
):
    path = storm_and_station({"uniform": [1, 2]})
    done = sail_campaign(path, 100, agents=["flaky", "follow-route"], plugins=[faulty])
    flaky, sound = (runs.reset_index() for _, runs in done.runs.groupby("case"))
    failed = flaky["error"].notna()
    assert 8 < failed.sum() == done.errors < 35 and not done.passed
    assert (flaky["outcome"][failed] == "error").all() and flaky["margin.clear"][failed].isna().all()
    assert flaky["margin.clear"][~failed].equals(sound["margin.clear"][~failed])
    for seed, error in flaky.loc[failed, ["seed", "error"]].to_numpy():
        assert f"'flaky' failed on seed {seed} at 300 s: ValueError: out of luck" in error
    assert [risk(done)[key] for key in ("runs", "violations", "undecided", "low")] == [
        100,
        0,
        failed.sum(),
        0,
    ]
    assert risk(done)["probability"] == failed.mean()


def test_a_plug_in_that_serves_all_worlds_at_once_fails_only_those_at_fault(
    sail_campaign, one_in_ten, faulty
):
    path = one_in_ten(ship={"sensors": {"ideal": True}})
    runs = sail_campaign(path, 200, forecasters=["blinded", "none"], plugins=[faulty]).runs
    assert runs["error"][:200].notna().tolist() == (runs["margin.clear"][200:] < 0).tolist()


def test_wrecks_fail_a_campaign_unless_they_are_allowed(sail_campaign, scenario_file, rectangles):
    route = [(0, 0), {"lat": 0.18, "lon": {"uniform": [-0.1, 0.1]}}]
    path = scenario_file({"route": route}, land=rectangles("rock", (0, 9900, 1000, 10_000)))
    done = sail_campaign(path, 300)
    wrecks = done.summary["cases"][0]["wrecks"]
    assert not done.passed and wrecks["low"] < 1000 / (2 * 11_132 * 9900 / 19_903) < wrecks["high"]
    assert done.runs.query("wrecked")["end_lat"].to_numpy() == pytest.approx(9900 / 110_574, abs=1e-3)
    assert sail_campaign(path, 300, overrides={"allowed_wreck_probability": "20%"}).passed


def test_csv_holds_the_same_and_a_folder_opens_again(sail_campaign, one_in_ten):
    path, sweeps = one_in_ten(), {"weather.variability": [0, "{uniform: [0, 1]}"]}
    parquet, csv = (sail_campaign(path, 50, sweeps=sweeps, format=format) for format in ("parquet", "csv"))
    again, columns = open_campaign(csv.folder), ["seed", "margin.clear", "weather.variability"]
    pd.testing.assert_frame_equal(again.runs[columns], parquet.runs[columns])
    pd.testing.assert_frame_equal(again.read(columns, 1, 7), parquet.read(columns, 1, 7))
    assert parquet.runs["weather.variability"].notna().tolist() == [False] * 50 + [True] * 50
    assert again.risks.equals(parquet.risks) and not (csv.folder / "runs.parquet").exists()
    assert json.loads((csv.folder / "summary.json").read_text())["version"] == 1


def test_a_case_replays_with_the_files_that_its_plug_in_names(sail_campaign, scenario_file, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\nfrom offing.agents import Agent, Order\n"
        "class Told(Agent):\n name = 'told'\n"
        " def __init__(self, orders: Path): self.speed = float(orders.read_text())\n"
        " def reset(self, rng): self.speed += rng.random()\n"
        " def act(self, view): return Order(speed=self.speed)\n"
    )
    (tmp_path / "orders.txt").write_text("4")
    path = scenario_file(PASSAGE | {"agent": "told:orders=orders.txt"})
    done = sail_campaign(path, 3, plugins=[tmp_path / "mine.py"])
    (tmp_path / "orders.txt").unlink()
    assert (
        done.replay(2).vessels["ship"]["elapsed_s"] == done.runs["elapsed_s"][2] != done.runs["elapsed_s"][1]
    )


def test_sweeps_are_split_only_at_their_own_commas():
    assert parse_sweeps(
        ["a.b = 10 kn, 12 kn", "c=visibility >= 1 km,null", "d={x: [1, 2]},'p,q',planner:a=b"]
    ) == {
        "a.b": ["10 kn", "12 kn"],
        "c": ["visibility >= 1 km", "null"],
        "d": ["{x: [1, 2]}", "'p,q'", "planner:a=b"],
    }
    for wrong in (["a"], ["a="], ["a=[1"], ["a=1", "a=2"]):
        with pytest.raises(InputError, match=r"KEY=A,B"):
            parse_sweeps(wrong)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "Expected 1 to 50,000,000 runs"),
        ({"runs": 10**12}, "Expected 1 to 50,000,000 runs"),
        ({"seed": 2**63 - 5}, "Seeds end at"),
        ({"workers": 0}, "Expected 1 to 512 workers"),
        ({"cluster": "tcp://127.0.0.1:1"}, "not both"),
        ({"agents": ["planner", "planner"]}, "asked for twice"),
        ({"agents": "planer"}, "Did you mean 'planner'"),
        ({"sweeps": {"seed": [1, 2]}}, "cannot be swept"),
        ({"sweeps": {"vessels.0.speed": ["5 kn", 6]}}, "'6' needs a unit"),
        ({"sweeps": {"vessels.0.speed": "5 kn"}}, "needs a list"),
        ({"sweeps": {"a": range(40), "b": range(40)}}, "1,600 cases"),
        ({"agents": "ppo", "sweeps": {"vessels.0.agent": ["planner"]}}, "both by --agent"),
        ({"rare": "claer"}, "Did you mean 'clear'"),
        ({"rare": "clear"}, "at least 1,000 runs"),
        ({"rare": "clear", "runs": 1000, "overrides": {"weather.storms": []}}, "this one has none"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(
    sail_campaign, one_in_ten, tmp_path, options, message
):
    with pytest.raises(InputError, match=message):
        sail_campaign(one_in_ten(), **{"runs": 10} | options)
    assert not list(tmp_path.glob("campaign-*"))


def test_each_part_of_a_condition_has_its_own_margin(sail_campaign, storm_and_station):
    parts = {"always": "wind < 5 m/s and visibility >= 2 km"}
    runs = sail_campaign(storm_and_station({"uniform": [0, 0.1]}, requirement=parts), 50).runs
    assert runs["least.clear[0]"].to_numpy() == pytest.approx(5)
    assert runs["least.clear[1]"].to_numpy() == pytest.approx(runs["min_visibility_m"] - 2000, abs=0.01)


def test_radii_that_are_seldom_in_order_do_not_stop_it(sail_campaign, storm_and_station):
    radii = {
        "core_radius": {"uniform": ["1 km", "10 km"]},
        "influence_radius": {"uniform": ["0.5 km", "2 km"]},
    }
    overrides = {f"weather.storms.0.{key}": value for key, value in radii.items()}
    runs = sail_campaign(storm_and_station(1), 2000, overrides=overrides).runs
    assert (
        runs["redraws"].any()
        and (runs["weather.storms.0.core_radius"] < runs["weather.storms.0.influence_radius"]).all()
    )
