"""The page's tables of scores, events and drawn parameters, as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ..scenarios.compiler.draws import TIMES
from ..sim.variables import VARIABLES
from .logbook import is_derived
from .units import ABSENT, CELSIUS, DEGREES, SCALES, Scale, clock, duration, quantity
from .verdicts import MISHAPS

if TYPE_CHECKING:
    from ..scenarios import RunResult

_MOST_EVENTS, _MOST_SCORES, _MOST_PARAMETERS, _MOST_COPIES = 100, 120, 300, 12
_VARIABLE_OF = {variable.column: name for name, variable in VARIABLES.items()}
_SORTIE = ("drone_launched", "drone_on_station", "drone_low_on_battery", "drone_recalled", "drone_landed")
# A log that is too long loses these first, from the highest number down.
_DISPENSABLE = {
    "violation_began": 1,
    "violation_ended": 1,
    "note": 2,
    "port_closed": 1,
    "port_opened": 1,
    "closest_approach": 2,
    "waypoint_passed": 3,
}
_ALARMING = ("violation_began", "drone_lost", "cancelled", *MISHAPS)

# The unit of a drawn parameter, by the end of its key.
_PARAMETER_UNITS: dict[str, str | Scale] = {
    r"from|toward|bearings\.\d+": DEGREES,
    "radius|visibility|under|over|offset|distance|length|beam": "m",
    "speed|wind|speed_limit": "m/s",
    "rain": SCALES["rain"],
    "pilotage|stay": "s",
    "onset|lifetime|duration|wait|grace|within|interval|latency|endurance|recharge|time|every|at|for": "s",
    "temperature|dew_point": CELSIUS,
    "pressure": SCALES["pressure"],
    "displacement": "kg",
    "power": Scale("kW", 1000),
}


class Rows(NamedTuple):
    rows: list[Any]
    left_out: int


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def score_tables(result: RunResult) -> dict[str, Rows]:
    """By variable, with a row for each vessel, forecaster and lead."""
    derived = {(v.name, c.label) for v in result.setup.vessels for c in v.forecasters if is_derived(c)}
    tables: dict[str, list[dict[str, Any]]] = {}
    for score in result.summary["scores"]:
        tables.setdefault(_VARIABLE_OF[score["variable"]], []).append(score)
    return {
        words(variable): Rows(
            [
                _score_row(variable, s, (s["vessel"], s["forecaster"]) in derived)
                for s in scores[:_MOST_SCORES]
            ],
            max(len(scores) - _MOST_SCORES, 0),
        )
        for variable, scores in tables.items()
        # Every forecast of a current that does not exist is perfect.
        if not variable.startswith("current") or any(score["rmse"] for score in scores)
    }


def _score_row(variable: str, score: dict[str, Any], derived: bool) -> dict[str, Any]:
    unit, size, _ = SCALES[variable]
    errors = {name: score[name] for name in ("bias", "mae", "rmse")}
    return score | {
        "derived": derived,
        "lead": duration(score["lead_s"]),
        "unit": unit,
        **{name: ABSENT if error is None else f"{error / size:z,.2f}" for name, error in errors.items()},
        "skill": ABSENT if score["skill"] is None else f"{score['skill']:z,.2f}",
    }


def event_logs(result: RunResult) -> dict[str, Any]:
    """The events that matter, and apart from them the drones' routine."""
    events = result.events
    routine, counts = events["event"].isin(_SORTIE), events["event"].value_counts()
    return {
        "main": _event_table(result, events[~routine]),
        "sorties": _event_table(result, events[routine]),
        "launched": counts.get("drone_launched", 0),
        "recalled": counts.get("drone_recalled", 0),
    }


def _event_table(result: RunResult, events: Any) -> Rows:
    columns = (events[name].tolist() for name in ("elapsed_s", "vessel", "event", "subject"))
    entries = sorted(zip(*columns, strict=True), key=lambda entry: _DISPENSABLE.get(entry[2], 0))
    kept = sorted(entries[:_MOST_EVENTS], key=lambda entry: entry[0])
    return Rows([_event_row(result, *entry) for entry in kept], len(entries) - len(kept))


def _event_row(result: RunResult, time: float, vessel: str, event: str, subject: str) -> dict[str, Any]:
    return {
        "elapsed": duration(time),
        "clock": clock(result.start.timestamp() + time),
        "vessel": vessel,
        "event": words(event),
        "subject": subject,
        "alarming": event in _ALARMING,
    }


def parameter_table(result: RunResult) -> Rows:
    """Each drawn key, with a value for each copy of a storm or a fog bank."""
    drawn = list(result.summary["parameters"].items())
    rows = [(key, list(_parameter_texts(key, value))) for key, value in drawn[:_MOST_PARAMETERS]]
    return Rows(rows, len(drawn) - len(rows))


def parameter_unit(key: str) -> str | Scale:
    """Of a drawn parameter, or of one copy's."""
    found = (
        unit for ending, unit in _PARAMETER_UNITS.items() if re.search(rf"(^|[._])({ending})(\[\d+\])?$", key)
    )
    return next(found, "")


def parameter_text(key: str, value: float) -> str:
    if key in TIMES:
        return f"{clock(value)} UTC"
    return (
        f"{value:.4f}°" if re.search(r"\.(lat|lon)(\[\d+\])?$", key) else quantity(value, parameter_unit(key))
    )


def _parameter_texts(key: str, drawn: float | list[float]) -> Iterator[str]:
    values = drawn if isinstance(drawn, list) else [drawn]
    yield from (parameter_text(key, value) for value in values[:_MOST_COPIES])
    if len(values) > _MOST_COPIES:
        yield f"and {len(values) - _MOST_COPIES:,} more"
