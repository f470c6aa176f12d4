"""Plots with a row for each case: its risks, and the spread of its time and fuel."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...scenarios.campaigns.risks import COMPLETED
from ..figures import COSTS
from ..palette import ALARM, INK, READINGS, REMOTE_READINGS
from ..plot import Axis, plot
from ..sheet import Key, Picture, Sheet, dots, joined, short
from ..units import number, scale_for
from .words import Json, percent

MOST_ROWS, _ROW, _LONGEST_LABEL = 64, 12, 40

_SPREAD: Key = {
    "least to most": {"color": REMOTE_READINGS, "lw": 0.9},
    "90% of voyages": {"color": REMOTE_READINGS, "lw": 3.5, "solid_capstyle": "butt"},
    "half": {"color": READINGS, "lw": 6, "solid_capstyle": "butt"},
    "median": dots("white", 4, edge=INK),
}


def _rows(title: str, across: Axis, labels: Sequence[str], key: Key) -> tuple[Sheet, np.ndarray]:
    """The first case is at the top."""
    rows = Axis.of([short(label, _LONGEST_LABEL) for label in reversed(labels)])
    return plot(title, across, rows, key, _ROW * len(labels) + 6), 1j * np.arange(len(labels))[::-1]


def risk_plot(name: str, title: str, risks: Sequence[Json], labels: Sequence[str]) -> Picture:
    value, low, high, allowed = np.array(
        [[r[k] for k in ("probability", "low", "high", "allowed")] for r in risks]
    ).T
    key: Key = {"estimate": dots(READINGS, 5), "95% interval": {"color": READINGS, "lw": 1.3}}
    key |= {"allowed": dots("none", 9, "|", edge=ALARM)} if allowed.any() else {}
    across = Axis.over([0, *high, *allowed], percent, "Probability", most=4)
    sheet, rows = _rows(short(title, 55), across, labels, key)
    marks = value + rows, joined(np.stack([low + rows, high + rows], axis=1)), (allowed + rows)[allowed > 0]
    for points, style in zip(marks, key.values(), strict=False):
        sheet.line(points, style)
    return sheet.picture(name)


def spread_plots(cases: Sequence[Json], labels: Sequence[str]) -> Iterator[Picture]:
    for figure, title, unit, *_ in COSTS:
        found = [case["figures"][figure]["percentiles"] for case in cases]
        levels = np.array([list(own.values()) if own else [math.nan] * 7 for own in found], float)
        if np.isnan(levels).all() or np.nanmin(levels) == np.nanmax(levels):
            continue
        scale = scale_for(unit, np.nanmax(levels))
        levels = scale(levels)
        across = Axis.over(levels, lambda value: number(value, 5), f"{title}, {scale.unit}", most=4)
        sheet, rows = _rows(f"{title} of the completed voyages", across, labels, _SPREAD)
        for inward, style in enumerate(_SPREAD.values()):
            sheet.line(joined(levels[:, [inward, -1 - inward]] + rows[:, None]), style)
        yield sheet.picture(f"spread-{figure.partition('_')[0]}")


def histograms(runs: Any) -> Iterator[Picture]:
    """For a single case, of the voyages that were completed."""
    completed = runs[runs["outcome"].isin(COMPLETED)]
    for figure, title, unit, *_ in COSTS:
        if len(values := completed[figure].to_numpy()) and np.ptp(values) > 1e-6 * values.max():
            scale = scale_for(unit, values.max())
            counts, edges = np.histogram(scale(values), int(np.clip(math.sqrt(len(values)), 5, 50)))
            across = Axis.over(edges, lambda value: number(value, 6), f"{title}, {scale.unit}")
            up = Axis.over([0, *counts / len(values)], percent, most=3)
            sheet = plot(f"{title} of the completed voyages", across, up, height=90)
            sheet.axes.stairs(counts / len(values), edges, fill=True, color=READINGS, zorder=3)
            yield sheet.picture(f"spread-{figure.partition('_')[0]}")
