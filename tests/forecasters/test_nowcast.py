import copy
import shutil

import gymnasium as gym
import numpy as np
import pytest

from offing.agents import OBSERVATION_NAMES
from offing.forecasters import Nowcast
from offing.forecasters.nowcast.kernels.planes import fit_plane
from offing.forecasters.nowcast.network import Ensemble
from offing.scenarios import InputError, backtest, evaluate, run, train
from offing.sim.jit import kernel
from offing.sim.lanes import store

UNSEEN = 10**6  # the first of some seeds on which nothing was chosen


def test_the_kernel_runs_a_gated_network_as_numpy_would_in_any_batch():
    rng = np.random.default_rng(0)
    arrays = {"columns": np.array([7, 2, 19]), "centres": rng.normal(size=3), "gains": rng.uniform(0.5, 1, 3)}
    for number, shape in enumerate([(3, 64), (32, 32), (16, 37)]):
        arrays |= {
            f"kernel.{number}": rng.normal(size=(2, *shape)) / 3,
            f"bias.{number}": rng.normal(size=(2, shape[1])),
        }
    features = rng.normal(size=(301, 20)).astype(np.float32)
    features[::5, 2] = np.nan
    values = np.nan_to_num((features[:, arrays["columns"]] - arrays["centres"]) * arrays["gains"]).clip(-5, 5)
    for number in range(3):
        values = values @ arrays[f"kernel.{number}"] + arrays[f"bias.{number}"][:, None]
        if number < 2:
            values, gates = np.split(values, 2, axis=-1)
            values = values / (1 + np.exp(-gates))

    def outputs(rows):
        return np.vstack([part for _, part in Ensemble(arrays, 20, 37).outputs(features, 20 * rows)])[
            : len(rows), :37
        ]

    np.testing.assert_allclose(outputs(np.arange(301)), values.mean(axis=0), atol=1e-4)
    np.testing.assert_array_equal(outputs(np.array([299, 5])), outputs(np.arange(301))[[299, 5]])


def test_a_plane_is_the_ridge_regression_of_the_readings_that_there_are():
    @kernel
    def fitted(channels, spots, weights, out):
        plane = fit_plane(channels, spots, weights)
        for row in range(4):
            store(out[row], plane[row])

    rng = np.random.default_rng(1)
    channels, spots = rng.normal(size=(3, 5, 16)).astype("f4"), rng.uniform(0.1, 2, (3, 5, 4)).astype("f4")
    channels[1, 2:, 4] = np.nan
    weights, out = np.float32([1, 0.8, 0.5, 0.3, 0.1]), np.empty((4, 16), "f4")
    fitted(channels, spots, weights, out)
    known = ~np.isnan(channels[..., 4])
    x, w = (
        np.column_stack([np.ones(known.sum()), spots[known][:, :3]]),
        (spots[..., 3] * weights[::-1])[known],
    )
    expected = np.linalg.solve(x.T * w @ x + np.diag([0, 0.2, 0.2, 0.2]), x.T * w @ channels[known][:, 4])
    np.testing.assert_allclose(out[:, 4], expected, atol=1e-4)


@pytest.mark.parametrize(("scenario", "longest"), [("mixed-weather", "3 h"), ("storm-field", "1 h")])
def test_the_shipped_model_beats_persistence_with_honest_intervals_in_weather_it_never_met(
    tmp_path, scenario, longest
):
    options = {"leads": ["5 min", "30 min", longest], "runs": 60, "training_runs": 20, "seed": UNSEEN}
    options["overrides"] = {"vessels.0.sensors.visibility": None}  # with no cap
    scores = backtest(scenario, fit=False, out=tmp_path, **options).scores.query("forecaster == 'nowcast'")
    assert (scores["skill"] > 0.1).all() and scores["coverage"].between(0.84, 0.96).all()


def test_the_shipped_model_expects_a_climates_fog_to_last(tmp_path):
    overrides = {
        "duration": "3 h",
        "step": "5 min",
        "weather.climate.advection_fog.onset": 3,
        "vessels.0.route": [{"lat": 52.4, "lon": 2.9}, {"lat": 53.2, "lon": 4.5}],
        "vessels.0.sensors": {"interval": "5 min"},
    }
    options = {"leads": ["1 h"], "runs": 200, "training_runs": 20, "seed": UNSEEN, "overrides": overrides}
    done = backtest("north-sea", fit=False, out=tmp_path, **options)
    own, plain = (
        done.forecasts.query(f"forecaster == '{name}'")
        .set_index(["record", "issued"])
        .dropna(subset="observed_m")
        for name in ("nowcast", "persistence")
    )
    in_fog = own[plain["forecast_m"] < 500]
    assert len(in_fog) > 200 and in_fog["q50_m"].median() < 500
    assert in_fog["observed_m"].between(in_fog["low_m"], in_fog["high_m"]).mean() > 0.85
    assert done.scores.query("forecaster == 'nowcast'")["skill"].item() > 0


