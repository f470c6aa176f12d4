"""A run's verdicts as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .verdicts import Verdict, Voyage, verdicts, voyages

if TYPE_CHECKING:
    from ..scenarios import RunResult


def verdict_lines(result: RunResult) -> list[str]:
    """A line for each vessel, note and requirement, then PASSED, or FAILED with the reasons."""
    return [
        *(line for voyage in voyages(result) for line in _voyage_lines(voyage)),
        *map(_verdict_line, verdicts(result)),
        "PASSED" if result.passed else f"FAILED: {', '.join(result.failures)}",
    ]


def _voyage_lines(voyage: Voyage) -> list[str]:
    figures = [f"{figure.word} {text}" for figure, text in voyage.figures.items()]
    return [
        ", ".join([f"{voyage.name}: {voyage.outcome}", *figures]),
        *(f"  note    {note}" for note in voyage.notes),
    ]


def _verdict_line(verdict: Verdict) -> str:
    line = f"  {verdict.status:6}  {verdict.name} ({verdict.text})"
    line += f": margin {verdict.margin}" if verdict.margin else ""
    line += f" at {verdict.at}" if verdict.at else ""
    return line + (f", violated for {verdict.violated_for}" if verdict.violated_for else "")
