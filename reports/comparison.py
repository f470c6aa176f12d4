"""A comparison of agents as text, which is also a Markdown table."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_NAMES = ("scenario", "agent", "forecaster")
_FIGURES = {
    "Arrive": ("arrived", 1, "{:.1%}"),
    "Pass": ("passed", 1, "{:.1%}"),
    "Hours": ("elapsed_s", 3600, "{:.2f}"),
    "Fuel, t": ("fuel_kg", 1000, "{:.3f}"),
    "Return": ("return", 1, "{:.2f}"),
}


def comparison_lines(table: pd.DataFrame) -> list[str]:
    names = [[name.capitalize(), *table[name]] for name in _NAMES]
    figures = [
        [title, *("" if math.isnan(value) else form.format(value / unit) for value in table[column])]
        for title, (column, unit, form) in _FIGURES.items()
    ]
    columns = []
    for cells in (*names, *figures):
        width, is_figure = max(map(len, cells)), cells[0] in _FIGURES
        padded = [cell.rjust(width) if is_figure else cell.ljust(width) for cell in cells]
        columns.append([padded[0], "-" * (width - 1) + (":" if is_figure else "-"), *padded[1:]])
    return [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]
