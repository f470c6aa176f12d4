"""Requirements and departure conditions as tables of comparisons."""

from typing import Any, NamedTuple

import numpy as np

from ...sim.records import fill
from ...sim.requirements.tables import CHECK, COMPARISON
from ...sim.signals import FIRST_ZONE, SIGNALS
from ...sim.vessels.tables import ZONE
from ...sim.world import RequirementSetup
from ..conditions import Comparison, Condition
from ..distributions import Number
from ..schema import Scenario
from ..source import Key
from .draws import Draws

Span = tuple[int, int]


class _Check(NamedTuple):
    setup: RequirementSetup
    key: Key
    fields: dict[str, Any]
    grace: Number = 0.0
    within: Number | None = None


class RequirementPlan:
    """Each vessel's checks are together: its own, then one for each zone."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._comparisons: list[tuple[Any, ...]] = []
        self._limit_rows: list[tuple[int, int]] = []  # a comparison, and the zone whose speed limit it takes
        self._signals = [*SIGNALS, *(f"zone:{zone.name}" for zone in scenario.zones)]
        self._checks: list[_Check] = []
        self._ships = [self._plan_vessel(index) for index in range(len(scenario.vessels))]
        self.setups = tuple(check.setup for check in self._checks)

    def draw(
        self, ships: np.ndarray, duration: Any, draw: Draws
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """CHECK, COMPARISON and ZONE rows; and in `ships`, which are whose."""
        for index, fields in enumerate(self._ships):
            fill(ships[:, index], **fields)
        limits = np.zeros((draw.size, len(self._scenario.zones)), ZONE)
        for index, zone in enumerate(self._scenario.zones):
            limit = (
                np.nan
                if zone.speed_limit is None
                else draw(zone.speed_limit, ("zones", index, "speed_limit"))
            )
            limits["speed_limit"][:, index] = limit
        comparisons = np.zeros((draw.size, len(self._comparisons)), COMPARISON)
        comparisons[:] = np.array(self._comparisons, COMPARISON)
        for row, zone in self._limit_rows:
            comparisons["threshold"][:, row] = limits["speed_limit"][:, zone]
        checks = np.zeros((draw.size, len(self._checks)), CHECK)
        for index, check in enumerate(self._checks):
            fill(
                checks[:, index],
                grace=draw(check.grace, (*check.key, "grace")),
                within=duration if check.within is None else draw(check.within, (*check.key, "within")),
                margin=np.inf if check.fields["always"] else -np.inf,
                when_since=0.0,
                met_at=np.inf,
                **check.fields,
            )
        return checks, comparisons, limits

    def _plan_vessel(self, index: int) -> dict[str, Any]:
        scenario, first, read = self._scenario, len(self._checks), set()
        vessel = scenario.vessels[index]
        for name, requirement in scenario.requirements.items():
            condition = requirement.always or requirement.eventually
            if condition is None or (requirement.vessel or scenario.vessels[0].name) != vessel.name:
                continue
            read |= condition.signals | (requirement.when.signals if requirement.when else set())
            units = {SIGNALS[signal] for signal in condition.signals} - {""}
            fields = {
                "always": requirement.always is not None,
                "has_parts": bool(
                    requirement.always and condition.any_of[0][1:] and not condition.any_of[1:]
                ),
                "on_flags": not units,
                "awaits_arrival": "arrived" in condition.signals,
                "condition": self._add(condition),
                "when": self._add(requirement.when),
            }
            text = f"{'always' if requirement.always else 'eventually'} {condition.text}"
            text += f" when {requirement.when.text}" if requirement.when else ""
            unit = units.pop() if len(units) == 1 else "s" if not units and requirement.eventually else ""
            setup = RequirementSetup(name, vessel.name, text, unit)
            self._checks.append(
                _Check(setup, ("requirements", name), fields, requirement.grace, requirement.within)
            )
        for number in range(len(scenario.zones)):
            self._plan_zone(number, index)
        return {
            "checks": (first, len(self._checks)),
            "departure": self._add(vessel.depart and vessel.depart.when),
            "watches_land": "land_distance" in read,
            "watches_traffic": "traffic_distance" in read,
        }

    def _plan_zone(self, number: int, index: int) -> None:
        zone = self._scenario.zones[number]
        vessel = self._scenario.vessels[index]
        signal = self._signals[FIRST_ZONE + number]
        name = f"{signal}:{vessel.name}" if index else signal
        if zone.speed_limit is None:
            setup = RequirementSetup(name, vessel.name, f"always outside {zone.name}", "m")
            fields = {"condition": self._add(_single(signal, above=True))}
        else:
            setup = RequirementSetup(
                name, vessel.name, f"always within the speed limit of {zone.name}", "m/s"
            )
            self._limit_rows.append((len(self._comparisons), number))
            fields = {
                "condition": self._add(_single("speed", above=False)),
                "when": self._add(_single(signal, above=False)),
            }
        self._checks.append(_Check(setup, ("zones", number), {"always": True, **fields}))

    def _add(self, condition: Condition | None) -> Span:
        first = len(self._comparisons)
        for alternative in condition.any_of if condition else ():
            for number, c in enumerate(alternative, start=1):
                signals = self._signals.index(c.signal), self._signals.index(c.other or c.signal)
                self._comparisons.append(
                    (
                        *signals,
                        c.factor,
                        c.threshold,
                        1 if c.above else -1,
                        c.strict,
                        number == len(alternative),
                        np.inf,
                    )
                )
        return first, len(self._comparisons)


def _single(signal: str, *, above: bool) -> Condition:
    return Condition("", ((Comparison(signal, above, False, 0.0, None, 0.0),),))
