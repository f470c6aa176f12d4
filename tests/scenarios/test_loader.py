"""Files as people save and type them, overrides, and the copy of a scenario."""

import os
import pickle
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

from offing.scenarios.loader import json_schema, load_scenario, parse_overrides
from offing.sim.errors import InputError

TEXT = """\
# Brume côtière
start: 2019-04-15T13:00:00Z
duration: 3 h  # long enough
weather:
  wind: {speed: 10 kn, from: 045}
  variability: 1e-4
  fog:
    - &bank
      position: &centre {lat: 33.0, lon: -76.0}
      core_radius: 3 km
      influence_radius: 12 km
      core_visibility: 200 m
    - *bank
    - <<: *bank
      core_radius: 1 km
vessels:
  # The only ship
  - name: NO
    type: ferry
    route: [*centre, {lat: 33.3, lon: -75.9}]
    speed: 12kts
"""


@pytest.fixture
def load(tmp_path):
    def load(text=TEXT, overrides=None, name="case.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scenario(tmp_path / name, overrides)

    return load


@pytest.fixture
def refusal(load, tmp_path):
    def refusal(text=TEXT, overrides=None):
        with pytest.raises(InputError) as caught:
            load(text, overrides)
        return str(caught.value).replace(f"{tmp_path}{os.sep}", "")

    return refusal


def test_yaml_does_not_guess_what_a_value_means(load):
    scenario = load()
    assert scenario.weather.wind.from_ == 45
    assert scenario.weather.variability == 1e-4
    assert scenario.vessels[0].name == "NO"
    assert scenario.vessels[0].speed == pytest.approx(12 * 1852 / 3600)


@pytest.mark.parametrize(
    "name", ["123", "007", "1.50", "true", "2019-01-01", "=1+1", "<script>", "../x", "Å"]
)
def test_a_name_stays_the_text_that_was_typed(load, name):
    scenario = load(TEXT.replace("NO", name) + f"requirements:\n  {name}: {{always: underway}}\n")
    assert scenario.vessels[0].name == name
    assert list(scenario.requirements) == [name]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "  \n"),
        TEXT.rstrip(),
        "%YAML 1.2\n---\n" + TEXT,
        TEXT + "requirements:\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(load, saved):
    assert load(saved).model_dump() == load().model_dump()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 h", "3 h\nstep: 12:30", "line 4: step: '12:30' needs a unit"),
        ("vessels:", "  fog: []\nvessels:", "line 16: The key 'fog' is repeated: it is also on line 7"),
        ("12kts", "12", "line 21: vessels.0.speed: '12' needs a unit"),
        ("12kts", "12 mi", "line 21: vessels.0.speed: '12 mi' is a length. Expected a speed"),
        ("12kts", "1,5 kn", "line 21: vessels.0.speed: '1,5 kn' has a comma"),
        ("10 kn", "1,5 kn", "line 5: '1,5 kn' has a comma"),
        ("10 kn", "{choice: [1,5 kn]}", "line 5: '1,5 kn' has a comma"),
        ("33.3", "33,3", "line 20: '33,3' has a comma"),
        ("33.3", "93.3", "line 20: vessels.0.route.1.lat: '93.3' is out of range"),
        ("lat: 33.3", "lat:33.3", "line 20: vessels.0.route.1.lat:33.3: Unknown key. Put a space"),
        ("ferry", "fery", "line 19: vessels.0.type: Unknown ship type 'fery'. Did you mean 'ferry'?"),
        (", from: 045", "", "line 5: weather.wind.from: A speed needs its direction"),
        ("1e-4", ".nan", "line 6: weather.variability: Cannot read"),
        ("1e-4", ".inf", "line 6: weather.variability: Cannot read"),
        ("1e-4", "true", "line 6: weather.variability: Cannot read"),
        ("1e-4", "!!python/object/apply:os.getcwd []", "line 6: A scenario is plain data"),
        ("1e-4", "!include other.yaml", "line 6: A scenario is plain data"),
        ("1e-4", "&loop [*loop]", "line 6: Values are nested more than 20 deep, or contain themselves"),
        ("1e-4", "*absent", "line 6: Not valid YAML"),
        ("1e-4", "[1, 2", "Not valid YAML"),
        ("1e-4", "\x00", "line 6: Not valid YAML"),
        ("1e-4", '"\\ud800"', "line 6: The text holds the control character"),
        ("1e-4", "{[a]: 1}", "line 6: A key must be plain text"),
        ("  variability", "\tvariability", "line 6: This line has a tab"),
        ("start: ", "start:\u00a0", "line 2: This line has a no-break space"),
        ("<<: *bank", "<<: bank", "line 14: '<<' takes an alias"),
        ("# Brume", "%YAML 1.1\n---\n#", "line 1: Scenarios are YAML 1.2"),
        ("# Brume", "version: 2\nnovelty: 1 #", "line 1: version: Version 2 needs a newer Offing"),
        ("vessels:", "---\nvessels:", "line 16: Not valid YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(refusal, old, new, message):
    reported = refusal(TEXT.replace(old, new))
    assert reported.startswith("case.yaml, line")
    assert message in reported


def test_folded_text_is_joined_and_survives_a_copy(load):
    scenario = load(TEXT + "description: >\n  Fog on\n  the banks\n")
    assert scenario.description == load(scenario.source.text()).description == "Fog on the banks\n"


def test_all_mistakes_are_listed_once_and_in_order(refusal):
    text = (
        TEXT.replace("duration", "duraton").replace("core_radius: 1", "core_raduis: 1").replace("12kts", "[]")
    )
    assert refusal(text).splitlines() == [
        "case.yaml, line 3: duraton: Unknown key. Did you mean 'duration'?",
        "case.yaml, line 15: weather.fog.2.core_raduis: Unknown key. Did you mean 'core_radius'?",
        "case.yaml, line 21: vessels.0.speed: Expected a speed, not a list. "
        "For a range, write {uniform: [low, high]}.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "Expected a scenario"), ("- a", "Expected a scenario"), (TEXT.encode("cp1252"), "as UTF-8")],
)
def test_a_file_that_is_no_scenario_is_refused(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("form", ["[{}]", "{{<<: [{}]}}"])
def test_an_alias_bomb_is_refused_quickly(refusal, form):
    levels = [f"a{n}: &a{n} " + form.format(", ".join([f"*a{n - 1}"] * 9)) for n in range(1, 15)]
    began = time.process_time()
    assert "with each alias written out" in refusal("\n".join(["a0: &a0 {x: 1}", *levels]), {"a14.0": 1})
    assert time.process_time() - began < 1


@pytest.mark.parametrize(
    ("text", "message"), [("a: " + "[" * 5000, "nested"), ("a: b\n" * 500_000, "2 MB")], ids=["deep", "long"]
)
def test_an_oversized_file_is_refused(refusal, text, message):
    assert message in refusal(text)


def test_a_later_check_reports_the_key_as_it_was_typed(load):
    source = load(overrides={"seed": 3}).source
    cases = {
        ("vessels", 0, "route", "waypoints", 1): "line 20: vessels.0.route.1",
        ("weather", "wind", "from_"): "line 5: weather.wind.from",
        ("vessels", 0, "drones", "offset"): "line 18: vessels.0.drones.offset",
        ("seed",): "override seed: seed",
    }
    for key, where in cases.items():
        assert str(source.error(key, "No.")) == f"{source.path}, {where}: No."


def test_overrides_take_yaml_text_and_python_values(load):
    overrides = parse_overrides(["weather.current={speed: 1 m/s, toward: 010}", "vessels.0.agent=mine:a=1"])
    overrides |= {"seed": np.int64(5), "start": datetime(1970, 1, 2, tzinfo=UTC), "vessels.0.speed": None}
    overrides |= {"vessels.0.drones.ideal": True, "vessels.0.drones.bearings": (1.5, 2), "name": "007"}
    scenario = load(overrides=overrides)
    vessel = scenario.vessels[0]
    assert (scenario.name, scenario.seed, scenario.start) == ("007", 5, 86400)
    assert (scenario.weather.current.toward, vessel.agent.options) == (10, {"a": "1"})
    assert (vessel.speed, vessel.drones.ideal, vessel.drones.bearings) == (None, True, [1.5, 2])


def test_an_override_reaches_into_a_shorthand(load):
    vessel = load(overrides={"vessels.0.type.length": "99 m", "vessels.0.route.strict": True}).vessels[0]
    assert (vessel.type.like, vessel.type.length) == ("ferry", 99)
    assert (len(vessel.route.waypoints), vessel.route.strict) == (2, True)


@pytest.mark.parametrize("entry", range(3))
def test_an_override_leaves_the_other_users_of_an_alias_alone(load, entry):
    scenario = load(overrides={f"weather.fog.{entry}.position.lat": 1})
    assert [bank.position.lat for bank in scenario.weather.fog] == [1 if i == entry else 33 for i in range(3)]
    assert scenario.vessels[0].route.waypoints[0].lat == 33
    assert load(scenario.source.text()).model_dump() == scenario.model_dump()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("vessels.0.speed", 12, "needs a unit"),
        ("wether.cloud", "1", "Did you mean 'weather'?"),
        ("weather.fog.3.count", "1", "numbered 0 to 2"),
        ("weather.storms.0.count", "1", "list is empty"),
        ("duration.hours", "1", "duration is a single value"),
        ("weather..cloud", "1", "Expected a dotted key"),
        ("weather.wind", "{speed: ", "Not valid YAML"),
        ("weather.cloud", True, "Cannot read"),
        ("weather.cloud", float("nan"), "Cannot read"),
        ("weather.cloud", object(), "not object"),
    ],
)
def test_a_mistake_in_an_override_is_blamed_on_it(refusal, key, value, message):
    reported = refusal(overrides={key: value})
    assert reported.startswith(f"case.yaml, override {key}: ")
    assert message in reported


