import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from offing.agents import Agent, Order
from offing.forecasters import LowVisibilityLstm, Series, hindcast
from offing.forecasters.lstm.network import Network
from offing.forecasters.seadl import SeADL
from offing.forecasters.seadl.learner import Learner
from offing.forecasters.seadl.method import ONLINE_RATE, STORM, Updating, build_network
from offing.forecasters.seadl.online import Examples, Pretrained, SiteModel, dropout_factors
from offing.forecasters.seadl.scaling import LabelScale
from offing.scenarios import InputError, Simulation, backtest, open_scenario, run
from offing.scenarios.batch import batch_size
from offing.scenarios.registry import Registry
from offing.scenarios.schema import Use
from offing.sim.keras_setup import import_keras
from offing.sim.variables import READING_LANE

DRONES = {"bearings": [0, 90], "offset": "1 mi", "ideal": True}


def choose(label, folder):
    return Registry(()).forecasters.choose(Use.parse(label), folder)


def series(visibility, site="drone-1", lead_in=0):
    """Of nothing but visibility, every 5 minutes."""
    values = np.full((1, len(visibility), len(READING_LANE)), np.nan, np.float32)
    values[0, :, 0] = visibility
    normals = np.tile([1.0, 0, 0], (1, len(visibility), 1))
    observed = values[..., 0], np.zeros(values.shape[:2], bool)
    return Series("test", (site,), ("visibility",), 1.6e9, 300.0, values, normals, *observed, lead_in=lead_in)


def forecast(label, record, folder, **options):
    return hindcast.hindcast(choose(label, folder), record, 0, **options).values[:, 0, 0, 0]


def flat(network):
    return np.concatenate(network.tiles, axis=None)


def test_online_steps_give_the_weights_that_keras_does():
    keras, rng, shape = import_keras("test"), np.random.default_rng(0), (20, 13)
    keras.utils.set_random_seed(0)
    model = build_network(keras, *shape)
    lstm, dropout, dense, head = model.layers
    assert (lstm.units, dropout.rate, dense.units, model.count_params()) == (256, 0.3, 128, 309_505)
    inputs = keras.Input(shape), keras.Input((256,))
    twin = keras.Model(inputs, head(dense(lstm(inputs[0]) * inputs[1])))
    twin.compile(keras.optimizers.Adam(ONLINE_RATE), "mse")
    sequences, labels = rng.normal(size=(6, *shape)).astype("f4"), rng.normal(size=6).astype("f4")
    kept, start = dropout_factors(rng, 6), Network(model.get_weights())
    assert kept.mean() == pytest.approx(1, abs=0.05) and (kept == 0).mean() == pytest.approx(0.3, abs=0.04)
    np.testing.assert_allclose(start(sequences), model(sequences), atol=1e-6)

    before = flat(start)
    for n in range(6):
        twin.train_on_batch((sequences[n, None], kept[n, None]), labels[n, None])
    change = flat(Network(model.get_weights())) - before
    for exact, tolerance in ((True, 1e-3), (False, 5e-3)):
        learner = Learner(start)
        for part in (slice(2), slice(2, 6)):
            learner.train(sequences[part], labels[part], kept[part], Updating(exact=exact))
        assert np.linalg.norm(flat(learner.network) - before - change) < tolerance * np.linalg.norm(change)
    assert (flat(start) == before).all()


@pytest.mark.parametrize(
    ("accuracies", "epochs"),
    [([96, 97, 96.5], 3), ([96, 96], 2), ([90] * 10, 10), ([97, 94, 93, 96, 95.5], 5), (range(90, 100), 10)],
)
def test_an_update_stops_once_its_accuracy_is_above_95_and_no_longer_rises(accuracies, epochs, monkeypatch):
    left, seen = iter(accuracies), []

    def train(self, sequences, labels, kept, how):
        seen.append(sequences[:, 0, 0].tolist())
        return np.full(2, next(left) - 100.0)  # the change from the latest reading, which is 100 m

    monkeypatch.setattr(Learner, "train", train)
    hundred, sequences = np.full(2, 100.0), np.arange(1.0, 4).reshape(3, 1, 1)
    network = Network([np.zeros((1, 1)), np.zeros(1)])
    model = SiteModel(
        Pretrained(STORM, network, LabelScale(cap=1e4), Examples(sequences[:2], hundred, hundred)),
        0,
        Updating(),
    )
    model.learn(sequences[2], 100.0, 100.0)
    assert seen == [[2, 3]] * epochs  # the last of pre-training, then the new example


