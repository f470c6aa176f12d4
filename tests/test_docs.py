"""The manual's code runs, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from offing.agents import OBSERVATION_NAMES, PORT_OBSERVATION_NAMES
from offing.scenarios import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text("utf-8"))
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_manual_shows_the_examples_as_they_are():
    shown = [block for page in PAGES for block in blocks(page, "python")]
    assert all(example.read_text("utf-8") in shown for example in (ROOT / "examples").glob("*.py"))


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    assert list(tmp_path.glob("runs/*/report.html")) and "drone_lost" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["docs/campaigns.md", "docs/rare.md"])
def test_the_campaign_pages_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})
    assert len(list(tmp_path.rglob("report.html"))) == 2  # its own, and one voyage's


def test_the_forecasting_pages_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("docs/forecasting.md", "python") + blocks("docs/backtest-report.md", "python"):
        exec(block, names)
    assert "nowcast" in capsys.readouterr().out and (names["done"].folder / "report.html").is_file()


def test_the_clearing_page_runs(foggy_record, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    foggy_record(1500).to_csv("station.csv", index=False)
    exec(blocks("docs/fog-dissipation.md", "python")[0], {})
    assert "age-alone" in capsys.readouterr().out


def test_the_wind_backtest_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("docs/wind-backtest.md", "python"):
        exec(block, names)
    assert "ridge" in capsys.readouterr().out and names["speed"].dims == (
        "forecast_reference_time",
        "lat",
        "lon",
    )


def test_the_environments_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("docs/environment.md", "python"):
        exec(block, names)
    assert names["info"]["outcome"] == "arrived" and list(tmp_path.glob("videos/*.mp4"))


def test_the_environments_page_names_every_part_of_the_observation():
    page = (ROOT / "docs/environment.md").read_text("utf-8")
    words = {word for name in OBSERVATION_NAMES for word in name.split(".") if not word.isdigit()}
    assert words <= set(re.findall(r"\w+", page))


def test_the_ports_page_runs_and_names_every_part_of_its_observation(tmp_path):
    (tmp_path / "my.yaml").write_text(blocks("docs/ports.md", "yaml")[0])
    assert run(tmp_path / "my.yaml").vessels["ship"]["late_s"] > 3600
    names = {}
    exec(blocks("docs/ports.md", "python")[1], names)
    assert names["info"]["outcome"] == "arrived" and names["observation"].shape == (324,)
    words = {name.partition(".")[0] for name in PORT_OBSERVATION_NAMES}
    assert words <= set(re.findall(r"\w+", (ROOT / "docs/ports.md").read_text("utf-8")))


def test_the_example_port_agent_saves_fuel_in_fog(port_call):
    path, plugins = port_call((-1, 5, 300)), [ROOT / "examples/my_port_agent.py"]
    found = run(path, agent="even-odds", forecasters=["oracle"], plugins=plugins).vessels["ship"]
    assert found["waiting_s"] < 60 and found["elapsed_s"] == pytest.approx(5 * 3600, abs=60)


def test_the_climate_pages_week_of_sea_fog_is_foggy_by_day_and_night(tmp_path):
    page = (ROOT / "docs/climate.md").read_text("utf-8")
    (tmp_path / "my.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    track = run(tmp_path / "my.yaml", overrides={"step": "1 h"}).track
    foggy = (track["visibility_m"] < 1000).groupby(track["time"].dt.hour // 6).mean()
    assert foggy.between(0.1, 0.95).all()


def test_the_readmes_scenario_runs(tmp_path):
    (tmp_path / "my.yaml").write_text(blocks("README.md", "yaml")[0])
    assert run(tmp_path / "my.yaml", seed=3).requirements["arrives"]["passed"]


def test_the_example_forecaster_follows_a_trend_better_than_persistence():
    quiet = {"vessels.0.sensors": {"ideal": True}}
    result = run(
        "storm-at-station",
        forecasters=["trend"],
        overrides=quiet,
        plugins=[ROOT / "examples/my_forecaster.py"],
    )
    assert result.scores.query("lead_s == 900")["skill"].item() > 0.1


def test_the_example_agent_slows_in_the_fog():
    track = run("first-voyage", agent="cautious:slow=5kn", plugins=[ROOT / "examples/my_agent.py"]).track
    assert track["speed_ms"].agg(["min", "max"]).tolist() == pytest.approx(
        [5 * 1852 / 3600, 10 * 1852 / 3600]
    )
    assert track.loc[track["visibility_m"].idxmin(), "speed_ms"] < 3


def test_the_example_process_loses_a_drone_and_slows_in_the_fog():
    result = runpy.run_path(str(ROOT / "examples/my_process.py"))["result"]
    in_fog = result.track.query("visibility_m < 1000")["elapsed_s"].min()
    assert result.events.query("event == 'drone_lost'")["elapsed_s"].tolist() == [in_fog]
    assert result.track["speed_ms"].min() == 3 and result.vessels["aurora"]["outcome"] == "arrived"
