"""Ports in the reports of a run and of a campaign."""

from xml.etree import ElementTree

import pytest

from offing.reports import write_campaign_report, write_report
from offing.reports.campaign.console import campaign_lines
from offing.scenarios import campaign, run

NAME = "<script>=1+1"


def labels(folder, name):
    svg = ElementTree.parse(folder / "figures" / f"{name}.svg")
    return {text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")}


def test_a_run_shows_its_closures_and_waits_and_a_name_stays_text(port_call, tmp_path):
    port = {"name": NAME, "pilots": 1, "pilotage": "20 min"}
    result = run(port_call((-1, 4, 300), port=port, ship={"to": NAME}), forecasters=["oracle"])
    folder = result.save(tmp_path / "out", "csv")
    page = write_report(result, folder).read_text("utf-8")
    assert NAME not in page and 'data-label="Waiting">1 h<' in page
    assert {NAME, "ship", "closed", "sailing", "waiting", "pilotage"} <= labels(folder, "ports-timeline")
    assert "free pilots" in (queue := labels(folder, "port-1-queue")) and "free berths" not in queue
    assert "oracle" in labels(folder, "port-1-clearing")
    assert all(NAME in (folder / f"{table}.csv").read_text() for table in ("ports", "clearing", "readings"))


def test_a_campaign_pairs_waiting_delay_and_fuel(port_call, tmp_path):
    path = port_call((-1, 5, 300))
    sweeps = {"vessels.0.to": ["haven", None], "vessels.0.speed": ["6 m/s", "4 m/s"]}
    done = campaign(path, 3, sweeps=sweeps, out=tmp_path / "out", workers=1)
    slower = next(pair for pair in done.summary["comparisons"] if (pair["baseline"], pair["case"]) == (0, 1))
    changes = {name: figure["difference"] for name, figure in slower["figures"].items()}
    assert [changes["elapsed_s"], changes["waiting_s"]] == pytest.approx([0, -5400], abs=0.1)
    assert ["waiting" in line for line in campaign_lines(done.summary)][:4] == [True, True, False, False]
    share = changes["sailing_fuel_kg"] / slower["figures"]["sailing_fuel_kg"]["baseline"]
    assert f"({share:.1%})" in write_campaign_report(done, worst=0).read_text("utf-8")


def test_a_campaign_says_what_it_is_conditional_on_and_which_cases_met_other_weather(port_call, tmp_path):
    weather = {"climate": {"like": "north-sea", "position": {"lat": 0, "lon": 0}}, "variability": 1}
    port = {"at_start": "closed", "closes_under": "5 km"}
    sweeps = {"ports.0.closes_under": ["5 km", "500 m"], "ports.0.pilotage": ["0 h", "5 h"]}
    done = campaign(
        port_call(port=port, weather=weather, duration="4 d"),
        4,
        sweeps=sweeps,
        out=tmp_path / "out",
        workers=1,
    )
    pairs = {pair["case"]: pair for pair in done.summary["comparisons"] if not pair["baseline"]}
    assert pairs[1]["unpaired"] == 0 and pairs[2]["unpaired"] > 0
    assert pairs[1]["figures"]["sailing_fuel_kg"]["difference"] == 0  # and not its rounding error
    page = write_campaign_report(done, worst=0).read_text("utf-8")
    assert "drew different worlds" in page and "start while haven is closed" in page
    assert "not calibrated" not in page
