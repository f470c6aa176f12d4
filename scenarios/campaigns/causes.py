"""Which drawn parameters drive a margin: first-order Sobol indices, from the runs that there are.

A parameter's index is the share of the variance that knowing it would remove. It is estimated by sorting the
runs into bins of equal size (Plischke 2010), less what so many bins would explain by chance.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

_LEAST_RUNS, _MOST_LISTED = 30, 12

# An index is listed if chance would give it about once in a thousand tries.
_SIGNIFICANT = 3.1


class Factor(NamedTuple):
    name: str  # a key of the scenario
    columns: list[list[str]]  # for each copy of a system: one column, or a position's lat and lon


def factors_of(columns: list[str]) -> list[Factor]:
    copies: dict[str, dict[str, list[str]]] = {}
    for column in columns:
        name, copy = re.fullmatch(r"(.*?)(\[\d+\])?", column).groups("")  # pyright: ignore[reportOptionalMemberAccess]
        place = name.removesuffix(".lat").removesuffix(".lon")
        both = f"{place}.lat{copy}" in columns and f"{place}.lon{copy}" in columns
        copies.setdefault(place if both else name, {}).setdefault(copy, []).append(column)
    return [Factor(name, list(own.values())) for name, own in copies.items()]


def numbers_of(column: Any) -> np.ndarray:
    """A time is Unix seconds."""
    if column.dtype.kind == "M":
        return column.to_numpy("datetime64[us]").astype(np.int64) / 1e6
    return column.to_numpy(float)


def bin_edges(values: np.ndarray, count: int) -> np.ndarray:
    """The inner edges of bins of about equal size. Values that repeat get a bin each, as far as they can."""
    known = np.sort(values[~np.isnan(values)][:20_000])
    if len(distinct := np.unique(known)) <= count:
        return distinct[1:]
    return np.unique(known[np.arange(1, count) * len(known) // count])


class Causes:
    def __init__(self, parameters: pd.DataFrame) -> None:
        self._size = len(parameters)
        count = int(np.clip(1.5 * self._size ** (1 / 3), 2, 50))
        self._bins = {
            factor.name: [self._binned(parameters, columns, count) for columns in factor.columns]
            for factor in (factors_of(list(parameters.columns)) if self._size >= _LEAST_RUNS else [])
        }

    @staticmethod
    def _binned(parameters: pd.DataFrame, columns: list[str], count: int) -> np.ndarray:
        """Bin 0 holds the runs that lack this copy."""
        count = count if len(columns) == 1 else max(round(1.5 * math.sqrt(count)), 2)
        bins = np.zeros(len(parameters), np.int16)
        for column in columns:
            values = numbers_of(parameters[column])
            bins = bins * count + np.searchsorted(bin_edges(values, count), values, side="right").astype(
                np.int16
            )
        return np.where(parameters[columns[0]].isna(), 0, bins + 1)

    def of(self, margins: np.ndarray) -> list[dict[str, Any]]:
        """The parameters that matter, the most first. The copies of a system are summed."""
        known = np.isfinite(margins := margins[: self._size])
        if known.sum() < _LEAST_RUNS:
            return []
        found = []
        for name, copies in self._bins.items():
            bins = [own[known] for own in copies]
            margin, violation = (
                _index(bins, values) for values in (margins[known], 1.0 * (margins[known] < 0))
            )
            if margin.significant:
                reach = 1.96 * margin.error
                limits = {"low": max(margin.value - reach, 0), "high": min(margin.value + reach, 1)}
                found.append(
                    {"parameter": name, "index": margin.value, **limits, "violation_index": violation.value}
                )
        return sorted(found, key=lambda cause: -cause["index"])[:_MOST_LISTED]


class _Index(NamedTuple):
    value: float
    error: float  # its standard error, roughly
    significant: bool


def _index(copies: list[np.ndarray], values: np.ndarray) -> _Index:
    size, centred = len(values), values - values.mean()
    if not (total := float(centred @ centred)) > 0:
        return _Index(0.0, 0.0, False)
    between, freedom = map(sum, zip(*_between_bins(copies, centred), strict=True))
    if not 0 < freedom < size - 2:
        return _Index(0.0, 0.0, False)
    within = max(total - between, 1e-12 * total) / (size - 1 - freedom)
    value = float(np.clip((between - freedom * within) / total, 0, 1))
    # Wilson and Hilferty's cube root makes a chi-square nearly normal.
    score = ((between / freedom / within) ** (1 / 3) - 1 + 2 / (9 * freedom)) * math.sqrt(4.5 * freedom)
    error = (1 - value) * math.sqrt(4 * value / size + 2 * freedom / size**2)
    return _Index(value, error, score > _SIGNIFICANT)


def _between_bins(copies: list[np.ndarray], centred: np.ndarray) -> Iterator[tuple[float, int]]:
    """Each copy's sum of squares between its bins, and its degrees of freedom."""
    for bins in copies:
        sums, counts = np.bincount(bins, centred)[1:], np.bincount(bins)[1:]
        sums, counts = sums[counts > 0], counts[counts > 0]
        squares = (sums**2 / counts).sum() - sums.sum() ** 2 / max(counts.sum(), 1)
        yield max(float(squares), 0.0), max(len(counts) - 1, 0)