def test_a_label_is_the_reading_a_lead_after_its_window_and_none_spans_a_gap(monkeypatch, tmp_path):
    visibility, examples = 1000 + np.arange(40.0) ** 2, []
    visibility[[10, 20, 21, 22, 23]] = np.nan
    monkeypatch.setattr(SiteModel, "learn", lambda self, *example: examples.append(example))
    made = forecast("seadl", series(visibility), tmp_path)

    ends, labels = (np.sqrt([example[n] - 1000 for example in examples]).tolist() for n in (1, 2))
    assert labels == [n for n in range(6, 40) if n not in (10, 20, 21, 22, 23, 28, 29)]
    assert ends == [{16: 9, 26: 19, 27: 19}.get(n, n - 6) for n in labels]  # two missing readings are bridged
    levels = examples[labels.index(32)][0][:, 0]  # its window holds 24, 25 and 26, and nothing before the gap
    assert len(set(levels[:4])) == 1 and levels[3] < levels[4] < levels[5]
    assert np.flatnonzero(np.isnan(made)).tolist() == [22, 23]


def test_the_ship_learns_every_3_hours_and_a_drone_from_every_reading(monkeypatch, tmp_path):
    shapes = []
    monkeypatch.setattr(
        SiteModel, "_update", lambda self, examples: shapes.append(examples.sequences.shape[:2])
    )
    for label, site, expected in (
        ("seadl", "ship", [(576, 72)] * 2),
        ("seadl", "drone-2", [(2, 6)] * 80),
        ("seadl:configuration=storm", "ship", [(2, 6)] * 80),
        ("seadl:online=false", "drone-2", []),
    ):
        shapes.clear()
        forecast(label, series(np.full(170, 9000), site, lead_in=90), tmp_path)
        assert shapes == expected


def test_online_learning_takes_up_a_pattern_that_the_model_never_met(tmp_path):
    visibility = np.tile([4000, 4000, 8000, 8000], 50)  # half an hour later it is always the other
    online, frozen = (
        abs(forecast(label, series(visibility), tmp_path)[:-6] / visibility[6:] - 1)[-40:].mean()
        for label in ("seadl", "seadl:online=false")
    )
    assert online < 0.15 and frozen > 0.4


def test_a_backtest_that_was_stopped_goes_on_to_the_same_forecasts(monkeypatch, tmp_path):
    record = series(np.random.default_rng(0).uniform(5000, 6000, 80))
    whole = forecast("seadl", record, tmp_path)

    def stop(share):
        if share == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(hindcast, "_CHECKPOINT_EVERY", 0)
    with pytest.raises(KeyboardInterrupt):
        forecast("seadl", record, tmp_path, checkpoint=tmp_path / "state.npz", progress=stop)
    assert (forecast("seadl", record, tmp_path, checkpoint=tmp_path / "state.npz") == whole).all()


def test_an_instance_goes_on_alike_after_pickling_and_replays_from_its_seed(tmp_path):
    choice, record = choose("seadl", tmp_path), series(np.random.default_rng(0).uniform(5000, 6000, 20))
    readings = record.readings(np.arange(20), choice.example.history)

    def forecasts(instance, samples):
        return [instance.predict(readings.of_world(n))["visibility"].item() for n in samples]

    first = choice.start(1, "a")
    early, copy = forecasts(first, range(12)), pickle.loads(pickle.dumps(first))
    late = forecasts(first, range(12, 20))
    assert forecasts(copy, range(12, 20)) == late
    assert forecasts(choice.start(1, "a"), range(20)) == early + late
    assert forecasts(choice.start(2, "a"), range(20)) != early + late


