import pickle
import shutil
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.linalg import solve_toeplitz
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

from offing.forecasters import MapForecaster, MapRecord, Maps, MapTrainingData, Ridge, WindForecast, WindUnet
from offing.forecasters.wind import networks
from offing.forecasters.wind.components import fit_basis
from offing.forecasters.wind.examples import Examples
from offing.forecasters.wind.features import Features
from offing.forecasters.wind.lags import partial_autocorrelation, significant_lags
from offing.forecasters.wind.past import past_of
from offing.forecasters.wind.settings import Config
from offing.scenarios import backtest
from offing.scenarios.registry import Registry
from offing.scenarios.schema import Use
from offing.sim.data.maps.asking import ask_with_maps
from offing.sim.errors import InputError, RunError
from offing.sim.maps import as_complex
from offing.sim.plugins import Trained

STEP = 6 * 3600.0


def drifting(steps, rows, columns, seed=0):
    """A random pattern that moves east by a cell a step."""
    noise = np.random.default_rng(seed).normal(size=(rows, columns + steps, 2))
    pattern = gaussian_filter(noise, (2, 2, 0)).astype(np.float32)
    pattern *= 6 / pattern.std()
    return np.array([pattern[:, steps - step :][:, :columns] for step in range(steps)])


def maps_of(wind, south=30.0, west=0.0, spacing=1.0, interval=STEP):
    lat, lon = south + spacing * np.arange(wind.shape[1]), west + spacing * np.arange(wind.shape[2])
    return Maps(wind, lat, lon, 0.0, interval)


def record_of(folder, wind, **place):
    maps = maps_of(wind, **place)
    return MapRecord.write(folder / "maps", "drift", 0.0, STEP, maps.lat, maps.lon, wind)


def fitted(forecaster, record, folder):
    forecaster.leads, forecaster.trained = (STEP, 2 * STEP), Trained(STEP, (), record.spacing)
    forecaster.fit(data := MapTrainingData([record]))
    forecaster.save(folder)
    forecaster.load(folder)
    return data


def skill(forecaster, wind, **place):
    """Two steps ahead, away from the western edge, over which the unknown comes."""
    forecast = forecaster.predict(maps_of(wind[:-2], **place)).wind[1]
    error, change = ((one - wind[-1])[:, 4:] for one in (forecast, wind[-3]))
    return 1 - np.sqrt(np.nanmean(error**2) / np.nanmean(change**2))


def chosen(label, folder):
    return Registry().forecasters.choose(Use.parse(label), folder).example


@pytest.fixture
def shipped(tmp_path):
    return chosen("wind-unet", tmp_path)


def test_a_missing_map_is_interpolated_and_the_oldest_stands_for_older_ones():
    wind = np.arange(5, dtype=np.float32)[:, None, None, None] * np.ones((2, 2, 2), np.float32)
    wind[[0, 2, 3]] = np.nan
    past = past_of(maps_of(wind), [0, 1, 3, 9])
    assert past.wind[:, 0, 0].real.tolist() == pytest.approx([4, 3, 1, 1])
    assert past.had.tolist() == [True, False, True, False]


def test_a_gap_takes_its_edges_then_its_last_values_and_land_takes_the_nearest_cell():
    wind = np.float32([10, 20])[:, None, None, None] + np.arange(9.0)[:, None] + np.zeros((2, 1, 2))
    wind[1, :, [1, 3, 4, 5, 6, 7]] = wind[:, :, 8] = np.nan
    past = past_of(maps_of(wind), [0, 1])
    assert past.wind[0, 0].real.tolist() == pytest.approx([20, 21, 22, 22, 22, 22, 16, 17, 17])
    assert past.fresh[0].tolist() == [True] * 6 + [False] * 3
    assert past.known[0].tolist() == [True] * 8 + [False]


@pytest.mark.parametrize("interval", [60, 600, 3600, 5 * 3600, 12 * 3600, 86400, 7 * 86400])
def test_a_steady_wind_has_no_changes_and_no_cycle_at_any_interval(interval):
    features = Features.at_interval(interval)
    assert features.mixture.sum(axis=1) == pytest.approx([1] + [0] * (len(features.mixture) - 1), abs=1e-6)
    assert features.lags[-1] <= 128


def test_examples_for_training_and_for_validation_share_no_later_map(tmp_path):
    wind = np.arange(1, 21, dtype=np.float32)[:, None, None, None] * np.ones((9, 9, 2), np.float32)
    record = record_of(tmp_path, wind)
    record = replace(record, inside=record.inside & (record.lat > 34)[:, None])
    seen = []
    for share in (0, 0.75), (0.75, 1):
        examples = list(Examples([record], [0, 1], [STEP, 3 * STEP], share).spaced(99, (9, 9)))
        seen.append({step for one in examples for step in one.later.real[one.weights > 0].tolist()})
        assert not any(one.weights[:, :5].any() for one in examples)
    assert seen == [set(range(2, 16)), set(range(16, 21))]


