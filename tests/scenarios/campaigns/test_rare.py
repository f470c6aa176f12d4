"""Rare violations against closed forms, on the engine."""

import json
import math

import pytest
from scipy import stats

from offing.scenarios import InputError, run

TRUTH = 1e-5


def tail(reach, probability, side=1, sd=0.03):
    """A normal latitude that comes within reach with this probability."""
    return {"normal": [side * (reach + sd * stats.norm.isf(probability)), sd]}


def far_tail(scenario):
    return scenario(tail(scenario.reach, TRUTH))


def two_storms(scenario):
    return scenario(tail(scenario.reach, 0.4 * TRUTH), tail(scenario.reach, 0.6 * TRUTH, -1, 0.05))


def small_storm_behind_a_large_one(scenario):
    """No plain run comes near enough to the small one to notice it."""
    path = scenario(tail(scenario.reach, TRUTH / 2), tail(2004.5 / 110_574, TRUTH / 2, -1, 0.01))
    keys = json.loads(path.read_text())
    keys["weather"]["storms"][1]["influence_radius"] = "2168 m"  # which ends its reach 4.5 m beyond its core
    path.write_text(json.dumps(keys))
    return path


def wind_or_storm(scenario):
    """The wind's margin, in m/s, is nearly always the lesser."""
    path = scenario(
        tail(scenario.reach, TRUTH / 2), requirement={"always": "visibility >= 2 km and wind < 30 m/s"}
    )
    keys = json.loads(path.read_text())
    keys["weather"]["wind"] = {
        "speed": {"normal": [f"{30 - 2 * stats.norm.isf(TRUTH / 2)} m/s", "2 m/s"]},
        "from": 0,
    }
    path.write_text(json.dumps(keys))
    return path


def small_disc(scenario):
    """The storm is anywhere in a square, of which the disc that reaches the station is a tiny part."""
    side = math.sqrt(math.pi * 100**2 / TRUTH)
    path = scenario(
        {"uniform": [-0.3 * side / 110_574, 0.7 * side / 110_574]},
        lon={"uniform": [-0.6 * side / 111_319.5, 0.4 * side / 111_319.5]},
    )
    path.write_text(
        path.read_text()
        .replace('"core_radius": "2 km"', '"core_radius": "100 m"')
        .replace(">= 2 km", "> 500.01 m")
    )
    return path


@pytest.mark.parametrize(
    "make", [far_tail, two_storms, small_disc, small_storm_behind_a_large_one, wind_or_storm]
)
def test_one_in_100_000_is_found_within_a_factor_of_one_and_a_half(sail_campaign, storm_and_station, make):
    path = make(storm_and_station)
    found = [
        sail_campaign(path, 10_000, rare="clear", seed=seed).summary["cases"][0]["requirements"]["clear"]
        for seed in range(0, 100_000, 10_000)
    ]
    assert sum(TRUTH / 1.5 < one["probability"] < TRUTH * 1.5 for one in found) >= 9
    # The closed forms leave out that one storm adds a little to another, which is worth about 1%.
    assert (
        sum(0.98 * one["low"] < TRUTH < 1.02 * one["high"] and one["rare"]["trusted"] for one in found) >= 9
    )


def test_its_rows_replay_and_their_weights_give_the_estimate(sail_campaign, storm_and_station):
    sweeps = {"weather.storms.0.core_visibility": ["500 m", "100 m"]}
    done = sail_campaign(far_tail(storm_and_station), 3000, rare="clear", sweeps=sweeps)
    for case, runs in done.runs.groupby("case"):
        estimate = done.summary["cases"][case]["requirements"]["clear"]["probability"]
        assert (runs["weight"] * (runs["margin.clear"] < 0)).mean() == pytest.approx(estimate)
        for seed, margin in runs[["seed", "margin.clear"]].iloc[[0, 400, -1]].itertuples(index=False):
            assert done.replay(seed, case).requirements["clear"]["margin"] == margin
    seed, margin = (
        done.runs.query("case == 0").nsmallest(1, "margin.clear")[["seed", "margin.clear"]].to_numpy()[0]
    )
    assert run(done.folder / "scenario.yaml", seed=int(seed)).requirements["clear"]["margin"] == margin < 0
    # Its steered worlds must not pass for a plain sample.
    assert sail_campaign(done.folder / "scenario.yaml", 3000).passed


def test_a_common_violation_is_sampled_plainly(sail_campaign, storm_and_station):
    path = storm_and_station({"uniform": [0, 2 * storm_and_station.reach]})
    rare, plain = (sail_campaign(path, 1000, rare=name) for name in ("clear", None))
    assert rare.risks.equals(plain.risks)


def test_a_margin_that_gives_no_warning_is_said_to_be_in_doubt(sail_campaign, storm_and_station):
    path = storm_and_station({"uniform": [5, 10]}, requirement={"allowed_probability": 1e-4})
    found = sail_campaign(path, 2000, rare="clear").summary["cases"][0]["requirements"]["clear"]
    assert not found["rare"]["trusted"] and found["verdict"] == "not shown"
    assert (found["probability"], found["high"]) == (0, pytest.approx(1 - 0.025 ** (1 / 200)))


def test_where_storms_must_meet_subset_simulation_agrees_with_plain_sampling(sail_campaign):
    gale = {"requirements.avoids-gale.always": "wind < 90 kn"}
    plain, rare = (
        sail_campaign("storm-field", runs, rare=name, seed=seed, overrides=gale).summary["cases"][0][
            "requirements"
        ]["avoids-gale"]
        for runs, name, seed in ((50_000, None, 10**6), (6000, "avoids-gale", 0))
    )
    assert (
        rare["rare"]["method"] == "subset simulation"
        and rare["low"] < plain["probability"] < rare["high"] < 0.02
    )


def test_a_stopped_search_resumes_on_the_same_path(sail_campaign, storm_and_station, tmp_path):
    path, out = two_storms(storm_and_station), tmp_path / "stopped"

    def stop(share, news):
        if share > 0.45:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sail_campaign(path, 3000, rare="clear", out=out, progress=stop)
    resumed, whole = (
        sail_campaign(path, 3000, rare="clear", out=out, resume=True),
        sail_campaign(path, 3000, rare="clear"),
    )
    assert resumed.summary == whole.summary and resumed.runs.equals(whole.runs)


def test_only_a_file_of_uniforms_is_read_as_one(sail_campaign, one_in_ten):
    path = one_in_ten()
    for wrong, message in (
        (sail_campaign(path, 5).folder / "runs.parquet", "Expected the uniforms"),
        (path, "as Parquet"),
    ):
        with pytest.raises(InputError, match=message):
            run(path, overrides={"uniforms": wrong})


def test_another_requirement_that_fails_only_when_steered_says_so(sail_campaign, storm_and_station):
    worse = {"requirements.worse.always": "visibility >= 1 km"}
    done = sail_campaign(far_tail(storm_and_station), 3000, rare="clear", overrides=worse)
    found = done.summary["cases"][0]["requirements"]["worse"]
    assert (found["verdict"], found["violations"], found["runs"]) == ("failed", 0, 300)
    assert found["steered_violations"] == (done.runs["margin.worse"] < 0).sum() > 0


def test_the_bundled_example_is_one_in_100_000(sail_campaign):
    done = sail_campaign("distant-storms", 10_000, rare="clear")
    assert done.passed and done.risks["probability"].item() == pytest.approx(TRUTH, rel=0.1)
