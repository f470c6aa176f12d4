import numpy as np
import pytest

from offing.scenarios import InputError, compare, evaluate, evaluation_seeds, load_scenario, run
from offing.scenarios.suites import SUITES, with_levels


def test_each_row_is_the_run_of_its_seed_across_batches():
    voyages = evaluate("storm-field", 1030)
    assert (
        voyages["seed"].tolist() == list(evaluation_seeds(1030))
        and 0.55 < (voyages["margin.keeps-visibility"] < 0).mean() < 0.65
    )
    for _, row in voyages.iloc[[0, 1029]].iterrows():
        result = run("storm-field", seed=row["seed"])
        assert all(
            row[key] == result.vessels["aurora"][key] for key in ("outcome", "elapsed_s", "fuel_kg", "agent")
        )
        assert all(
            row[f"margin.{name}"] == verdict["margin"] for name, verdict in result.requirements.items()
        )
        assert row["passed"] == result.passed


@pytest.mark.parametrize("seeds", [0, -3, [], [1.5], [-1], 10**9])
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(InputError, match="seed"):
        evaluate("storm-field", seeds)


def test_a_comparison_sums_up_each_pair_on_the_same_seeds():
    shares = []
    table = compare(
        "storm-field", ["follow-route", "ppo"], ["none", "oracle"], iter(range(50)), progress=shares.append
    )
    voyages = evaluate("storm-field", range(50), agent="ppo", forecasters=["oracle"])
    assert table[["agent", "forecaster"]].to_numpy().tolist() == [
        [a, f] for a in ("follow-route", "ppo") for f in ("none", "oracle")
    ]
    assert (
        table["return"].iloc[0] == table["return"].iloc[1]
        and table["return"].iloc[3] == voyages["return"].mean()
    )
    assert table["broke.avoids-gale"].iloc[3] == (voyages["margin.avoids-gale"] < 0).mean()
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_runs_from_easy_to_hard(suite):
    table = compare(suite, "follow-route", seeds=300)
    assert (
        table["scenario"].tolist()
        == with_levels([suite])
        == [f"{suite}/{level}" for level in ("easy", "medium", "hard")]
    )
    assert (table["arrived"] == 1).all() and np.all(np.diff(table["passed"]) < -0.03)


def test_the_middle_of_open_sea_is_storm_field():
    assert evaluate("open-sea/medium", 20).equals(evaluate("storm-field", 20))


def test_the_tide_turns_and_runs_fastest_in_the_narrows():
    tracks = [run("strait/hard", seed=seed).track for seed in range(8)]
    fastest = [track.loc[track["current_speed_ms"].idxmax()] for track in tracks]
    strong = [row for row in fastest if row["current_speed_ms"] > 2]
    assert {90 < row["current_toward_deg"] < 270 for row in strong} == {False, True}
    assert all(38.2 < row["lat"] < 38.27 for row in strong)


def test_overrides_come_after_a_levels_own():
    scenario = load_scenario("open-sea/hard", {"weather.fog.0.count": 2})
    assert (scenario.name, scenario.weather.storms[0].count, scenario.weather.fog[0].count) == (
        "open-sea/hard",
        8,
        2,
    )


def test_the_replay_suite_fits_a_passage_into_a_users_file(netcdf):
    grid = netcdf(hours=(0, 2, 4), lat=(49.5, 51), lon=(-5, -3), visibility_in_air=3000)
    voyages = [
        evaluate(f"replay/{level}", 3, overrides={"weather.replay": str(grid)})
        for level in ("easy", "medium")
    ]
    assert [(rows["arrived"].all(), rows["passed"].all()) for rows in voyages] == [
        (True, True),
        (True, False),
    ]
    assert (
        voyages[0]["min_visibility_m"].tolist() == pytest.approx([3000] * 3)
        and voyages[0]["distance_m"].min() > 30e3
    )
    with pytest.raises(InputError, match="No passage"):
        load_scenario(
            "replay/easy", {"weather.replay": str(netcdf(lat=(48, 49), lon=(10, 11), visibility_in_air=1))}
        )


@pytest.mark.realdata
@pytest.mark.parametrize(
    "name",
    [
        "hrrr_us_atlantic_1h_2026-08.nc",
        "cmems_currents_hourly_tunisia.nc",
        "zygrib_style_greenwich_20130214.grb",
    ],
)
def test_the_replay_suite_takes_real_files(shared, name):
    voyages = evaluate("replay/medium", 20, overrides={"weather.replay": str(shared / "data/grids" / name)})
    assert voyages["arrived"].all() and voyages["fuel_kg"].nunique() == 20


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("open-sea", "open-sea/easy, open-sea/medium"),
        ("coast/hrad", "'coast/hard'"),
        ("straight", "'strait'"),
    ],
)
def test_a_name_that_is_no_level_gets_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        load_scenario(name)