def test_partial_autocorrelation_solves_the_yule_walker_equations():
    series = lfilter([1], [1, -0.6, 0.3, -0.4], np.random.default_rng(1).normal(size=3000))
    anomaly = series - series.mean()
    covariance = np.correlate(anomaly, anomaly, "full")[len(series) - 1 :]
    expected = [solve_toeplitz(covariance[:lag], covariance[1 : lag + 1])[-1] for lag in range(1, 7)]
    assert partial_autocorrelation(series, 6) == pytest.approx(expected)
    assert significant_lags(series) == 4
    series[::17] = np.nan
    assert partial_autocorrelation(series, 3) == pytest.approx(expected[:3], abs=0.03)


def test_incremental_components_rebuild_maps_as_the_exact_ones_do():
    rng = np.random.default_rng(0)
    flat = 5 + (rng.normal(size=(130, 6)) * [9, 7, 5, 1, 0.5, 0.2]) @ rng.normal(size=(6, 80))
    mean = flat.mean(axis=0)
    patterns = np.linalg.svd(flat - mean)[2][:3]
    wind = as_complex(flat.reshape(130, 5, 8, 2))
    expected = as_complex((mean + (flat - mean) @ patterns.T @ patterns).reshape(130, 5, 8, 2))
    assert np.abs(fit_basis(iter(wind), 3).rebuilt(wind) - expected).max() < 0.1
    assert np.abs(wind - expected).max() > 3


def test_attention_equals_its_sum_over_every_pair_of_cells(monkeypatch):
    monkeypatch.setitem(networks.BODIES, "attention", networks.Network.attention)
    network = networks.Network(networks.Design("attention", 8, 8, 8))
    cells = np.random.default_rng(0).normal(size=(64, 8)).astype(np.float32)
    *kernels, merge = (weight.numpy()[0, 0] for weight in network.weights[::2])
    query, key, value = ((cells @ kernel).reshape(64, 4, 2).swapaxes(0, 1) for kernel in kernels)
    query, key = (np.where(part > 0, part + 1, np.exp(part)) for part in (query, key))
    alike = query @ key.swapaxes(1, 2)
    attended = (alike / alike.sum(axis=-1, keepdims=True) @ value).swapaxes(0, 1).reshape(64, 8)
    assert (
        pytest.approx(cells + attended @ merge, abs=1e-4)
        == network.run(cells.T.reshape(8, 8, 8)).reshape(8, 64).T
    )


@pytest.mark.parametrize("config", get_args(Config)[2:])
def test_each_comparison_network_takes_any_grid_and_sees_only_as_far_as_it_should(config):
    network = networks.Network(networks.Design(config, 8, 6, 4))
    planes = np.random.default_rng(0).normal(size=(6, 13, 19)).astype(np.float32)
    before = network.run(planes)
    planes[0, 6, 9] += 5
    changed = (network.run(planes) != before).any(axis=0)
    assert before.shape == (4, 13, 19)
    assert changed.sum() in {"rnn": [1], "lstm": [1], "cnn-lstm": range(10, 26)}.get(config, range(26, 248))


def test_ridge_learns_a_drift_in_one_hemisphere_and_knows_it_in_the_other(tmp_path):
    ridge = Ridge()
    fitted(ridge, record_of(tmp_path, drifting(40, 20, 30)), tmp_path)
    assert skill(ridge, drifting(6, 11, 25, seed=1)) > 0.9
    assert skill(ridge, drifting(6, 11, 25, seed=1), south=-50) > 0.9


def test_the_default_learns_a_drift_over_land_and_missing_maps(tmp_path):
    wind, unet = drifting(60, 24, 32), WindUnet(steps=75, width=8, rate=0.02)
    wind[[7, 8, 30]] = wind[:, :5, :6] = np.nan
    data = fitted(unet, record_of(tmp_path, wind), tmp_path)
    assert data.curve[-1][3] < 0.8 * data.curve[0][3]
    assert skill(unet, drifting(24, 13, 37, seed=1)) > 0.6
    forecast = unet.predict(maps_of(wind[:10]))
    for field in forecast.wind[..., 0], forecast.spread:
        assert (np.isnan(field) == np.isnan(wind[0, ..., 0])).all()


def test_training_starts_from_the_shipped_network_at_the_same_leads(tmp_path, shipped):
    unet = WindUnet(steps=1, rate=1e-9)
    fitted(unet, record_of(tmp_path, drifting(20, 16, 16)), tmp_path)
    own, given = unet._model, shipped._model
    planes = np.random.default_rng(0).normal(size=(own._design.inputs, 8, 8)).astype(np.float32)
    tuned, original = (
        networks.trained_network(one._design, one.learned["weights"].tobytes()).run(planes).reshape(3, -1, 64)
        for one in (own, given)
    )
    assert tuned == pytest.approx(original[:, :2], abs=1e-3)


