"""`fog-dissipation`: its labels, the survival model, and the paper's twelve."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import ensemble, neighbors, svm, tree

from offing.forecasters import ClearingData, FogDissipation, Series
from offing.forecasters.clearing import network
from offing.forecasters.clearing.paper.features import eleven
from offing.forecasters.clearing.paper.methods import METHODS, Job
from offing.forecasters.clearing.past import Past
from offing.forecasters.clearing.settings import PAPER_METHODS, Settings, lacking_for
from offing.forecasters.clearing.spells import Spells
from offing.forecasters.models import prepare
from offing.scenarios.registry import Registry
from offing.scenarios.schema import Use
from offing.sim.earth import to_normal
from offing.sim.errors import InputError
from offing.sim.plugins import Trained
from offing.sim.saved import read_arrays, write_arrays
from offing.sim.variables import READING_LANE

HOUR, FOG, CLEAR = 3600.0, 400.0, 9000.0


def series_of(visibility, interval=HOUR, **others):
    values = np.full((1, len(visibility), len(READING_LANE)), np.nan, np.float32)
    for name, own in {"visibility": visibility, **others}.items():
        values[0, :, READING_LANE[name]] = own
    normals = np.tile(to_normal(53.0, 4.8), (1, len(visibility), 1))
    seen = values[..., 0].copy(), np.zeros(values.shape[:2], bool)
    return Series("pier", ("pier",), ("visibility", *others), 1.6e9, interval, values, normals, *seen)


def chosen(label):
    return Registry().forecasters.choose(Use.parse(str(label)), Path.cwd()).example


def test_spells_merge_as_in_the_papers_figure_2():
    minutes = np.arange(0, 400, 10)
    spells = Spells.of(
        series_of(np.where(np.isin(minutes, [20, 30, 40, 120, 130, 140, 150]), FOG, CLEAR), 600)
    )
    fog = spells.foggy(1100)
    assert (spells.waits(1100, HOUR).known[fog] / 60).tolist() == [30, 20, 10, 40, 30, 20, 10]
    assert (spells.waits(1100, 2 * HOUR).known[fog] / 60).tolist() == [140, 130, 120, 40, 30, 20, 10]
    assert [spells.ended_events(1100, hours * HOUR) for hours in (1, 2)] == [2, 1]


@pytest.mark.parametrize("hours", [0, 1, 2, 3])
def test_waits_are_known_just_where_no_missing_reading_could_change_them(hours):
    visibility = np.random.default_rng(hours).choice(
        [FOG, 1100, CLEAR, np.nan], 400, p=[0.3, 0.1, 0.52, 0.08]
    )
    waits = Spells.of(series_of(visibility)).waits(1100, hours * HOUR)

    def wait(start, filler):
        later = [*np.nan_to_num(visibility[start:], nan=filler), *[filler] * 4, *[CLEAR] * 4]
        return next(k for k in range(len(later)) if min(later[k : k + max(hours, 1)]) > 1100) * HOUR

    for start in np.flatnonzero(visibility <= 1100):
        soonest, latest = wait(start, CLEAR), wait(start, FOG)
        assert waits.censored[0, start] == (soonest != latest)
        assert waits.seconds[0, start] == soonest - HOUR * (soonest != latest)
    assert 5 < waits.censored[0, visibility <= 1100].sum() < 100


def test_a_short_dropout_is_bridged_but_a_gap_or_a_low_ceiling_censors():
    def first_wait(missing):
        visibility = [FOG, FOG, CLEAR, *[np.nan] * missing, *[CLEAR] * 70]
        return Spells.of(series_of(visibility, 60)).waits(1100, HOUR).known[0, 0]

    assert first_wait(15) == 120 and np.isnan(first_wait(16))
    series = series_of([FOG, 1000, 1000, 1000])
    series.capped[0, 1:] = True
    assert Spells.of(series).foggy(1100).sum() == 1 and Spells.of(series).waits(1100, 0).censored[0, 0]


def test_the_survival_model_finds_known_hazards_though_gaps_cut_many_spells():
    """Fog lifts with a chance of 0.1 an hour in a calm and 0.4 in a breeze, and comes with one of 0.15."""
    rng, count = np.random.default_rng(0), 12_000
    windy, fog = np.repeat(rng.random(count // 200) < 0.5, 200), np.zeros(count, bool)
    for hour, luck in enumerate(rng.random(count)):
        fog[hour] = luck > (0.1, 0.4)[int(windy[hour])] if fog[hour - 1] else luck < 0.15
    whole = np.where(fog, FOG, 1500.0)
    holed = series_of(np.where(rng.random(count) < 0.1, np.nan, whole), wind_speed=1 + 6 * windy)
    forecaster = FogDissipation()
    prepare(forecaster, [holed], [HOUR, 3 * HOUR, 6 * HOUR], None)
    forecaster.fit(ClearingData([holed]))

    def mean_chances(mask, lasting):
        samples = np.flatnonzero(mask & ~np.isnan(holed.observed[0]))[::5]
        readings = holed.readings(samples, forecaster.history)
        return forecaster.predict(readings, np.full(len(samples), 1100.0), lasting).mean(axis=(0, 1))

    assert mean_chances(fog & ~windy, 0) == pytest.approx(1 - 0.9 ** np.array([1, 3, 6]), abs=0.06)
    assert mean_chances(fog & windy, 0) == pytest.approx(1 - 0.6 ** np.array([1, 3, 6]), abs=0.06)
    assert mean_chances(fog & windy, 3 * HOUR)[0] == pytest.approx(0.4 * 0.85**2, abs=0.07)
    assert mean_chances(~fog & np.roll(fog, 1) & ~windy, 3 * HOUR)[0] == pytest.approx(0.85**2, abs=0.1)


def test_the_networks_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    inputs, cleared = rng.normal(size=(20, 3)), rng.integers(2, size=20)
    weights = network.Weights(*(rng.normal(size=shape) for shape in ((3, 4), 4, (2, 1), 1)))
    for name, slope in network.gradient(weights, inputs, cleared)._asdict().items():

        def loss(flat, name=name, shape=slope.shape):
            changed = weights._replace(**{name: flat.reshape(shape)})
            return network.log_loss(network.logits(changed, inputs), cleared)

        assert slope.ravel() == pytest.approx(approx_fprime(getattr(weights, name).ravel(), loss), abs=1e-5)


@pytest.mark.parametrize("interval", [300, 3600])
def test_the_shipped_model_gives_rising_chances_with_the_same_bits_in_any_batch(interval):
    rng, forecaster = np.random.default_rng(0), chosen("fog-dissipation")
    visibility = np.where(np.arange(700) % 50 > 44, np.nan, np.exp(rng.normal(6.5, 1, 700)))
    series = series_of(visibility, interval, wind_speed=rng.gamma(2, 2, 700), air_temperature=280)
    samples, over = np.arange(700), rng.uniform(500, 2000, 700)
    readings = series.readings(samples, forecaster.history)
    chances = forecaster.predict(readings, over, 3 * HOUR)[:, 0]
    known = readings.has(["visibility"])[:, 0]
    assert np.isnan(chances[~known]).all() and (~known).any()
    assert (np.diff(chances[known], prepend=0, append=1) >= 0).all() and chances[known].std() > 0.1
    for part in (samples[333:334], samples[5::7]):
        alone = forecaster.predict(series.readings(part, forecaster.history), over[part], 3 * HOUR)
        np.testing.assert_array_equal(alone[:, 0], chances[part])


def test_the_shipped_model_loads_no_library_of_learning():
    code = """if True:
        import sys
        from offing.forecasters import FogDissipation
        from offing.forecasters.models import read_model, restored
        restored(FogDissipation, read_model(FogDissipation.shipped, "fog-dissipation")).model
        assert not {"tensorflow", "lightgbm", "sklearn"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("field, value", [("left", 10**7), ("right", 0), ("feature", 999)])
def test_trees_that_lead_astray_are_refused(field, value, tmp_path):
    arrays = read_arrays(FogDissipation.shipped / "weights.npz")
    arrays["nodes"][field][0] = value
    write_arrays(tmp_path / "weights.npz", arrays)
    (tmp_path / "model.json").write_bytes((FogDissipation.shipped / "model.json").read_bytes())
    with pytest.raises(InputError, match="damaged: its trees"):
        chosen(tmp_path)


def test_the_eleven_features_are_those_of_the_papers_table_1():
    read = {
        "air_temperature": 288.15,
        "sea_temperature": 285.15,
        "relative_humidity": 0.9,
        "pressure": 101_000,
    }
    series = series_of([8000, np.nan, 700], 600, wind_speed=2, wind_from=30, **read)
    readings, trained = series.readings(np.array([2]), 1200), Trained(600, series.variables)
    table = eleven(Past.of(readings, np.ones((1, 1), bool), trained, 1200), list(lacking_for(())))
    dew = 15 - 2 * (288.15 / 300) ** 2
    assert table[0, -1] == pytest.approx(
        [15, 1010, 90, 12, 700, -1, -(3**0.5), 3, dew, 15 - dew, 12 - dew], abs=1e-3
    )
    assert table[0, :, 4].tolist() == [3000, 700, 700]


def job_of(method, classifies, **settings):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 2, 3)).astype(np.float32)
    signal = inputs[:, 1, 0] - inputs[:, 0, 2] + 0.3 * rng.normal(size=300)
    targets = (signal > 0).astype(float) if classifies else signal
    own = Settings(method, 0, **settings)
    return (
        Job(inputs[:200], targets[:200], classifies, own, 0, True, lambda *_: None),
        inputs[200:],
        targets[200:],
    )


