import json

import numpy as np
import pandas as pd


def test_a_users_table_of_wind_alone_becomes_a_scenario_with_that_wind(offing, foggy_record, tmp_path):
    table = foggy_record(1500)
    table = pd.DataFrame(
        {"Zeit": table["time"], "Wind": (2 * table["wind_speed_ms"].rolling(5).mean()).round(1)}
    )
    table.to_csv(tmp_path / "mast.csv", index=False, sep=";", decimal=",")
    command = (
        "calibrate",
        "mast.csv",
        "--columns",
        "time=Zeit,wind_speed=Wind:m/s",
        "--runs",
        5,
        "--out",
        "fit",
    )
    assert "--position" in offing(*command, status=2).stderr
    said = offing(*command, "--position", "-54.8,-68.3", "--format", "csv").stdout
    assert "visibility" in said and said.endswith("Report: fit/report.html\n")
    summary = json.loads((tmp_path / "fit/summary.json").read_text())
    (wind,) = (one for one in summary["periods"]["fitted"]["figures"] if one["key"] == "mean_wind")
    assert np.isclose(wind["record"], table["Wind"].mean()) and np.isclose(wind["simulated"], 12, rtol=0.15)
    assert "wind_by_hour" in pd.read_csv(tmp_path / "fit/curves.csv")["curve"].tolist()
