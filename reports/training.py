"""The report of a training run."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import EngFormatter

from .page import publish_page
from .palette import FORECASTERS, READINGS
from .plot import Axis, plot
from .sheet import Picture, house_style
from .units import duration

if TYPE_CHECKING:
    from ..scenarios import Training

_MOST_POINTS = 150
_HEIGHT = 170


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
    steps, values = curve["steps"].to_numpy(), curve[list(lines)].to_numpy()
    across = Axis.over([0, steps[-1]], lambda count: EngFormatter(sep="")(count) if count else "0 steps")
    sheet = plot(title, across, Axis.over(values, form.format), key, _HEIGHT)
    for column, style in zip(values.T, key.values(), strict=True):
        sheet.line(steps + 1j * column, style)
    return sheet.picture(name)
