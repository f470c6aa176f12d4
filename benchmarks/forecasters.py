"""The forecasters' scores at three real stations, and what they are worth to the planner.

    python benchmarks/forecasters.py stations FOLDER_OF_STATION_FILES OUT [FORECASTER ...]
    python benchmarks/forecasters.py loop OUT
    python benchmarks/forecasters.py climate OUT [FORECASTER ...]
    python benchmarks/forecasters.py reality FOLDER_OF_STATION_FILES OUT

Each result is a folder under OUT, and one that is there already is read and not made again.
"""

import sys
from functools import partial
from pathlib import Path

import pandas as pd
from kept import summary_in

from offing.reports.campaign.console import campaign_lines
from offing.scenarios import backtest, calibrate, campaign, train

STATIONS = {
    "de-kooy": ("uurgeg_235_*.zip", "2021-01-01"),
    "vlissingen": ("uurgeg_310_*.zip", "2021-01-01"),
    "jfk": ("JFK_asos.txt", "2020-09-01"),
}
COLUMNS = [
    "station",
    "forecaster",
    "lead_s",
    "rmse",
    "skill",
    "skill_low",
    "skill_high",
    "coverage",
    "interval_skill",
]
FIRST_SEED = 10**12


def stations(data, out, *forecasters):
    rows = []
    for station, (pattern, test_from) in STATIONS.items():
        options = {"test_from": test_from, "leads": ["1 h", "3 h"], "cap": "10 km"}
        for name in forecasters or ("nowcast", "seadl", "low-vis-lstm"):
            make = partial(backtest, sorted(Path(data).glob(pattern)), name, **options)
            rows += [
                {"station": station} | row
                for row in summary_in(Path(out, f"{station}-{name}"), make)["scores"]
            ]
    table = pd.DataFrame(rows).drop_duplicates(["station", "forecaster", "lead_s"])
    print(table[COLUMNS].round(3).to_string(index=False))


def reality(data, out):
    """`nowcast` trained on calibrated simulation alone, against the same trained on the record."""
    for station in ("de-kooy", "vlissingen"):
        (pattern, test_from), folder = STATIONS[station], Path(out, station)
        files, model = sorted(Path(data).glob(pattern)), folder / "simulated"
        if not (folder / "climate").exists():
            calibrate(files, test_from=test_from, out=folder / "climate")
        summary_in(model, partial(train, "nowcast", folder / "climate" / "scenario.yaml", cap="10 km"))
        options = {"test_from": test_from, "leads": ["1 h", "3 h"], "cap": "10 km"}
        scores = summary_in(folder / "test", partial(backtest, files, ["nowcast", str(model)], **options))
        table = pd.DataFrame(scores["scores"]).set_index(["forecaster", "lead_s"])[COLUMNS[4:]]
        simulated, real = table.loc[str(model)], table.loc["nowcast"]
        kept = simulated.assign(kept=simulated["skill"] / real["skill"])
        print(station, pd.concat({"simulation": kept, "record": real}).round(3).to_string(), sep="\n")


def climate(out, *forecasters):
    """Shipped or trained models in `north-sea`, on all rows and on those issued in fog."""
    station = {
        "start": {"between": ["2024-01-01", "2024-12-31"]},
        "duration": "6 h",
        "step": "5 min",
        "vessels.0.sensors": {"interval": "5 min"},
    }
    voyage = station | {"vessels.0.route": [{"lat": 52.4, "lon": 2.9}, {"lat": 53.2, "lon": 4.5}]}
    cases = {"station": station, "voyage": voyage, "drones": voyage | {"vessels.0.drones": {}}}
    options = {"leads": ["15 min", "1 h", "3 h"], "runs": 1500, "training_runs": 100, "seed": FIRST_SEED}
    for name, overrides in cases.items():
        folder, names = Path(out, name), list(forecasters or ["nowcast"])
        summary_in(folder, partial(backtest, "north-sea", names, fit=False, overrides=overrides, **options))
        print(name, _in_and_out_of_fog(folder / "forecasts.parquet").round(3).to_string(), sep="\n")


def _in_and_out_of_fog(file):
    keys = ["record", "site", "issued", "lead_s"]
    rows = pd.read_parquet(file, columns=[*keys, "forecaster", "observed_m", "forecast_m", "low_m", "high_m"])
    latest = rows[rows["forecaster"] == "persistence"].set_index(keys)["forecast_m"].rename("latest_m")
    rows = rows.dropna(subset=["observed_m", "forecast_m"]).join(latest, on=keys, how="inner")
    rows = rows.assign(
        own=(rows["forecast_m"] - rows["observed_m"]) ** 2,
        plain=(rows["latest_m"] - rows["observed_m"]) ** 2,
        coverage=rows["observed_m"].between(rows["low_m"], rows["high_m"]),
    )

    def scores(part):
        means = part.groupby(["forecaster", "lead_s"], observed=True)[["own", "plain", "coverage"]].mean()
        return means[["coverage"]].assign(skill=1 - (means["own"] / means["plain"]) ** 0.5)

    return pd.concat({"all": scores(rows), "in fog": scores(rows[rows["latest_m"] < 1000])}, axis=1)


def loop(out):
    cases = {
        "drones": (1000, "planner", ["persistence", "nowcast"], {}),
        "no-drones": (400, "planner", ["persistence", "nowcast"], {"vessels.0.drones": None}),
        "more-margin": (400, "planner:margin=3", ["persistence"], {}),
        "seadl": (60, "planner", ["persistence", "nowcast", "seadl"], {}),
    }
    for name, (runs, agent, forecasters, overrides) in cases.items():
        options = {"agents": [agent], "forecasters": forecasters, "overrides": overrides}
        make = partial(campaign, "storm-field", runs, seed=FIRST_SEED, **options)
        print(name, *campaign_lines(summary_in(Path(out, name), make)), sep="\n")


if __name__ == "__main__":
    {"stations": stations, "reality": reality, "climate": climate, "loop": loop}[sys.argv[1]](*sys.argv[2:])