def test_an_override_needs_an_equals_sign():
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_overrides(["seed"])


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"duration": "4 h", "vessels.0.name": "'null'", "description": "'a: b # c'"},
        {"duration": {"uniform": ["1 h", "2 h"]}, "weather.fog": []},
        {"weather": None, "vessels.0.type.length": "99 m", "vessels.0.route.strict": True},
        {"requirements.a.always": "wind < 3 kn", "vessels.0.forecasters": ["nwp:a=1,b=2"]},
    ],
)
def test_the_text_has_the_overrides_the_version_and_the_comments(load, overrides):
    scenario = load(overrides=overrides)
    text = scenario.source.text()
    assert text.startswith("# Brume côtière\nversion: 1\n")
    assert load(text).model_dump() == scenario.model_dump()
    if "duration" in overrides:
        assert "# long enough" in text


def test_files_are_relative_to_the_scenario_and_a_copy_can_point_elsewhere(load, tmp_path):
    (tmp_path / "copy").mkdir()
    files = [tmp_path / name for name in ("coast.json", "f[0].nc", "f1.nc", "f2.nc", "reef.json", "way.gpx")]
    for index, file in enumerate(files):
        file.touch()
        (tmp_path / "copy" / f"{index}.dat").touch()
    references = {"land": "coast.json", "weather.replay": ["f[0].nc", "f?.nc"], "zones": ["reef.json"]}
    scenario = load(overrides=references | {"vessels.0.route": Path("copy/../way.gpx")})
    assert scenario.files() == files

    text = scenario.source.text({file: f"{index}.dat" for index, file in enumerate(files)})
    copy = load(text, name="copy/scenario.yaml")
    assert copy.files() == [tmp_path / "copy" / f"{index}.dat" for index in range(len(files))]
    assert (copy.name, copy.zones[0].name) == ("case", "reef")