def test_the_agent_gets_each_drones_own_forecast(scenario_file, position):
    places, samples = [position(0, 0), position(0, 1609), position(1609, 0)], []

    class Looker(Agent):
        name = "looker"

        def act(self, view):
            lat, lon = ([place[key] for place in places] for key in ("lat", "lon"))
            samples.append(view.forecast.sample("visibility", view.time + 1800, lat, lon).value)
            return Order()

    fog = {
        "position": (0, 2200),
        "core_radius": "800 m",
        "influence_radius": "1.2 km",
        "core_visibility": "500 m",
    }
    ship = {"forecasters": ["seadl"], "drones": DRONES, "agent": "looker"}
    Simulation(scenario_file(ship, {"fog": [fog]}, duration="20 min"), plugins=[Looker]).run()
    at_ship, north, east = samples[0]
    assert north < 5000 and min(at_ship, east) > 10_000


def test_drones_that_come_and_go_are_forecast_while_they_fly(scenario_file):
    ship = {"forecasters": ["seadl:configuration=storm"], "drones": {"bearings": [0], "offset": "1 mi"}}
    result = run(scenario_file(ship, {"clear_visibility": "20 km"}))
    read = result.readings.query("site == 'drone-1'").dropna(subset="visibility_m")
    made = result.forecasts.query("site == 'drone-1'")
    assert 0 < len(made) < len(result.forecasts.query("site == 'ship'"))
    assert set(read.time[read.time.between(made.issued.min(), made.issued.max())]) <= set(made.issued)
    assert made.visibility_m.between(14_000, 28_000).all()


def test_a_trained_model_runs_without_tensorflow():
    code = (
        "import sys, offing.scenarios as s;"
        "brief = {'duration': '15 min', 'spin_up': '1 h'};"  # long enough for seadl to learn online
        "r = s.run('storm-at-station', forecasters=['seadl', 'low-vis-lstm'], overrides=brief);"
        "assert r.forecasts.forecaster.nunique() == 2;"
        "sys.exit(bool({'tensorflow', 'keras'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_campaign_holds_few_of_its_worlds_at_once():
    assert batch_size(open_scenario("storm-at-station", forecasters=["seadl"])) < 5


def test_an_hourly_record_of_visibility_alone_gets_the_storm_configuration_at_each_lead(tmp_path):
    hours = np.arange(700)
    times = pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(hours, unit="h")
    visibility = 6000 + 4000 * np.sin(hours * np.pi / 4)
    pd.DataFrame({"time": times, "visibility_m": visibility}).to_csv(tmp_path / "station.csv", index=False)
    options = {"test_from": "2020-01-28", "leads": ["1h", "2h"], "cap": "9 km"}
    labels = ["seadl:epochs=12,batch=16,online=false"]
    result = backtest(tmp_path / "station.csv", labels, out=tmp_path / "out", **options)
    assert (result.scores.query("forecaster in @labels").skill > 0.5).tolist() == [True, True]
    (model,) = (tmp_path / "out/models").glob("seadl*")
    assert {name.partition(".")[0] for name in choose(str(model), tmp_path).example.learned} == {"storm"}
    with pytest.raises(InputError, match="for readings every 5 min, and these come every 1 h"):
        choose(f"{model}:configuration=diurnal", tmp_path)


@pytest.mark.parametrize("options", ["epochs=0", "batch=0", "rate=0", "configuration=night", "online=maybe"])
def test_an_impossible_option_is_refused(options, tmp_path):
    with pytest.raises(InputError, match=f"option {options.partition('=')[0]} of {SeADL.name}"):
        choose(f"seadl:{options}", tmp_path)


@pytest.mark.parametrize("forecaster", [SeADL, LowVisibilityLstm])
def test_weights_that_do_not_fit_the_manifest_are_refused(forecaster, tmp_path):
    manifest = shutil.copytree(forecaster.shipped, tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"leads_s": [3600, 7200, 10800]}))
    with pytest.raises(InputError, match="is damaged: its weights"):
        choose("model", tmp_path)


def test_leaving_fog_it_does_not_forecast_far_clearer_air_than_there_is():
    forecasts = run("first-voyage", forecasters=["seadl:online=false"]).forecasts
    assert forecasts["visibility_m"].max() < 2 * forecasts["true_visibility_m"].max()
