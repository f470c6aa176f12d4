"""Numbers in a scenario: a quantity with its unit and its legal range, or a distribution of one."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import ValidationInfo

from ...sim.errors import InputError, suggest
from ..distributions import Choice, Distribution, LogUniform, Normal, Number, Poisson, Rounded, Uniform
from ..units import MEASURES, UNITLESS, parse_quantity
from .base import JsonSchema, Kind, describe

MAX_CHOICES = 10_000

_FORMS = {
    "uniform": "{uniform: [low, high]}",
    "loguniform": "{loguniform: [low, high]}",
    "normal": "{normal: [mean, sd]}",
    "choice": f"{{choice: [a, b, …]}}, with 1 to {MAX_CHOICES:,} values",
}


@dataclass(frozen=True)
class Quantity(Kind):
    """A number in the SI unit `unit`. Its limits are written as a user would type them."""

    unit: str
    low: str
    high: str
    above: bool = False  # the lower limit is itself excluded
    fixed: bool = False  # it cannot be a distribution
    difference: bool = False

    @cached_property
    def limits(self) -> tuple[float, float]:
        low, high = (
            parse_quantity(end, self.unit, difference=self.difference) for end in (self.low, self.high)
        )
        return math.nextafter(low, math.inf) if self.above else low, high

    def read(self, value: Any, info: ValidationInfo) -> Number:
        if not isinstance(value, dict):
            return self._number(value)
        if self.fixed:
            raise InputError("This is the same in every run, so it cannot be a distribution.")
        if len(value) != 1:
            raise InputError(f"Expected a value, or one distribution such as {_FORMS['uniform']}.")
        return self._distribution(*next(iter(value.items())))

    def _unbounded(self, value: Any, difference: bool) -> float:
        if value is None or isinstance(value, list | dict):
            advice = f" For a range, write {_FORMS['uniform']}." if isinstance(value, list) else ""
            raise InputError(f"Expected {MEASURES[self.unit][0]}, not {describe(value)}.{advice}")
        return parse_quantity(str(value), self.unit, difference=difference)

    def _number(self, value: Any) -> float:
        number, (low, high) = self._unbounded(value, self.difference), self.limits
        # A limit that is typed in another unit may differ from it in the last digit.
        if not (low <= number <= high or any(math.isclose(number, end) for end in (low, high))):
            raise InputError(f"{value!r} is out of range. Expected {self._range()}.")
        return min(max(number, low), high)

    def _range(self) -> str:
        return f"more than {self.low}, up to {self.high}" if self.above else f"{self.low} to {self.high}"

    def _distribution(self, name: str, values: Any) -> Number:
        if name == "poisson":
            raise InputError("Only a count can be poisson.")
        if name not in _FORMS:
            raise InputError(f"Unknown distribution {name!r}. {suggest(name, _FORMS)}")
        sizes = range(1, MAX_CHOICES + 1) if name == "choice" else (2,)
        if not isinstance(values, list) or len(values) not in sizes:
            raise InputError(f"Expected {_FORMS[name]}.")
        if name == "choice":
            return Choice(tuple(map(self._number, values)))
        if name == "normal":
            mean, sd = self._number(values[0]), self._unbounded(values[1], difference=True)
            if not 0 <= sd <= self.limits[1] - self.limits[0]:
                raise InputError(f"The sd {values[1]!r} must be from 0 to the width of {self._range()}.")
            return self._normal(mean, sd) if sd else mean
        low, high = map(self._number, values)
        if name == "uniform":
            return self._uniform(low, high)
        if not 0 < low <= high:
            raise InputError("The ends of a loguniform range must be above zero, with the lower first.")
        return LogUniform(low, high)

    def _uniform(self, low: float, high: float) -> Distribution:
        if low > high:
            raise InputError("Put the lower end of the range first.")
        return Uniform(low, high)

    def _normal(self, mean: float, sd: float) -> Distribution:
        return Normal.within(mean, sd, *self.limits)

    def json_schema(self) -> JsonSchema:
        one = number_schema(self.unit in UNITLESS) | {"description": f"Range: {self._range()}."}
        return one if self.fixed else drawn_schema(one)


@dataclass(frozen=True)
class Angle(Quantity):
    """Degrees on a circle. A range runs clockwise, or eastward, and its draws are not wrapped."""

    widest_wrap: float = 360.0

    def _uniform(self, low: float, high: float) -> Distribution:
        if low <= high:
            return Uniform(low, high)
        if (span := (high - low) % 360) > self.widest_wrap:
            raise InputError(f"This range runs {span:g}° eastward. Put its western end first.")
        return Uniform(low, low + span)

    def _normal(self, mean: float, sd: float) -> Distribution:
        return Normal.within(mean, sd, -math.inf, math.inf)


@dataclass(frozen=True)
class Count(Quantity):
    """A whole number of things."""

    def _number(self, value: Any) -> float:
        if not (number := super()._number(value)).is_integer():
            raise InputError(f"Expected a whole number, not {value!r}.")
        return number

    def _distribution(self, name: str, values: Any) -> Number:
        plain = Quantity(self.unit, self.low, self.high)
        if name == "poisson":
            mean = plain._number(values[0] if isinstance(values, list) and len(values) == 1 else values)
            if mean and Poisson(mean).bounds[1] > self.limits[1]:
                raise InputError(f"With a mean of {mean:g}, the count could be over {self.high}.")
            return Poisson(mean) if mean else mean
        if name in ("normal", "loguniform"):
            drawn = plain._distribution(name, values)
            return Rounded(drawn) if isinstance(drawn, Distribution) else float(round(drawn))
        return super()._distribution(name, values)

    def _uniform(self, low: float, high: float) -> Distribution:
        super()._uniform(low, high)
        return Choice(tuple(map(float, range(int(low), int(high) + 1))))

    def json_schema(self) -> JsonSchema:
        return drawn_schema({"type": "number", "minimum": 0}, poisson={"type": "number", "minimum": 0})


@dataclass(frozen=True)
class Whole(Kind):
    """An exact integer, which is never drawn."""

    low: int
    high: int

    def read(self, value: Any, info: ValidationInfo) -> int:
        if not (re.fullmatch(r"\+?[0-9]{1,30}", str(value)) and self.low <= int(value) <= self.high):
            raise InputError(
                f"Expected a whole number from {self.low} to {self.high}, not {describe(value)}."
            )
        return int(value)

    def json_schema(self) -> JsonSchema:
        return {"type": "integer", "minimum": self.low, "maximum": self.high}


def number_schema(bare: bool) -> JsonSchema:
    if bare:
        return {"type": ["number", "string"], "pattern": r"^\s*[-+−]?[0-9.]"}
    return {"type": "string", "pattern": r"^\s*[-+−]?[0-9.].*[^0-9.\s]"}


def drawn_schema(one: JsonSchema, **more: JsonSchema) -> JsonSchema:
    """Allows one value, or a distribution of such values."""
    item = {key: value for key, value in one.items() if key != "description"}
    pair = {"type": "array", "items": item, "minItems": 2, "maxItems": 2}
    forms = dict.fromkeys(_FORMS, pair) | {"choice": {"type": "array", "items": item, "minItems": 1}} | more
    drawn = {"properties": forms, "additionalProperties": False, "minProperties": 1, "maxProperties": 1}
    return {"anyOf": [one, {"type": "object", **drawn}]}


BEARING = Angle("degree", "-360", "360")
TIME_SPAN = Quantity("s", "0 s", "100 years")
PERIOD = Quantity("s", "1 s", "100 years")
SHARE = Quantity("1", "0", "1")
PROBABILITY = Quantity("1", "0", "1", fixed=True)
VISIBILITY = Quantity("m", "1 m", "1000 km")
WIND_SPEED = Quantity("m/s", "0 m/s", "120 m/s")
RAIN_RATE = Quantity("m/s", "0 mm/h", "1000 mm/h")
TEMPERATURE = Quantity("K", "-90 degC", "60 degC")

Bearing = Annotated[Number, BEARING]
