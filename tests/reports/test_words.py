import math
import subprocess
import sys

import pytest

from offing.reports.console import verdict_lines
from offing.reports.graticule import angle_text
from offing.reports.units import SCALES, clock, duration, quantity


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (447.9, "m", "448 m"),
        (-3704, "m", "-2 nmi"),
        (1852e3, "m", "1,000 nmi"),
        (12 * 1852 / 3600, "m/s", "12 kn"),
        (1958.3, "kg", "1.96 t"),
        (0, "kg", "0 kg"),
        (0.5, "", "0.5"),
        (288.15, SCALES["air_temperature"], "15 °C"),
        (270, SCALES["wind_from"], "270°"),
        (None, "m", "-"),
        (math.nan, "s", "-"),
    ],
)
def test_quantities_are_in_a_mariners_units(value, unit, text):
    assert quantity(value, unit) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0, "0 s"),
        (59.6, "1 min"),
        (90, "1 min 30 s"),
        (3599, "1 h"),
        (-30_000, "-8 h 20 min"),
        (120 * 86400, "120 d"),
    ],
)
def test_durations_round_without_a_sixtieth_minute(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("degrees", "text"),
    [(-76.5, "76°30′W"), (180, "180°"), (181, "179°W"), (4.99999, "5°E"), (0.0025 * 2, "0°00.3′E")],
)
def test_longitudes_are_in_degrees_and_minutes(degrees, text):
    assert angle_text(degrees, "EW") == text


def test_the_clock_reads_before_1970():
    assert clock(-86400.2) == "1969-12-31 00:00:00"


def test_lines_give_grace_deadline_and_what_was_not_exercised(report):
    vessel, arrives, slows, dry, overall = verdict_lines(report("cancelled").result)
    assert vessel.startswith("ship: cancelled, time 1 h, delay 1 h, distance 0 m")
    assert "failed  arrives (eventually arrived within 5 h): margin -2 h" in arrives
    assert slows == "  not exercised  slows (always speed <= 8 kn when wind > 60 kn, after a grace of 5 min)"
    assert "margin +2 mm/h" in dry
    assert overall == "FAILED: arrives failed"


def test_an_unfinished_run_leaves_its_requirements_undecided(report):
    vessel, requirement, overall = verdict_lines(report("failed-at-once").result)
    assert vessel.startswith("ship: unfinished")
    assert requirement.split()[:2] == ["undecided", "clear"]
    assert overall == "FAILED: the run did not finish"


def test_a_clean_run_passes(report):
    assert verdict_lines(report("arctic").result)[-1] == "PASSED"


def test_the_console_loads_no_plotting_or_templates():
    code = "import sys, offing.reports.console; print({'matplotlib', 'jinja2', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
