"""What each key of a scenario means, and what it refuses."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from offing.scenarios.distributions import Choice, Poisson, Uniform, bounds
from offing.scenarios.loader import load_scenario
from offing.scenarios.schema import Spread, Use
from offing.sim.errors import InputError
from offing.sim.variables import SENSED

TEXT = """\
start: 2019-04-15
duration: 3 h
weather:
  storms:
    - {position: {lat: 1, lon: 2}, core_radius: 3 km, influence_radius: 9 km, core_visibility: 1 km}
vessels:
  - route: [{lat: 0, lon: 0}, {lat: 1, lon: 1}]
"""
STORM, SHIP = "weather.storms.0", "vessels.0"
POINT = "{lat: 0, lon: 0}"
U = (np.arange(6000) + 0.5) / 6000


@pytest.fixture
def load(tmp_path):
    (tmp_path / "case.yaml").write_text(TEXT)
    (tmp_path / "reef.geojson").touch()
    return lambda overrides=None: load_scenario(tmp_path / "case.yaml", overrides)


@pytest.fixture
def read(load):
    """The value of a key, once it is set."""

    def read(key, text):
        value = load({key: text})
        for part in key.split("."):
            value = value[int(part)] if part.isdigit() else getattr(value, part.replace("from", "from_"))
        return value

    return read


def test_omitted_keys_take_their_defaults(load):
    scenario = load()
    weather, vessel = scenario.weather, scenario.vessels[0]
    assert (scenario.name, scenario.step, scenario.seed, scenario.land) == ("case", 300, 0, "world")
    assert (weather.clear_visibility, weather.air_temperature, weather.pressure) == (20e3, 288.15, 101325)
    assert (weather.storms[0].count, weather.storms[0].onset, weather.storms[0].motion.speed) == (1, None, 0)
    assert (vessel.type.like, vessel.arrival_radius, vessel.agent.name) == ("coaster", 463, "follow-route")
    assert vessel.site_names == ("ship",)


def test_unnamed_vessels_are_numbered(read):
    vessels = read("vessels", f"[{{route: [{POINT}]}}, {{name: b, route: [{POINT}]}}, {{route: [{POINT}]}}]")
    assert [vessel.name for vessel in vessels] == ["ship", "b", "ship-3"]


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("start", "1970-01-02 1:00:30.5 UTC", 90030.5),
        ("start", "1970-01-02T01:00-0130", 95400),
        ("seed", str(2**63 - 1), 2**63 - 1),
        ("land", "None", "none"),
        ("weather.cloud", "40 %", 0.4),
        ("weather.wind.from", "{uniform: [350, 10]}", Uniform(350, 370)),
        (f"{STORM}.position.lon", "{uniform: [179, -179]}", Uniform(179, 181)),
        (f"{STORM}.onset", "-2 h", -7200),
        (f"{STORM}.count", "{uniform: [1, 3]}", Choice((1, 2, 3))),
        (f"{STORM}.count", "{poisson: 2.5}", Poisson(2.5)),
        (f"{STORM}.count", "{poisson: 0}", 0),
        (f"{STORM}.influence_radius", "{uniform: [2 km, 4 km]}", Uniform(2000, 4000)),
        (f"{SHIP}.speed", "216 km/h", 60),
        (f"{SHIP}.drones.offset", "2 nm", 3704),
        (f"{SHIP}.drones.bearings", "[0,90,180]", [0, 90, 180]),
        (f"{SHIP}.type.fuel", "lng", "LNG"),
        (f"{SHIP}.agent", "{use: planner, a: 010, b: 1 h}", Use.parse("planner:a=010,b=1 h")),
        (f"{SHIP}.forecasters", "nwp:x=1", [Use("nwp", {"x": "1"}, "nwp:x=1")]),
        (f"{SHIP}.agent", r"C:\models\a:x=1", Use(r"C:\models\a", {"x": "1"}, r"C:\models\a:x=1")),
        (f"{SHIP}.sensors.dew_point.noise", "0.5 degC", Spread(0.5, False)),
        (f"{SHIP}.sensors.dew_point.cap", "30 degC", 303.15),
        (f"{SHIP}.sensors.rain.drift", "{uniform: [1 %, 2%]}", Spread(Uniform(0.01, 0.02), True)),
    ],
)
def test_a_key_is_read_into_si(read, key, text, value):
    assert read(key, text) == value


@pytest.mark.parametrize(
    ("key", "text", "limits"),
    [
        ("weather.cloud", "{normal: [0.9, 0.1]}", (0.3, 1)),
        ("weather.air_temperature", "{normal: [10 degC, 2 degC]}", (271.15, 295.15)),
        ("weather.wind.from", "{normal: [350, 10]}", (290, 410)),
        (f"{STORM}.count", "{normal: [2.5, 0.7]}", (0, 7)),
    ],
)
def test_a_normal_is_cut_at_the_legal_range_and_at_six_sd(read, key, text, limits):
    assert bounds(read(key, text)) == pytest.approx(limits)


def local_starts(read, text, zone):
    return [datetime.fromtimestamp(seconds, zone) for seconds in read("start", text).quantile(U)]


def test_a_drawn_start_keeps_to_local_months_and_clock_times(read):
    text = (
        "{between: [2011-01-01, 2012-10-31], months: [3, 10], times: ['7:30', 16:00], zone: Europe/Amsterdam}"
    )
    starts = set(local_starts(read, text, ZoneInfo("Europe/Amsterdam")))
    assert {f"{start:%m %H:%M}" for start in starts} == {"03 07:30", "03 16:00", "10 07:30", "10 16:00"}
    assert len(starts) == 2 * 62 * 2


def test_a_clock_time_that_summer_time_skips_is_never_drawn(read):
    text = "{between: [2021-03-27, 2021-03-29], times: '02:30', zone: Europe/Amsterdam}"
    assert {f"{start:%d %H:%M}" for start in local_starts(read, text, UTC)} == {"27 01:30", "29 00:30"}


def test_a_drawn_start_is_uniform_and_includes_the_last_day(read):
    starts = local_starts(read, "{between: [2020-01-30, 2020-03-01], months: [1, 3]}", UTC)
    days, counts = np.unique([f"{start:%m-%d}" for start in starts], return_counts=True)
    assert dict(zip(days, counts, strict=True)) == {"01-30": 2000, "01-31": 2000, "03-01": 2000}


def test_instruments_have_typical_errors_unless_stated_or_ideal(read):
    typical = read(f"{SHIP}.sensors", "{dropout: 0.1, visibility: {noise: 50 m}, rain: {dropout: 0}}")
    meter = typical.instrument("visibility")
    assert (meter.noise, meter.drift) == (Spread(50, False), Spread(0.02, True))
    assert (meter.cap, meter.rounding, meter.dropout, meter.drift_time) == (75e3, 1, 0.1, 86400)
    assert typical.instrument("rain").dropout == 0
    assert all(typical.instrument(name).noise.amount > 0 for name in SENSED)

    ideal = read(f"{SHIP}.sensors", "{ideal: true, visibility: {noise: 1 %, stuck: {every: 1 d, for: 1 h}}}")
    meter = ideal.instrument("visibility")
    assert (meter.noise, meter.drift.amount, meter.cap, meter.rounding) == (Spread(0.01, True), 0, None, 0)
    assert meter.stuck.for_ == 3600


def test_sites_are_the_ship_its_drones_and_its_stations(load):
    sites = {
        f"{SHIP}.drones": f"{{patrols: [[{POINT}]]}}",
        f"{SHIP}.stations": f"[{{name: a, position: {POINT}}}]",
    }
    fault = "[{at: 1 h, site: a, fault: biased, sensor: air_temperature, bias: -2 degC}]"
    vessel = load(sites | {f"{SHIP}.faults": fault}).vessels[0]
    assert vessel.site_names == ("ship", "drone-1", "a")
    assert vessel.faults[0].bias == Spread(-2, False)


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("start", "null", "start: This key is required"),
        ("start", "04/05/2019", "Expected a time such as"),
        ("start", "2019-02-30", "no such time"),
        ("start", "0019-02-03", "from 1800 to 2150"),
        ("start", "{between: [2020-01-02, 2020-01-01]}", "start.between: Put the earlier time first"),
        ("start", "{between: [2020-01-01, 2020-02-01], months: [6]}", "No start is left"),
        ("start", "{between: [2020-01-01, 2020-02-01], times: ['25:00']}", "start.times.0: Expected a time"),
        ("start", "{between: [2020-01-01, 2020-02-01], zone: Europe}", "start.zone: Expected a time zone"),
        ("start", "{choice: [2020-01-01], zone: localtime}", "start.zone: Expected a time zone"),
        ("start", "{choice: [2020-01-01], months: [1]}", "start.months: This goes with between"),
        ("start", "{zone: UTC}", "either between or choice"),
        ("duration", "0 h", "more than 0 s, up to 100 years"),
        ("step", "{uniform: [1 min, 2 min]}", "cannot be a distribution"),
        ("seed", "-1", "whole number"),
        ("seed", "1.5", "whole number"),
        ("land", "wrld", "Expected world, none or a file"),
        ("zones", "[reef.geojson, reef.geojson]", "Two zones are named 'reef'"),
        ("weather", "stormy", "Expected a mapping"),
        ("weather.replay", "gfs_*.nc", "No file matches"),
        ("weather.replay", "[reef.geojson, gfs.nc]", "weather.replay.1: There is no file"),
        ("weather.night_visibility", "30 km", "cannot be above clear_visibility"),
        ("weather.current", "{speed: 1 kn}", "current.toward: A speed needs its direction"),
        ("weather.cloud", "{uniform: [0.5, 2]}", "'2' is out of range"),
        ("weather.cloud", "{uniform: [1, 0]}", "lower end"),
        ("weather.cloud", "{uniform: [1]}", r"Expected {uniform: \[low, high\]}"),
        ("weather.cloud", "{unifrom: [0, 1]}", "Did you mean 'uniform'"),
        ("weather.cloud", "{loguniform: [0, 1]}", "above zero"),
        ("weather.cloud", "{normal: [0.5, -1]}", "The sd"),
        ("weather.cloud", "{choice: []}", "1 to 10,000 values"),
        ("weather.cloud", "{poisson: 1}", "Only a count"),
        ("weather.fog", f"{{position: {POINT}}}", "Expected a list"),
        ("weather.fog", "[{peak_wind: 1 kn}]", "peak_wind: Unknown key"),
        (f"{STORM}.position.lon", "{uniform: [-75, -76]}", "western end first"),
        (f"{STORM}.influence_radius", "3 km", "must be more than core_radius"),
        (f"{STORM}.count", "1.5", "whole number"),
        (f"{STORM}.count", "{poisson: 990}", "could be over 1000"),
        ("vessels", "[]", "1 to 200 entries"),
        ("vessels", f"[&a {{name: a, route: [{POINT}]}}, *a]", "Two vessels are named 'a'"),
        (f"{SHIP}.name", "''", "A name is one line"),
        (f"{SHIP}.speed", "0 kn", "out of range"),
        (f"{SHIP}.route", "{strict: true}", "either waypoints or file"),
        (f"{SHIP}.route", "[[1, 2]]", "route.0: Expected a mapping with keys from lat, lon"),
        (f"{SHIP}.route.strict", "yes", "true or false"),
        (f"{SHIP}.type", "{service_power: 2 MW, engine_power: 1 MW}", "less than service_power"),
        (f"{SHIP}.depart", "{when: speed > 1 kn, wait: 1 h}", "not on speed"),
        (SHIP, f"{{route: [{POINT}], depart: {{when: wind < 1 kn, wait: 1 h}}}}", "never departs"),
        (f"{SHIP}.agent", "planner:fast", "Cannot read the option 'fast'"),
        (f"{SHIP}.agent", "planner:a=1,a=2", "repeated"),
        (f"{SHIP}.agent", "{name: planner}", "with 'use'"),
        (f"{SHIP}.forecasters", "[nwp, {use: nwp}]", "listed twice"),
        (f"{SHIP}.forecasters", "[nwp:a=1,b=2]", "in quotes"),
        (f"{SHIP}.sensors.pressure.noise", "2 m", "pressure.noise: '2 m' is a length. Expected a pressure"),
        (f"{SHIP}.sensors.dew_point.noise", "2 %", "has no meaning"),
        (f"{SHIP}.sensors.cloud.noise", "{uniform: [0.1, 20 %]}", "as a percentage, or none"),
        (f"{SHIP}.drones", f"{{bearings: {[0] * 64}, patrols: [[{POINT}]]}}", "at most 64 drones"),
        (f"{SHIP}.stations", f"[{{name: ship, position: {POINT}}}]", "stations.0.name: Another site"),
        (f"{SHIP}.faults", "[{at: 1 h, fault: dead, site: drone-1}]", "Unknown site 'drone-1'"),
        (f"{SHIP}.faults", "[{at: 1 h, fault: lost}]", "Only a drone"),
        (f"{SHIP}.faults", "[{at: 1 h, fault: lost, for: 1 h}]", "for: A lost drone is gone for good"),
        (f"{SHIP}.faults", "[{at: 1 h, fault: biased, bias: 1 m}]", "sensor: A biased fault needs"),
        (f"{SHIP}.faults", "[{at: 1 h, fault: dead, sensor: rain, bias: 1 %}]", "Only a biased fault"),
        ("requirements", "[arrived]", "Expected a mapping of names"),
        ("requirements.a", "{always: arrived, eventually: arrived}", "either always or eventually"),
        ("requirements.a", "{always: arrived, within: 1 h}", "within: This goes only with eventually"),
        ("requirements.a", "{eventually: arrived, when: arrived}", "when: This goes only with always"),
        ("requirements.a", "{always: arrived, vessel: shp}", "Did you mean 'ship'"),
        ("requirements.zone:a", "{always: arrived}", "is kept for"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(load, key, text, message):
    with pytest.raises(InputError, match=message):
        load({key: text})


BANK = {
    "position": {"lat": 0, "lon": 0},
    "core_radius": "1 m",
    "influence_radius": "2 m",
    "core_visibility": "1 m",
}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"duration": "1 year", "step": "1 s"}, "31,557,600 steps"),
        ({"weather.fog": [BANK | {"count": 1000}] * 10}, "10,001 storms and fog banks"),
        ({"requirements": {n: {"always": "arrived"} for n in range(101)}}, "at most 100"),
    ],
)
def test_totals_are_limited(load, overrides, message):
    with pytest.raises(InputError, match=message):
        load(overrides)
