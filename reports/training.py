"""The report of a training run."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from .page import publish_page
from .palette import FORECASTERS, READINGS, RULE
from .sheet import WIDTH, Picture, Sheet, house_style
from .units import duration

if TYPE_CHECKING:
    from ..scenarios import Training

_MOST_POINTS = 150
_LEFT, _HEIGHT = 36, 170
_TICKS = MaxNLocator(6, steps=[1, 2, 5, 10])


def write_training_page(training: Training) -> Path:
    curve = _smoothed(training.curve)
    with house_style():
        pictures = (
            [
                _chart("return", "Mean return of a voyage", curve, {"return": ("Return", READINGS)}, "{:g}"),
                _chart(
                    "outcomes",
                    "Share of voyages",
                    curve,
                    {"arrived": ("Arrived", READINGS), "passed": ("Met every requirement", FORECASTERS[1])},
                    "{:.0%}",
                ),
            ]
            if len(curve) > 1
            else []
        )
    summary = training.summary
    return publish_page(
        "training.html",
        training.folder,
        pictures,
        summary=summary,
        curves=pictures,
        took=duration(summary["elapsed_s"]),
    )


def _smoothed(curve: Any) -> Any:
    """Means over groups of updates, weighted by their voyages."""
    figures = curve[["steps", "return", "arrived", "passed"]].mul(curve["voyages"], axis=0)
    groups = np.arange(len(curve)) // max(math.ceil(len(curve) / _MOST_POINTS), min(4, len(curve) // 8), 1)
    return figures.groupby(groups).sum().div(curve["voyages"].groupby(groups).sum(), axis=0).dropna()


def _chart(name: str, title: str, curve: Any, lines: dict[str, tuple[str, str]], form: str) -> Picture:
    key = {label: {"color": colour, "lw": 1.5} for label, colour in lines.values()}
    sheet, values = Sheet(title, (_LEFT, WIDTH - _LEFT - 12, _HEIGHT), key), curve[list(lines)].to_numpy()
    levels = _TICKS.tick_values(values.min(), max(values.max(), values.min() + 0.01))
    steps = curve["steps"].to_numpy()
    sheet.limit(complex(0, levels[0]), complex(steps[-1], levels[-1] + 0.01 * np.ptp(levels)))
    for level in levels:
        sheet.line([1j * level, steps[-1] + 1j * level], {"color": RULE, "lw": 0.7})
        sheet.label(1j * level, form.format(round(level, 9)), -4, ha="right")
    for count in _TICKS.tick_values(0, steps[-1]):
        if 0 <= count <= steps[-1]:
            sheet.label(
                count + 1j * levels[0], EngFormatter(sep="")(count) if count else "0 steps", -9j, ha="center"
            )
    for column, style in zip(values.T, key.values(), strict=True):
        sheet.line(steps + 1j * column, style)
    return sheet.picture(name)
