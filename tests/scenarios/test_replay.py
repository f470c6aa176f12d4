"""Replayed data that does not cover a voyage is an error, never a stand-in."""

import numpy as np
import pytest

from offing.agents import Agent, Order
from offing.scenarios import InputError, open_scenario
from offing.sim.engine import Engine
from offing.sim.vessels.voyages import voyage_figures

WIND = {"eastward_wind": 5, "northward_wind": 0}
GAPPED = [*range(25), *range(72, 97)]


class Stray(Agent):
    name = "stray"

    def act(self, view):
        return Order(course=180)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"duration": "8 h"}, r"(?s)covers .*18:00.* needs .*12:00.*20:00"),
        ({"start": "2021-03-20T11:59:00Z"}, r"(?s)covers .*12:00.* needs .*11:59"),
        ({"spin_up": "1 h"}, r"(?s)needs .*11:00.*spin-up"),
        ({"ship": {"route": [(0, 0), (0, 200_000)]}}, r"(?s)covers .* needs it at 1\.\d"),
    ],
)
def test_data_that_falls_short_gives_its_coverage_and_the_need(simulate, netcdf, keys, message):
    with pytest.raises(InputError, match=message):
        simulate(weather={"replay": netcdf(**WIND)}, **keys)


def test_a_great_circle_that_bulges_off_the_grid_is_refused(simulate, netcdf):
    grid = netcdf(lat=(59, 60, 61), lon=np.arange(-30, 31), **WIND)
    with pytest.raises(InputError, match=r"needs it at 61\."):
        simulate({"route": [{"lat": 60, "lon": -29}, {"lat": 60, "lon": 29}]}, {"replay": grid})


def test_data_may_end_exactly_where_and_when_the_voyage_does(sail, netcdf):
    result = sail(
        {"route": [{"lat": 1, "lon": -1}]}, {"replay": netcdf(**WIND)}, duration="6 h", step="7 min"
    )
    assert result.vessels["ship"]["outcome"] == "on_station"
    assert result.track["wind_speed_ms"].to_numpy() == pytest.approx(5)


def test_a_gap_is_not_bridged(simulate, netcdf):
    with pytest.raises(InputError, match=r"gap from 2021-03-21.* to 2021-03-23"):
        simulate(weather={"replay": netcdf(GAPPED, **WIND)}, duration="30 h")


def test_a_start_drawn_into_a_gap_is_redrawn_and_counted(scenario_file, netcdf):
    start = {"between": ["2021-03-20T12:00:00Z", "2021-03-24T10:00:00Z"]}
    compiled = open_scenario(scenario_file(weather={"replay": netcdf(GAPPED, **WIND)}, start=start))
    drawn = compiled.draw(np.arange(400))
    hours = (drawn.parameters["start"] - 1_616_241_600) / 3600
    assert ((hours <= 22) | (hours >= 72)).all()
    assert (drawn.redraws > 0).mean() == pytest.approx(50 / 94, abs=0.08)
    seed = drawn.redraws.argmax()
    alone = compiled.draw([seed])
    assert (alone.redraws[0], alone.parameters["start"][0]) == (
        drawn.redraws[seed],
        drawn.parameters["start"][seed],
    )


def test_the_night_dip_is_refused_over_real_visibility(simulate, netcdf):
    with pytest.raises(InputError, match="night_visibility"):
        simulate(weather={"replay": netcdf(visibility_in_air=9000), "night_visibility": "2 km"})


def test_a_ship_that_strays_off_the_data_is_an_error_that_says_where(sail, netcdf):
    ship = {"route": [(0, -100_000), (0, 0)], "agent": "stray"}
    with pytest.raises(InputError, match=r"needs weather at -1\.00"):
        sail(ship, {"replay": netcdf(**WIND)}, plugins=[Stray])


def test_in_a_batch_only_the_world_that_strays_ends(scenario_file, netcdf):
    ship = {"route": [{"lat": {"choice": [-0.9, 0]}, "lon": 0}, (0, 9000)], "agent": "stray"}
    compiled = open_scenario(scenario_file(ship, {"replay": netcdf(**WIND)}), plugins=[Stray])
    drawn = compiled.draw(np.arange(8))
    Engine(compiled.setup, drawn.worlds).run()
    figures = voyage_figures(drawn.worlds.ships[:, 0])
    near_the_edge = drawn.parameters["vessels.0.route.0.lat"] < 0
    assert figures["outcome"].tolist() == np.where(near_the_edge, "left_data", "timeout").tolist()
    assert np.isfinite(figures["fuel_kg"]).all() and 0 < near_the_edge.sum() < 8