@pytest.mark.parametrize("classifies", [True, False])
@pytest.mark.parametrize("method", PAPER_METHODS[:9])
def test_a_stored_model_predicts_what_its_library_does(method, classifies, tmp_path):
    import lightgbm

    ending, many = ("Regressor", "Classifier")[classifies], {"n_estimators": 9, "random_state": 0}
    names = {"random-forest": "RandomForest", "extra-trees": "ExtraTrees", "bagging": "Bagging"}
    names |= {"adaboost": "AdaBoost", "gradient-boosting": "GradientBoosting"}
    reference = {
        "knn": getattr(neighbors, f"KNeighbors{ending}")(7),
        "tree": getattr(tree, f"DecisionTree{ending}")(random_state=0),
        "svm": svm.SVC() if classifies else svm.SVR(),
        "lightgbm": getattr(lightgbm, f"LGBM{ending}")(verbose=-1, **many),
        **{name: getattr(ensemble, kind + ending)(**many) for name, kind in names.items()},
    }[method]
    job, unseen, _ = job_of(method, classifies, estimators=9)
    write_arrays(tmp_path / "weights.npz", METHODS[method].fit(job))
    said = METHODS[method].load(read_arrays(tmp_path / "weights.npz"), (2, 3), classifies)(unseen)
    reference.fit(job.inputs.reshape(-1, 6), job.targets)
    flat = unseen.reshape(-1, 6)
    if method == "svm" and classifies:
        assert ((said > 0.5) == reference.predict(flat)).all() and said.min() < 0.1
    else:
        expected = reference.predict_proba(flat)[:, 1] if classifies else reference.predict(flat)
        assert said == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method, classifies", [("ffnn", True), ("cnn", False), ("lstm", True)])
def test_a_network_learns_and_is_restored(method, classifies):
    job, unseen, targets = job_of(method, classifies, epochs=5)
    said = METHODS[method].load(METHODS[method].fit(job), (2, 3), classifies)(unseen)
    assert np.corrcoef(said, targets)[0, 1] > 0.4 and tuple(METHODS) == PAPER_METHODS


@pytest.mark.parametrize(
    "options, message",
    [
        ("method=extra_trees", "Did you mean 'extra-trees'"),
        ("history=1h", "history is an option of method=knn/"),
        ("method=svm,epochs=3", "ffnn/cnn/lstm, and not of svm"),
        ("method=bagging,estimators=0", "from 1 to 10,000"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Registry().forecasters.choose(Use.parse(f"fog-dissipation:{options}"), Path.cwd(), untrained=True)