def test_a_scenario_is_frozen_and_survives_pickling(load):
    scenario = load(overrides={"start": "{between: [2020-01-01, 2020-03-01], zone: Asia/Tokyo}"})
    twin = pickle.loads(pickle.dumps(scenario))
    assert twin == scenario
    assert "line 3" in str(twin.source.error(("duration",), "No."))
    with pytest.raises(ValidationError, match="frozen"):
        scenario.weather.cloud = 1


def test_a_bundled_scenario_is_found_by_name(load, tmp_path, monkeypatch):
    monkeypatch.setattr("offing.scenarios.source.LIBRARY", tmp_path)
    assert load(name="sea-fog.yaml") == load_scenario("sea-fog")
    for name, message in {"seafog": "Did you mean 'sea-fog'", "x": "from: sea-fog", "a/b": "No such"}.items():
        with pytest.raises(InputError, match=message):
            load_scenario(name)


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "America/Los_Angeles"])
def test_loading_ignores_the_machine_zone_and_imports_nothing_heavy(load, zone):
    starts = ["2019-04-15T00:00:00", "2019-04-15 02:00+02:00", "2019-04-15", "{choice: [2019-04-15]}"]
    script = f"""
import sys
from offing.scenarios.distributions import bounds
from offing.scenarios.loader import load_scenario
print({{bounds(load_scenario(sys.argv[1], {{"start": start}}).start)[0] for start in {starts}}})
print({{"numba", "pandas", "xarray", "scipy.special"}} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, load().source.path]
    printed = subprocess.check_output(command, env=os.environ | {"TZ": zone}, text=True)
    assert printed.split() == ["{1555286400.0}", "set()"]


@pytest.fixture(scope="module")
def validator():
    jsonschema.Draft202012Validator.check_schema(schema := json_schema())
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize(("old", "new"), [("12kts", "12"), ("core_radius", "core_raduis"), ("ferry", "fery")])
def test_the_json_schema_tells_a_mistake_from_a_good_file(validator, old, new):
    assert validator.is_valid(YAML(typ="safe").load(TEXT))
    assert not validator.is_valid(YAML(typ="safe").load(TEXT.replace(old, new)))


def test_the_manual_names_every_key_and_its_examples_are_valid(validator, load):
    pages = [Path(__file__).parents[2] / "docs" / f"{name}.md" for name in ("scenarios", "climate", "ports")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    for model in (validator.schema, *validator.schema["$defs"].values()):
        assert [key for key in model["properties"] if not re.search(rf"[`.]{key}[`.]", manual)] == []
    for example in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL):
        validator.validate(YAML(typ="safe").load(example))
        assert load(example).vessels


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["known-storm", "real-passage", "storm-field"])
def test_the_acceptance_scenarios_load_and_fit_the_json_schema(shared, validator, name):
    path = shared / "scenarios" / f"{name}.yaml"
    validator.validate(YAML(typ="safe").load(path))
    assert load_scenario(path).source.text() == path.read_text()
