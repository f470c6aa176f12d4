import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offing.scenarios.units import MEASURES, parse_quantity
from offing.sim.errors import InputError

KNOT = 1852 / 3600

SPELLINGS = [
    ("m", 3704, ["2 nm", "2 NM", "2Nm", "2 nmi", "2 nautical miles", "20 cables", "3.704 KM", "3704 metres"]),
    ("m", 1609.344, ["1 mi", "1 mile", "1 SM", "5280 ft", "5280 feet", "1760 yd", "1\u00a0mi"]),
    ("m/s", 12 * KNOT, ["12kts", "12 Kn", "12 KT", "12 knots", "12 nmi/h", "22.224 km / h", "22.224 kph"]),
    ("m/s", 0.44704, ["1 mph", "1 miles per hour", "0.44704 M/S"]),
    ("m/s", 1e-3 / 3600, ["1 mm/h", "1 MM/HR", "24 mm/day"]),
    ("s", 5400, ["1 h 30 min", "1h30min", "1.5 hours", "1.5hr", "90 mins", "5.4e3 s", "0.0625 d"]),
    ("s", -5400, ["-1 h 30 min", "−90 min"]),
    ("s", 365.25 * 86400, ["1 year", "365.25 days"]),
    ("kg", 2500, ["2.5 t", "2.5 tonnes", "2500 kg"]),
    ("W", 2e6, ["2 MW", "2 mw", "2000 kW"]),
    ("Pa", 101300, ["1013 hPa", "1013 mbar", "1013 mb", "101.3 kPa"]),
    ("K", 283.15, ["10 degC", "10 °C", "10°C", "10 ºC", "10 ℃", "10 C", "10 deg C", "283.15 K", "50 °F"]),
    ("m^2", 200, ["200 m^2", "200 m2", "200 m²", "200 m**2"]),
    ("kg/J", 0.18 / 3.6e6, ["180 g/kWh", "0.18 kg/kwh"]),
    ("degree", 45, ["045", "45°", "45 deg", "+45 degrees", f"{math.pi / 4} rad"]),
    ("1", 1e-4, ["1e-4", ".0001", "0.01 %", "0.01%"]),
]


@pytest.mark.parametrize(
    ("text", "unit", "value"), [(text, unit, value) for unit, value, texts in SPELLINGS for text in texts]
)
def test_usual_spellings_give_si(text, unit, value):
    assert parse_quantity(text, unit) == pytest.approx(value, rel=1e-12)


def test_a_temperature_difference_has_no_offset():
    assert parse_quantity("0.5 degC", "K", difference=True) == 0.5
    assert parse_quantity("9 degF", "K", difference=True) == pytest.approx(5)


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("12", "m/s", "needs a unit. Expected a speed"),
        ("12 mi", "m/s", "is a length. Expected a speed"),
        ("12:30", "s", "needs a unit"),
        ("1,5 km", "m", "comma"),
        ("1,500 m", "m", "comma"),
        ("1 500 m", "m", "Cannot read"),
        ("1 h 30", "s", "Cannot read"),
        ("2-4 mi", "m", "Cannot read"),
        ("30 m", "s", "minutes are min"),
        ("5 ms", "m/s", "ambiguous"),
        ("5 Mm", "m", "ambiguous"),
        ("5 mW", "W", "ambiguous"),
        ("5 M", "m", "nmi for nautical miles"),
        ("5 kt", "kg", "is a speed"),
        ("5 %", "degree", "is a number"),
        ("12 knts", "m/s", "Did you mean 'knot'"),
        ("3 qqq", "m", "Usual ones"),
        ("9**9**9**9 m", "m", "Cannot read"),
        ("1e999 m", "m", "too large"),
        (".nan", "1", "Cannot read"),
        ("inf", "1", "Cannot read"),
        ("", "m", "Cannot read"),
    ],
)
def test_mistakes_are_named(text, unit, message):
    with pytest.raises(ValueError, match=message):
        parse_quantity(text, unit)


PIECES = [
    "1",
    "2",
    ".",
    " ",
    "/",
    "^",
    "*",
    "-",
    "e",
    "m",
    "s",
    "h",
    "K",
    "degC",
    "°",
    "%",
    "kn",
    "delta_",
    "one",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(list(MEASURES)))
def test_any_text_gives_a_finite_number_or_an_input_error(pieces, unit):
    with contextlib.suppress(InputError):
        assert math.isfinite(parse_quantity("1" + "".join(pieces), unit))
