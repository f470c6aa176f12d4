"""Plots of a sweep, and of a go/no-go study: what each departure rule costs against what it buys."""

import calendar
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from ...scenarios.campaigns.comparisons import alike_but
from ..palette import SERIES
from ..plot import Axis, plot
from ..sheet import PLATE, Key, Picture, Sheet, dots, joined, short
from ..units import number
from .words import Json, case_labels, percent

_MOST_REQUIREMENTS, _MOST_LABELS = 4, 12
_PERIODS: dict[str, Callable[[int], str]] = {"month": calendar.month_abbr.__getitem__, "hour": "{:02}".format}


def at_risk(cases: Sequence[Json]) -> list[str]:
    """The first few requirements that every case has, and that any run broke."""
    shared = [
        name for name in cases[0]["requirements"] if all(name in case["requirements"] for case in cases)
    ]
    broken = [name for name in shared if any(case["requirements"][name]["violations"] for case in cases)]
    return broken[:_MOST_REQUIREMENTS]


def _ends(estimates: Sequence[Json], size: float = 1.0) -> np.ndarray:
    """Rows of the values, the lows and the highs."""
    found = [[one.get("probability", one.get("mean")), one["low"], one["high"]] for one in estimates]
    return np.maximum(np.array(found, float).T / size, 0)


def _key(labels: Sequence[str]) -> Key:
    """A single line needs no name. Numbers keep apart the names that are cut to the same."""
    names = [short(label, 40) for label in labels]
    names = (
        names if len(set(names)) == len(names) else [f"{n}: {name}" for n, name in enumerate(names, start=1)]
    )
    return {
        name: {"color": colour, "lw": 1.3} for name, colour in zip(names, SERIES, strict=False) if labels[1:]
    }


