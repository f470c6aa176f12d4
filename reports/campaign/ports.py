"""A campaign's waiting, delay and fuel at ports."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..figures import COSTS, Figure, port_costs
from ..palette import SERIES
from ..plot import Axis, plot
from ..sheet import Picture, dots, short
from ..units import number, scale_for
from .tables import Cell, Table, change_cell, in_parts, unpaired_text
from .words import Json, amount, case_labels


def _figures(cases: Sequence[Json]) -> list[Figure]:
    own = port_costs(cases)
    return own and [*own, *(figure for figure in COSTS if figure.key == "fuel_kg")]


def port_tables(cases: Sequence[Json]) -> Iterator[Table]:
    if figures := _figures(cases):
        rows = [
            [Cell(label), *(Cell(*amount(case["figures"][one.key], "mean", one.unit)) for one in figures)]
            for case, label in zip(cases, case_labels(cases), strict=True)
        ]
        yield from in_parts(["Case", *(f"{one.title}, mean" for one in figures)], rows)


def port_changes(summary: Json) -> Iterator[Table]:
    """Each case against the first. Fuel is also given as a share of the first's."""

    def cell(figure: Figure, change: Json) -> Cell:
        text, span = amount(change, "difference", figure.unit)
        if figure.unit == "kg" and change["baseline"]:
            text += f" ({change['difference'] / change['baseline']:+z.1%})"
        return change_cell(change, (text, span))

    figures, labels = _figures(summary["cases"]), case_labels(summary["cases"])
    pairs = sorted(
        (pair for pair in summary["comparisons"] if not pair["baseline"]), key=lambda pair: pair["case"]
    )
    if figures and pairs:
        rows = [
            [Cell(labels[pair["case"]], unpaired_text(pair))]
            + [cell(one, pair["figures"][one.key]) for one in figures]
            for pair in pairs
        ]
        yield from in_parts(["Case", *(one.title for one in figures)], rows)


def trade_plot(cases: Sequence[Json], labels: Sequence[str]) -> Iterator[Picture]:
    """Fuel against delay, for as many cases as there are colours."""
    shown = [
        (label, case["figures"]) for case, label in zip(cases, labels, strict=True) if port_costs([case])
    ]
    if len(shown := shown[: len(SERIES)]) < 2:
        return
    axes, means = [], []
    for key, title, unit in (("late_s", "Late at the berth", "s"), ("sailing_fuel_kg", "Sailing fuel", "kg")):
        values = np.array([own[key]["mean"] for _, own in shown])
        scale = scale_for(unit, values.max())
        means.append(scale(values))
        axes.append(Axis.over(means[-1], lambda value: number(value, 5), f"{title}, {scale.unit}"))
    styles = [dots(colour, 6) for colour in SERIES]
    key = {short(label, 50): style for (label, _), style in zip(shown, styles, strict=False)}
    sheet = plot("Mean fuel against mean delay", axes[0], axes[1], key)
    for point, style in zip(means[0] + 1j * means[1], styles, strict=False):
        sheet.line([point], style)
    yield sheet.picture("ports-trade")
