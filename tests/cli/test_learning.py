import io
import json

import pandas as pd


def test_a_trained_folder_stands_for_an_agent(offing, tmp_path):
    name = "ppo:steps=256,worlds=16,horizon=8,width=8"
    done = offing(
        "train",
        name,
        "open-sea/easy",
        "crossing",
        "--forecaster",
        "none",
        "--out",
        "my model",
        "--format",
        "csv",
    )
    assert done.stdout.splitlines()[0] == "Agent: my model" and "--resume" in done.stderr
    folder = tmp_path / "my model"
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["version"], summary["steps"], summary["forecasters"]) == (1, 256, ["none"])
    assert summary["commands"] == [f"offing train {name} open-sea/easy crossing --forecaster none --seed 0"]
    assert all(
        (folder / file).is_file() for file in ("report.html", "learning.csv", "scenarios/2/scenario.yaml")
    )
    assert "already holds results" in offing("train", name, "crossing", "--out", "my model", status=2).stderr
    offing("run", "storm-field", "--agent", "my model", "--set", "requirements={}", "--no-report")
    assert "no folder runs/none" in offing("run", "storm-field", "--agent", "runs/none", status=2).stderr


def test_evaluate_prints_a_row_for_each_level_and_agent(offing, pytestconfig):
    agents = (
        "--agent",
        "follow-route",
        "--agent",
        "clearest",
        "--plugin",
        pytestconfig.rootpath / "examples/my_policy.py",
    )
    table = pd.read_csv(io.StringIO(offing("evaluate", "open-sea", *agents, "--runs", 200, "--csv").stdout))
    baseline, policy = (
        table["return"][table["agent"] == name].to_numpy() for name in ("follow-route", "clearest")
    )
    assert len(baseline) == 3 and (policy > baseline).all() and (table["voyages"] == 200).all()
    lines = offing("evaluate", "open-sea/easy", *agents, "--runs", 200).stdout.splitlines()
    assert len(lines) == 4 and f"{table['passed'][1]:.1%}" in lines[3]