def _draw(sheet: Sheet, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    """Points in a line, with their intervals: up, and across if `x` has any."""
    bars = [*(x[0] + 1j * y[1:]).T, *(x[1:] + 1j * y[0]).T]
    sheet.line(joined(bars), {"color": colour, "lw": 0.8, "alpha": 0.45})
    sheet.line(x[0] + 1j * y[0], {"color": colour, "lw": 1.3})
    sheet.line(x[0] + 1j * y[0], dots(colour, 4))


def _lines(
    name: str,
    title: str,
    x: Axis,
    up: Callable[..., Axis],
    lines: list[tuple[np.ndarray, np.ndarray]],
    key: Key,
) -> Picture:
    """Each line is its places across, and the `_ends` there."""
    sheet = plot(short(title, 58), x, up(np.concatenate([[0], *(y.ravel() for _, y in lines)])), key)
    for place, ((across, y), colour) in enumerate(zip(lines, SERIES, strict=False)):
        _draw(sheet, np.array([across + 0.05 * (place - (len(lines) - 1) / 2)]), y, colour)
    return sheet.picture(name)


_PROBABILITY = partial(Axis.over, form=percent)
_MINUTES = partial(Axis.over, form=lambda value: f"{number(value)} min")
_COSTS = (
    ("cancelled", "Voyages cancelled", 1, _PROBABILITY),
    ("delay_s", "Mean delay of those that sail", 60, _MINUTES),
)


def sweep_plots(cases: Sequence[Json], key: str, stem: str) -> Iterator[Picture]:
    distinct: dict[str, list[Json]] = {}
    for group in alike_but(cases, key):  # lines that would lie on each other are drawn once
        distinct.setdefault(repr([(case["requirements"], case["departure"]) for case in group]), group)
    if not (groups := list(distinct.values())[: len(SERIES)]):
        return
    labels, values = case_labels(cases, without=key), [case["sweep"][key] for case in groups[0]]
    legend = _key([labels[group[0]["case"]] for group in groups])
    for count, name in enumerate(at_risk(cases), start=1):
        risks = [_ends([case["requirements"][name] for case in group]) for group in groups]
        if any(case["departure"]["when"] for case in cases) and ".depart" in key:
            yield from _trade_offs(f"{stem}-{count}", name, groups, risks, _gists(values), legend)
        else:
            across = Axis.of([short(value, 16) for value in _gists(values)], short(key, 60))
            lines = [(np.arange(len(values)), own) for own in risks]
            yield _lines(f"{stem}-{count}", f"Violation of {name}", across, _PROBABILITY, lines, legend)


def _gists(values: list[str]) -> list[str]:
    """Less the words that they all begin with."""
    words = [value.split() for value in values]
    while all(len(own) > 2 and own[0] == words[0][0] for own in words):
        words = [own[1:] for own in words]
    return [" ".join(own) for own in words]


def _trade_offs(
    stem: str, name: str, groups: list[list[Json]], risks: list[np.ndarray], values: list[str], legend: Key
) -> Iterator[Picture]:
    for cost, title, size, axis in _COSTS:
        paid = [_ends([case["departure"][cost] for case in group], size) for group in groups]
        x, y = (
            axis(np.append(0, paid), title=title),
            _PROBABILITY(np.append(0, risks), title="Probability of violation"),
        )
        sheet = plot(f"{short(name, 30)} against {'delay' if size > 1 else 'cancellations'}", x, y, legend)
        for across, up, colour in zip(paid, risks, SERIES, strict=False):
            _draw(sheet, across, up, colour)
        taken: list[complex] = []
        for value, point in list(zip(values, paid[0][0] + 1j * risks[0][0], strict=True))[:_MOST_LABELS]:
            on_sheet = complex(
                (point.real - x.low) / (x.high - x.low), (point.imag - y.low) / (y.high - y.low)
            )
            if np.isfinite(point) and all(
                abs((on_sheet - old).real) > 0.13 or abs((on_sheet - old).imag) > 0.07 for old in taken
            ):
                side = ("right", -4) if on_sheet.real > 0.85 else ("left", 4)
                sheet.label(point, short(value, 18), side[1] + 7j, ha=side[0], bbox=PLATE)
                taken.append(on_sheet)
        yield sheet.picture(f"{stem}-{cost.partition('_')[0]}")


def calendar_plots(cases: Sequence[Json], labels: Sequence[str]) -> Iterator[Picture]:
    """By the month and the hour of the start, where that is drawn."""
    drawn = [(case, label) for case, label in zip(cases, labels, strict=True) if "zone" in case][
        : len(SERIES)
    ]
    if not drawn:
        return
    cases, legend = [case for case, _ in drawn], _key([label for _, label in drawn])
    figures = [
        (f"Violation of {name}", lambda part, name=name: part["requirements"][name], 1, _PROBABILITY)
        for name in at_risk(cases)
    ]
    if any(case["departure"]["when"] for case in cases):
        figures += [(title, itemgetter(cost), size, axis) for cost, title, size, axis in _COSTS]
    places = {period: _in_order(cases, period) for period in _PERIODS}
    for count, (title, pick, size, axis) in enumerate(figures, start=1):
        for period, values in places.items():
            if values[1:]:
                lines = []
                for case in cases:
                    parts = sorted(case[f"by_{period}"], key=lambda part: values.index(part[period]))
                    lines.append(
                        (
                            np.array([values.index(p[period]) for p in parts]),
                            _ends(list(map(pick, parts)), size),
                        )
                    )
                across = Axis.of(
                    list(map(_PERIODS[period], values)), f"{period.title()} of the start, {cases[0]['zone']}"
                )
                yield _lines(f"by-{period}-{count}", f"{title}, by {period}", across, axis, lines, legend)


def _in_order(cases: Sequence[Json], period: str) -> list[int]:
    """A season that runs over the new year, or a night, stays in one piece."""
    values = sorted({part[period] for case in cases for part in case[f"by_{period}"]})
    gaps = np.diff(values, prepend=values[-1] - (12 if period == "month" else 24))
    return np.roll(values, -gaps.argmax()).tolist()