@pytest.mark.parametrize("lat", [40, -40])
@pytest.mark.parametrize(("north", "east"), [(1, 0), (0, 1), (-1, 0), (0, -1)])
def test_the_drones_show_it_on_which_side_the_fog_lies(sail, lat, north, east):
    def place(kilometres):
        return {"lat": lat + north * kilometres / 111, "lon": east * kilometres / 85}

    fog = {
        "position": place(9),
        "core_radius": "5 km",
        "influence_radius": "14 km",
        "core_visibility": "200 m",
    }
    ship = {"route": [place(0)], "forecasters": ["nowcast"], "drones": {"ideal": True}}
    forecast = sail(ship, {"fog": [fog]}, duration="10 min").forecast("nowcast", 300)
    toward, away = (forecast.sample("visibility", 600, **place(kilometres)) for kilometres in (9, -9))
    assert toward.value < 0.4 * away.value and not (toward.extended or away.extended)
    assert forecast.sample("visibility", 600, **place(20)).extended


@pytest.mark.parametrize("metres", [1500, 3000, 10_000, 35_000])
@pytest.mark.parametrize("ideal", [False, True])
def test_the_shipped_model_expects_steady_weather_to_last(sail, metres, ideal):
    ship = {"forecasters": ["nowcast"], "sensors": {"ideal": ideal}}
    forecasts = sail(ship, {"clear_visibility": f"{metres} m"}).forecasts.query("lead_s == 900")
    assert forecasts["visibility_m"].median() == pytest.approx(metres, rel=0.12)


def test_the_planner_is_safer_on_it_than_on_persistence():
    seeds = range(UNSEEN, UNSEEN + 100)
    own, plain = (
        evaluate("storm-field", seeds, agent="planner", forecasters=[name])
        for name in ("nowcast", "persistence")
    )
    assert (~own["passed"]).sum() < (~plain["passed"]).sum() / 2 and own["arrived"].all()


def test_the_environment_shows_its_map_with_the_same_bits_alone_in_a_vector_and_in_a_copy():
    options = {"scenario": "storm-field", "forecaster": "nowcast"}
    env, envs = gym.make("offing/Route-v0", **options), gym.make_vec("offing/Route-v0", 7, **options)
    env.reset(seed=5), envs.reset(seed=0)
    for _ in range(35):
        alone, together = env.step(np.float32([0, 1]))[0], envs.step(np.float32([[0, 1]] * 7))[0]
    np.testing.assert_array_equal(alone, together[5])
    haze = alone[[name.startswith("forecast_haze") for name in OBSERVATION_NAMES]]
    assert len(np.unique(haze)) > 12
    np.testing.assert_array_equal(
        copy.deepcopy(env).step(np.float32([0, 1]))[0], env.step(np.float32([0, 1]))[0]
    )


def test_it_copes_with_other_cadences_and_dead_sensors(caplog):
    dead = [{"at": "0 min", "fault": "dead", "sensor": name} for name in ("dew_point", "pressure")]
    for changes in (
        {"vessels.0.sensors.interval": "10 min", "vessels.0.faults": dead},
        {"vessels.0.sensors.interval": "2 min"},
    ):
        with caplog.at_level("INFO", "offing"):
            scores = run("storm-field", seed=UNSEEN, forecasters=["nowcast"], overrides=changes).scores
        assert scores.query("lead_s == 3600")["skill"].item() > 0
    assert "takes the others to be missing" in caplog.text and "takes the latest of each 5 min" in caplog.text
    with pytest.raises(InputError, match="these come every 20 min"):
        run("storm-field", forecasters=["nowcast"], overrides={"vessels.0.sensors.interval": "20 min"})


def test_on_a_record_it_finds_the_precursor_and_keeps_to_the_stations_classes(
    foggy_record, station_csv, tmp_path
):
    table = foggy_record(6000)
    table["visibility_m"] = (table["visibility_m"].round(-2) + 50).clip(upper=16_050)
    options = {"test_from": "2020-07-01", "leads": ["1 h"], "cap": "10 km"}
    done = backtest(station_csv(table), "nowcast:members=1", out=tmp_path / "full", **options)
    own = done.scores.iloc[0]
    assert own["skill"] > 0.7 and own["interval_skill"] > 0.6 and own["coverage"] > 0.85
    rows = done.forecasts.query("forecaster == 'nowcast:members=1'")
    assert (
        rows["forecast_m"].max() <= 10_000 < rows["high_m"].max()
        and (rows["high_m"] % 100 == 50).mean() > 0.99
    )

    (model,) = done.folder.glob("models/nowcast*")
    lesser = backtest(
        station_csv(table.drop(columns="dew_point_k")), model, out=tmp_path / "lesser", **options
    )
    assert "does without" in lesser.summary["forecasters"][0]["notes"][0]
    assert -0.1 < lesser.scores["skill"].iloc[0] < 0.3


def test_trained_on_a_scenario_it_has_a_map(tmp_path):
    trained = train("nowcast:epochs=3", "storm-field", runs=60, leads=["30 min"], out=tmp_path)
    assert set(trained.curve["part"]) == {"sites", "map"}
    result = run("storm-field", seed=UNSEEN, forecasters=[str(tmp_path)])
    assert result.forecast(str(tmp_path), 3600).around and result.scores["skill"].item() > 0


def test_a_damaged_model_is_named(tmp_path):
    model = shutil.copytree(Nowcast.shipped, tmp_path / "model")
    arrays = dict(np.load(model / "weights.npz"))
    np.savez(model / "weights.npz", **arrays | {"sites.columns": arrays["sites.columns"] + 10**6})
    with pytest.raises(InputError, match="is damaged: its inputs"):
        run("storm-field", forecasters=[str(model)])
