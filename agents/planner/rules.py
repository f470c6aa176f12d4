"""A brief's requirements as the rules that the planner's kernels weigh."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sim.brief import Condition, Limit, Requirement
from ...sim.requirements.tables import COMPARISON
from ...sim.signals import FIRST_ZONE, LAND_DISTANCE, RAIN, SIGNALS
from ...sim.weather.tables import DEVELOPED_SEA
from .kernels.tables import LAYER, RULE, TIMERS

WEATHER_SIGNALS = set(list(SIGNALS)[: RAIN + 1])
_WIND_SIGNALS = {"wind", "wave_height", "underway"}
_SPEED_SIGNALS = {"speed", "stopping_distance"}

# The cost of a second at a limit. A place is certain where the weather is not, so its rules weigh more.
BREACH = 100.0
_BREACH_OF_PLACE = 10 * BREACH

# How far inside a limit it likes to be: a share of the limit, and so much more.
_TOLERANCES = {
    "visibility": (0.08, 10.0),
    "wind": (0.04, 0.1),
    "wave_height": (0.04, 0.02),
    "current": (0.04, 0.02),
    "rain": (0.08, 1e-8),
    "speed": (0.01, 0.01),
    "fuel": (0.02, 0.0),
    "land_distance": (0.1, 40.0),
    "traffic_distance": (0.15, 50.0),
    "stopping_distance": (0.02, 5.0),
    "underway": (0.0, 0.1),
    "arrived": (0.0, 0.1),
    "waiting": (0.0, 1e-3),
}
_TOLERANCE_OF_ZONE = (0.0, 40.0)

# A limit that is a multiple of another signal is given the margin of this share of that signal.
_SHARE_OF_OTHER = 0.9

# Against another signal, the distance to land is followed up to so many metres.
_FAR_FROM_LAND = 20e3


class Rules(NamedTuple):
    rules: np.ndarray
    comparisons: np.ndarray
    layers: np.ndarray


def compile_rules(
    requirements: Sequence[Requirement], zones: Sequence[str], no_go: Sequence[str], berth: float
) -> Rules:
    """The layers are the land, the zones and the edge of the data."""
    signals = [*SIGNALS, *(f"zone:{name}" for name in zones)]
    layers = np.zeros(len(zones) + 2, LAYER)
    layers["signal"] = [LAND_DISTANCE, *range(FIRST_ZONE, len(signals) + 1)]
    layers["wall"] = [True, *(name in no_go for name in zones), True]
    layers["solid"][[0, -1]], layers["reach"], layers["sounding"] = True, berth, -np.inf
    comparisons: list[tuple] = []

    def add(condition: Condition, eager: bool) -> tuple[int, int]:
        first = len(comparisons)
        for group in condition:
            for number, limit in enumerate(group, start=1):
                own, other = signals.index(limit.signal), signals.index(limit.other or limit.signal)
                tolerance = _tolerance(limit)
                factor = limit.factor * _SHARE_OF_OTHER ** (-1 if limit.above != eager else 1)
                sign = (1 if limit.above else -1) / tolerance
                ends = number == len(group)
                comparisons.append((own, other, factor, limit.threshold, sign, False, ends, np.inf))
                if own == LAND_DISTANCE or own >= FIRST_ZONE or other == LAND_DISTANCE:
                    layer = layers[0 if own < FIRST_ZONE else own - FIRST_ZONE + 1]
                    reach = _FAR_FROM_LAND if limit.other else limit.threshold + 2 * tolerance
                    layer["reach"] = max(layer["reach"], reach)
        return first, len(comparisons)

    rules, timers = np.zeros(len(requirements), RULE), iter(range(TIMERS))
    for rule, requirement in zip(rules, requirements, strict=True):
        read = requirement.signals
        rule["condition"], rule["when"] = add(requirement.condition, False), add(requirement.when, True)
        rule["grace"], rule["timer"] = requirement.grace, next(timers, -1) if requirement.grace else -1
        rule["on_weather"], rule["on_speed"] = bool(read & WEATHER_SIGNALS), bool(read & _SPEED_SIGNALS)
        rule["on_wind"] = rule["on_weather"] and read <= _WIND_SIGNALS
        rule["weight"] = BREACH if rule["on_weather"] else _BREACH_OF_PLACE
        if read == {"fuel"} and standing_limits([requirement], "fuel", False):
            rule["weight"] = 0  # a budget is weighed at the end
    return Rules(rules, np.array(comparisons, COMPARISON), layers)


def standing_limits(requirements: Sequence[Requirement], signal: str, above: bool) -> list[float]:
    """The thresholds on a signal that hold whatever else happens."""
    plain = (one.condition[0] for one in requirements if len(one.condition) == 1 and not one.when)
    limits = (limit for group in plain for limit in group if not limit.other)
    return [limit.threshold for limit in limits if (limit.signal, limit.above) == (signal, above)]


def wind_limit(requirements: Sequence[Requirement]) -> float:
    """The least wind that exceeds a limit on the wind, or raises waves that do."""
    limits = [limit for one in requirements for group in one.condition for limit in group if not limit.above]
    winds = [limit.threshold for limit in limits if limit.signal == "wind"]
    waves = [max(limit.threshold, 0) for limit in limits if limit.signal == "wave_height"]
    return min([math.inf, *winds, *(math.sqrt(height / DEVELOPED_SEA) for height in waves)])


def _tolerance(limit: Limit) -> float:
    share, least = _TOLERANCES.get(limit.signal, _TOLERANCE_OF_ZONE)
    return share * abs(limit.threshold) + least + 1e-12