def test_the_published_network_has_a_spread_that_repeats_and_moves_to_another_grid(tmp_path):
    wind, unet = drifting(40, 10, 12), WindUnet("published", steps=4, width=4, components=3)
    fitted(unet, record_of(tmp_path, wind), tmp_path)
    first, again = (unet.predict(maps_of(wind)) for _ in range(2))
    assert (first.spread > 0).all()
    assert (first.wind == again.wind).all()

    # What is not among its components cannot reach it.
    [patterns] = (array for name, array in unet.learned.items() if name.endswith("patterns"))
    noise = np.random.default_rng(0).normal(size=240)
    noise = (noise - patterns.T @ (patterns @ noise)).reshape(10, 12, 2).astype(np.float32)
    assert unet.predict(maps_of(wind + noise)).wind == pytest.approx(first.wind, abs=1e-3)
    assert unet.predict(maps_of(wind + 3)).wind != pytest.approx(first.wind, abs=1e-3)
    assert np.isfinite(unet.predict(maps_of(drifting(2, 7, 9), west=90)).wind).all()


def test_the_shipped_model_beats_persistence_on_new_weather_and_knows_its_error(tmp_path):
    short = {"duration": "5 days"}
    done = backtest(
        "ocean-weather",
        "wind-unet",
        fit=False,
        regions=(-60, -30, 60, 110),
        leads=["12 h"],
        runs=1,
        training_runs=1,
        overrides=short,
        out=tmp_path / "out",
    )
    score = done.scores.set_index("forecaster").loc["wind-unet"]
    assert score["skill"] > 0.35
    assert 0.7 < score["spread_ratio"] < 1.4


@pytest.mark.parametrize("shape", [(1, 2, 2), (3, 5, 31), (21, 33, 9)])
def test_the_shipped_model_takes_any_grid_and_history(shipped, shape):
    forecast = shipped.predict(maps_of(drifting(*shape), south=-3))
    assert forecast.wind.shape == (len(shipped.leads), *shape[1:], 2)
    assert np.abs(forecast.wind).max() < 40
    assert (forecast.spread > 0).all()


def test_the_spread_grows_with_the_time_since_a_cell_was_seen(shipped):
    wind, spreads = drifting(21, 8, 40), []
    for missed in (0, 1, 3):
        wind[len(wind) - missed :, :, 20:] = np.nan
        spreads.append(shipped.predict(maps_of(wind)).spread[0, :, 25:].mean())
    assert 1.3 * spreads[0] < spreads[1] < spreads[2] / 1.2


def test_the_southern_hemisphere_is_a_mirror_of_the_northern(shipped):
    wind = drifting(21, 16, 24)
    north = shipped.predict(maps_of(wind, south=35))
    south = pickle.loads(pickle.dumps(shipped)).predict(maps_of(wind[:, ::-1] * [1, -1], south=-50))
    assert south.wind[:, ::-1] * [1, -1] == pytest.approx(north.wind, abs=1e-4)


def test_a_global_forecast_has_no_seam(shipped):
    wind = drifting(3, 8, 360)
    cut_here = shipped.predict(maps_of(wind)).wind[0]
    cut_there = shipped.predict(maps_of(np.roll(wind, -160, axis=2), west=160)).wind[0]
    assert np.roll(cut_there, 160, axis=1) == pytest.approx(cut_here, abs=0.3)


def test_a_damaged_model_is_refused(tmp_path):
    shutil.copytree(WindUnet.shipped, tmp_path / "model")
    arrays = dict(np.load(tmp_path / "model/weights.npz"))
    np.savez(tmp_path / "model/weights.npz", **arrays | {"trust": arrays["trust"][1:]})
    with pytest.raises(InputError, match="damaged: its trust"):
        chosen("model", tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("lags=7", "config=published"), ("config=gru", "'cnn-lstm'"), ("width=6", "multiple of 4")],
)
def test_a_bad_option_is_named(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        Registry().forecasters.choose(Use.parse(f"wind-unet:{options}"), tmp_path, untrained=True)


class Echo(MapForecaster):
    leads = (STEP,)

    def predict(self, maps):
        self.shown = maps
        return maps.wind[-1:]


def test_a_model_is_shown_its_own_interval_and_spacing():
    echo, wind = Echo(), drifting(8, 9, 11)
    echo.trained = Trained(2 * STEP, (), (1.0, 1.0))
    given = maps_of(wind, spacing=2.0)
    answer = ask_with_maps(echo, given)
    cells = np.stack(np.meshgrid(echo.shown.lat, echo.shown.lon, indexing="ij"), axis=-1)
    expected = [
        RegularGridInterpolator((given.lat, given.lon), one.astype(float))(cells) for one in wind[1::2]
    ]
    assert (echo.shown.interval, echo.shown.spacing) == (2 * STEP, (1, 1))
    assert echo.shown.wind == pytest.approx(np.array(expected), abs=1e-4)
    assert np.corrcoef(answer.wind.ravel(), wind[-1].ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (np.zeros((1, 3, 3)), "shape"),
        (np.full((1, 3, 3, 2), np.nan), "all NaN"),
        (np.full((1, 3, 3, 2), np.inf), "infinite"),
        (WindForecast(np.zeros((1, 3, 3, 2)), -np.ones((1, 3, 3))), "negative"),
    ],
)
def test_a_bad_answer_is_named(answer, cause):
    echo = Echo()
    echo.predict = lambda maps: answer
    with pytest.raises(RunError, match=cause):
        ask_with_maps(echo, maps_of(drifting(1, 3, 3)))
