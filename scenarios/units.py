"""Quantities as people type them, such as `12kts` or `1 h 30 min`, read into SI."""

import math
import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..sim.errors import InputError, suggest

# What each SI unit measures, and an example, for messages.
MEASURES = {
    "m": ("a length", "3 nmi"),
    "s": ("a duration", "30 min"),
    "m/s": ("a speed", "12 kn"),
    "kg": ("a mass", "500 t"),
    "W": ("a power", "2000 kW"),
    "Pa": ("a pressure", "1013 hPa"),
    "K": ("a temperature", "15 degC"),
    "m^2": ("an area", "200 m^2"),
    "kg/J": ("a fuel consumption", "190 g/kWh"),
    "degree": ("an angle in decimal degrees", "-45.5"),
    "1": ("a number", "0.5"),
}
UNITLESS = ("degree", "1")
NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
COMMA_ADVICE = "Write decimals with a point, as in 1.5, and thousands without a separator."

_TERM = re.compile(rf"({NUMBER}) ?((?:[^0-9.:+-]|(?<=[mt^*])2$)*)")
_SPELLINGS = {" per ": "/", "°": "deg", "%": "percent", "**": "^", " /": "/", "/ ": "/", " ": "_"}
_USUAL = "Usual ones are m, km, mi, nmi, s, min, h, d, kn, m/s, t, kW, hPa, degC, mm/h and %."
# Ignoring letter case would misread these.
_AMBIGUOUS = {
    "M": "m for metres or nmi for nautical miles",
    "Mm": "mm for millimetres or km for kilometres",
    "mW": "MW for megawatts or W for watts",
    "ms": "m/s for a speed or s for a duration",
}


def parse_quantity(text: str, si_unit: str, *, difference: bool = False) -> float:
    """The value of `text` in `si_unit`, such as "m/s", "degree", or "1" for a plain number.

    As a `difference`, 2 degC is 2 K. Raises `InputError`, which is a `ValueError`.
    """
    si_unit = si_unit or "1"
    measure, example = MEASURES.get(si_unit, (f"a quantity in {si_unit}", f"1 {si_unit}"))
    expected = f"Expected {measure}, such as {example}."
    sign, terms = _split(text, expected)
    if len(terms) > 1 and (si_unit != "s" or not all(unit for _, unit in terms)):
        raise InputError(f"Cannot read {text!r}. {expected}")
    total = 0.0
    for number, unit in terms:
        if not unit and si_unit not in UNITLESS:
            raise InputError(f"{text!r} needs a unit. {expected}")
        scale, offset, dimension = _unit(unit) if unit else (1.0, 0.0, None)
        if unit and dimension != _unit(si_unit)[2]:
            raise InputError(f"{_mismatch(text, unit, si_unit)} {expected}")
        total += sign * number * scale + (0.0 if difference else offset)
    if not math.isfinite(total):
        raise InputError(f"{text!r} is too large. {expected}")
    return total


def in_unit_of(example: str, value: float, digits: int) -> str:
    """An SI value as text, in the unit that another was typed in."""
    unit, scale, offset = _unit_in(example)
    if offset:  # kelvins are right for a temperature and for a difference alike
        scale, unit, digits = 1.0, "K", digits + 1
    return f"{np.format_float_positional(value / scale, digits, fractional=False, trim='-')} {unit}".strip()


def typed_like(example: str, value: float, *, difference: bool = False) -> str | float:
    """An SI value as one would type it in the unit of an example: with two decimals, or one from 100."""
    unit, scale, offset = _unit_in(example)
    number = (value - offset * (not difference)) / scale
    number = round(float(number), 2 if abs(number) < 100 else 1) + 0.0
    return f"{number:g} {unit}" if unit else number


def _unit_in(example: str) -> tuple[str, float, float]:
    """The unit that a quantity was typed in, with its scale and offset."""
    unit = _split(example, "")[1][0][1]
    scale, offset, _ = _unit(unit) if unit else (1.0, 0.0, None)
    return unit, scale, offset


def _split(text: str, expected: str) -> tuple[float, list[tuple[float, str]]]:
    """The sign, and each number with its unit."""
    plain = unicodedata.normalize("NFKC", text.replace("º", "°")).replace("−", "-")
    plain = " ".join(plain.split())
    if re.search(r"[0-9],[0-9]", plain):
        raise InputError(f"{text!r} has a comma in its number. {COMMA_ADVICE}")
    if re.fullmatch(r"[0-9]+(:[0-9]+)+", plain):
        raise InputError(f"{text!r} needs a unit, and no colon. {expected}")
    unsigned = plain[1:] if plain.startswith(("+", "-")) else plain
    terms = list(_TERM.finditer(unsigned))
    if not terms or "".join(term[0] for term in terms) != unsigned:
        raise InputError(f"Cannot read {text!r}. {expected}")
    return -1.0 if plain.startswith("-") else 1.0, [(float(term[1]), term[2].strip()) for term in terms]


def _mismatch(text: str, unit: str, si_unit: str) -> str:
    if (unit, si_unit) == ("m", "s"):
        return f"In {text!r}, m is metres; minutes are min."
    found = (measure for si, (measure, _) in MEASURES.items() if _unit(si)[2] == _unit(unit)[2])
    return f"{text!r} is {next(found, 'another kind of quantity')}."


@lru_cache(maxsize=1024)
def _unit(typed: str) -> tuple[float, float, Any]:
    """The scale and offset that take a unit to SI, and its dimension."""
    if advice := _AMBIGUOUS.get(typed):
        raise InputError(f"The unit {typed!r} is ambiguous. Write {advice}.")
    text = "one" if typed == "1" else typed.lower()
    for spelling, standard in _SPELLINGS.items():
        text = text.replace(spelling, standard)
    # Pint gets single names, never the user's text: it would evaluate arithmetic in it.
    registry = _registry()
    unit = registry.UnitsContainer()
    for place, part in enumerate(text.split("/")):
        name = re.sub(r"\^?2$", "", part)
        if not (found := registry.parse_unit_name(name)):
            known = (known for known in registry if not known.startswith(("delta_", "Δ")))
            advice = suggest(name, known)
            raise InputError(f"Unknown unit {typed!r}. {advice if advice.endswith('?') else _USUAL}")
        unit = unit.add(found[0][1], (1 if name == part else 2) * (-1 if place else 1))
    scale, base = registry.get_root_units(unit, check_nonmult=False)
    offset = registry.convert(0.0, unit, base) if base == registry.kelvin and len(unit) == 1 else 0.0
    return float(scale), offset, base.dimensionality


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(str(Path(__file__).with_name("marine_units.txt")))
