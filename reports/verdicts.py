"""A run's verdicts in words, for the terminal and the page alike."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from .figures import FIGURES, Figure
from .units import SCALES, Scale, duration, quantity

if TYPE_CHECKING:
    from ..scenarios import RunResult

MISHAPS = ("grounded", "collided", "left_data")
_MOST_NAMED = 5
_OUTCOMES = {None: "unfinished", "timeout": "timed out", "left_data": "left the data"}


class Verdict(NamedTuple):
    name: str
    vessel: str
    status: str  # passed, failed, not exercised or undecided
    text: str
    margin: str  # this and the rest are empty where they do not apply
    at: str
    violated_for: str


class Voyage(NamedTuple):
    name: str
    outcome: str
    mishap: bool
    figures: dict[Figure, str]  # those that apply
    notes: list[str]  # what its agent said, and when


def verdicts(result: RunResult) -> list[Verdict]:
    return [_verdict(name, found) for name, found in result.requirements.items()]


def voyages(result: RunResult) -> list[Voyage]:
    return [
        Voyage(
            name,
            _OUTCOMES.get(found["outcome"]) or found["outcome"].replace("_", " "),
            found["outcome"] in MISHAPS,
            {
                figure: quantity(found[figure.key], figure.unit)
                for figure in FIGURES
                if found[figure.key] is not None and (found[figure.key] or figure.shows_zero)
            },
            _notes(found["notes"]),
        )
        for name, found in result.vessels.items()
    ]


def _notes(said: list[dict[str, Any]]) -> list[str]:
    lines = [f"at {duration(note['elapsed_s'])}: {note['text']}" for note in said[:_MOST_NAMED]]
    more = len(said) - len(lines)
    return lines + [f"{more:,} more in the events table"] * (more > 0)


def headline(result: RunResult) -> str:
    """Why a run failed, in a line."""
    broken = [name for name, found in result.requirements.items() if found["passed"] is False]
    reasons = result.failures[: len(result.failures) - len(broken)]
    if broken:
        names = ", ".join(broken[:_MOST_NAMED]) + ", …" * (len(broken) > _MOST_NAMED)
        reasons.append(f"{names} {'were' if broken[1:] else 'was'} violated")
    return "; ".join(reasons)


def _verdict(name: str, found: dict[str, Any]) -> Verdict:
    if found["passed"] is None:
        status = "undecided"
    else:
        status = "failed" if not found["passed"] else "passed" if found["exercised"] else "not exercised"
    text = found["text"]
    text += f", after a grace of {duration(found['grace_s'])}" if found["grace_s"] else ""
    text += "" if found["within_s"] is None else f" within {duration(found['within_s'])}"
    margin, at, violated_for = found["margin"], found["margin_at_s"], found["violated_for_s"]
    return Verdict(
        name,
        found["vessel"],
        status,
        text,
        "" if margin is None else quantity(margin, margin_unit(found["text"], found["unit"]), signed=True),
        "" if at is None else duration(at),
        duration(violated_for) if violated_for else "",
    )


def margin_unit(requirement: str, unit: str | None) -> str | Scale:
    """From its text. Rain is a speed in SI, but nobody reads it in knots."""
    return SCALES["rain"] if unit and re.match(r"\w+ (not )?rain\b", requirement) else unit or ""
