import json
import shutil
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from offing.agents import Ppo
from offing.agents.ppo import Settings
from offing.agents.ppo.agent import SHIPPED
from offing.agents.ppo.checkpoint import steps_done
from offing.reports import write_training_report
from offing.scenarios import InputError, evaluate, run, train

TINY = "worlds=16,horizon=8,minibatch=64,width=16"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def broken(voyages):
    return (voyages["margin.keeps-visibility"] < 0).mean()


def test_the_shipped_policy_avoids_fog_by_the_forecast():
    baseline, informed = (evaluate("storm-field", 1000, agent=agent) for agent in ("follow-route", "ppo"))
    assert informed["arrived"].mean() >= 0.99 and broken(informed) <= broken(baseline) / 3
    assert informed["elapsed_s"].mean() <= 1.08 * baseline["elapsed_s"].mean()
    assert broken(evaluate("storm-field", 300, agent="ppo", forecasters=["none"])) > 2 * broken(informed)


def test_the_shipped_policy_runs_without_tensorflow():
    code = (
        "from offing.scenarios import run; import sys; run('storm-field', agent='ppo'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "numba" in loaded.split() and not {"tensorflow", "keras"} & set(loaded.split())


def test_it_sails_the_same_voyage_in_the_environment_a_run_and_a_batch():
    env, policy = gym.make("offing/Route-v0"), Ppo()
    (observation, info), total = env.reset(seed=8), 0
    while "outcome" not in info:
        observation, reward, _, _, info = env.step(policy.decide(observation))
        total += reward
    row = evaluate("storm-field", range(200), agent="ppo").iloc[8]
    assert row["return"] == pytest.approx(total, abs=1e-5)
    assert run("storm-field", seed=8, agent="ppo").vessels["aurora"]["fuel_kg"] == pytest.approx(
        row["fuel_kg"], rel=1e-6
    )


def test_it_warns_once_of_land_that_it_never_met(model, caplog):
    evaluate("storm-field", 3, agent=model)
    assert not caplog.records
    evaluate("coastal-fog", 3, agent=model)
    assert ["met no land" in record.message for record in caplog.records] == [True]


def test_the_saved_layers_are_the_keras_actor():
    from offing.agents.ppo.networks import Learner

    rng, learner = np.random.default_rng(0), Learner(20, Settings(width=8), 0)
    observations = rng.uniform(0, 1, (50, 20)).astype(np.float32)
    learner.standardise(observations)
    for variable in learner.variables[2:8]:
        variable.assign(rng.normal(0, 0.3, variable.shape))
    *hidden, (kernel, bias) = learner.policy_layers()
    values = observations
    for weights, offset in hidden:
        values = np.tanh(values @ weights + offset)
    assert values @ kernel + bias == pytest.approx(
        learner.explore(observations, np.zeros((50, 2), "f4"))[1].numpy(), abs=1e-5
    )


def test_training_learns_to_go_round_a_bank_of_fog(scenario_file, tmp_path):
    bank = {"position": {"lat": 0.1, "lon": {"uniform": [-0.01, 0.01]}}, "core_visibility": "200 m"}
    bank |= {"core_radius": "1500 m", "influence_radius": "6 km"}
    ship = {"route": [(0, 0), (0, 20_000)], "forecasters": ["oracle"]}
    path = scenario_file(
        ship, {"fog": [bank]}, requirements={"keeps-visibility": {"always": "visibility > 1 km"}}
    )
    trained = train(
        "ppo:steps=1.5e5,worlds=256,horizon=16,minibatch=512,width=32", path, out=tmp_path / "out"
    )
    voyages = evaluate(path, 200, agent=trained.folder)
    assert broken(evaluate(path, 200)) == 1 and broken(voyages) < 0.1 and voyages["arrived"].all()
    assert trained.curve["return"].iloc[-1] > trained.curve["return"].iloc[0] + 3
    assert pd.read_parquet(trained.folder / "learning.parquet").equals(trained.curve)
    assert write_training_report(trained).read_text("utf-8").count("<img") == 2


def test_an_interrupted_run_resumes_from_its_checkpoint(tmp_path):
    def interrupt(share, news):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(f"ppo:steps=1280,{TINY}", "storm-field", out=tmp_path, progress=interrupt)
    assert not (tmp_path / "summary.json").exists() and len(evaluate("storm-field", 1, agent=tmp_path))
    halfway = dict(np.load(tmp_path / "weights.npz"))
    with pytest.raises(InputError, match="--resume"):
        train("ppo", "storm-field", out=tmp_path)
    with pytest.raises(InputError, match=r"forecasters \['nwp'\], not \['none'\]"):
        train("ppo", "storm-field", forecasters=["none"], out=tmp_path, resume=True)

    shares = []
    resumed = train(
        "ppo:learning_rate=1e-9",
        "storm-field",
        out=tmp_path,
        resume=True,
        progress=lambda s, _: shares.append(s),
    )
    assert shares == pytest.approx([0.6, 0.7, 0.8, 0.9, 1]) and resumed.curve["steps"].tolist() == list(
        range(128, 1281, 128)
    )
    assert all(
        np.allclose(halfway[name], array, atol=1e-5)
        for name, array in np.load(tmp_path / "weights.npz").items()
    )
    assert len(resumed.summary["commands"]) == 2 and resumed.summary["settings"]["width"] == 16
    with pytest.raises(InputError, match="1,280 steps already"):
        train("ppo", "storm-field", out=tmp_path, resume=True)


def test_checkpoints_are_written_while_it_trains(tmp_path, monkeypatch):
    monkeypatch.setattr("offing.agents.ppo.training._CHECKPOINT_SECONDS", 0)
    saved = []
    train(
        f"ppo:steps=384,{TINY}",
        "crossing",
        out=tmp_path,
        progress=lambda *_: saved.append(steps_done(tmp_path)),
    )
    assert saved == [128, 256, 384]


def test_resuming_refuses_a_changed_scenario_or_weight(scenario_file, tmp_path):
    path, out = scenario_file({"route": [(0, 0), (0, 9000)]}), tmp_path / "out"
    trained = train(f"ppo:steps=128,{TINY}", [(str(path), 2), "crossing"], out=out)
    assert trained.summary["commands"][0].startswith("train('ppo:steps=128")
    with pytest.raises(InputError, match="weights"):
        train("ppo:steps=256", [path, "crossing"], out=out, resume=True)
    path.write_text(path.read_text().replace("2 h", "3 h"))
    with pytest.raises(InputError, match="has changed"):
        train("ppo:steps=256", [(path, 2), "crossing"], out=out, resume=True)


def test_training_leaves_a_users_file_alone(tmp_path):
    (tmp_path / "learning.csv").write_text("mine")
    with pytest.raises(InputError, match=r"already holds learning\.csv"):
        train("ppo", "storm-field", out=tmp_path)


def test_a_folder_named_ppo_comes_before_the_shipped_policy(model, monkeypatch):
    np.savez(model / "weights.npz", kernel_0=np.zeros((304, 2)), bias_0=np.array([0.0, -1.0]))
    monkeypatch.chdir(model.rename(model.with_name("ppo")).parent)
    assert evaluate("storm-field", 1, agent="ppo")["outcome"].item() == "timeout"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("planner", {}, "cannot be trained"),
        ("ppo:step=5", {}, "Did you mean 'steps'"),
        ("ppo:steps=0", {}, "steps must be from 1"),
        ("ppo:worlds=60000,horizon=4000", {}, "worlds × horizon"),
        ("ppo", {"seed": -1}, "A seed is"),
        ("ppo", {"resume": True}, "checkpoint.npz"),
        ("ppo", {"overrides": {"duration": "soon"}}, "duration"),
    ],
)
def test_bad_training_is_refused_before_anything_is_written(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        train(name, "storm-field", out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m["observation"].reverse(), "another observation layout: number 0 is forecast_current"),
        (lambda m: m["observation"].pop(), "another observation layout: number 303 is nothing there"),
        (lambda m: m.update(layout="offing/Route-v9"), "another observation layout: it is offing/Route-v9"),
        (lambda m: m.update(version=2), "needs a newer Offing"),
        (lambda m: m.update(plugin="mine"), "Unknown agent 'mine'"),
        (lambda m: m.update(files=["../elsewhere"]), "damaged"),
        (lambda m: m.clear(), "damaged"),
    ],
)
def test_a_model_of_another_kind_is_refused(model, change, message):
    manifest = json.loads((model / "model.json").read_text())
    change(manifest)
    (model / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        run("storm-field", agent=model)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "Cannot read"),
        (lambda path: np.savez(path, kernel_0=np.array([print]), bias_0=np.zeros(1)), "allow_pickle"),
        (lambda path: np.savez(path, kernel_0=np.zeros((300, 2)), bias_0=np.zeros(2)), "from 304 numbers"),
        (lambda path: np.savez(path, kernel_0=np.full((304, 2), np.nan), bias_0=np.zeros(2)), "damaged"),
    ],
)
def test_damaged_weights_are_refused(model, damage, message):
    damage(model / "weights.npz")
    with pytest.raises(InputError, match=message):
        run("storm-field", agent=model)


@pytest.mark.parametrize("observation", [np.zeros(300), {"own": np.zeros(7)}])
def test_an_observation_of_another_form_is_refused(observation):
    with pytest.raises(InputError, match="flat observation of 304 numbers"):
        Ppo().decide(observation)


def test_a_scenario_finds_a_model_beside_it_and_its_results_keep_a_copy(model, scenario_file, tmp_path):
    first = run(scenario_file({"route": [(0, 0), (0, 9000)], "agent": "model"}))
    folder = first.save(tmp_path / "out")
    shutil.rmtree(model)
    assert run(folder / "scenario.yaml").vessels["ship"]["fuel_kg"] == first.vessels["ship"]["fuel_kg"]
    assert "inputs/model-1/weights.npz" in first.summary["provenance"]["sha256"]
