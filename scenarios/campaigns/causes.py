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
from scipy.special import fdtrc

_LEAST_RUNS, _RUNS_IN_A_BIN, _MOST_LISTED = 30, 10, 12

# An index is listed if chance would give it less often than this.
_SIGNIFICANT = 1e-3


class Factor(NamedTuple):
    name: str  # a key of the scenario
    columns: list[list[str]]  # for each copy of a system: one column, or a position's lat and lon


def factors_of(columns: list[str]) -> list[Factor]:
    copies: dict[str, dict[str, list[str]]] = {}
    for column in columns:
        name = re.sub(r"\[\d+\]$", "", column)
        copy = column[len(name) :]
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
        factors = factors_of(list(parameters.columns)) if self._size >= _LEAST_RUNS else []
        self._bins = {
            factor.name: [_binned(parameters, columns, len(factor.columns)) for columns in factor.columns]
            for factor in factors
        }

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


def _binned(parameters: pd.DataFrame, columns: list[str], copies: int) -> np.ndarray:
    """Bin 0 holds the runs that lack this copy."""
    cells = min(1.5 * len(parameters) ** (1 / 3), 50) * len(columns) ** 1.2
    count = max(round(min(cells, len(parameters) / _RUNS_IN_A_BIN / copies) ** (1 / len(columns))), 2)
    bins = np.zeros(len(parameters), np.int16)
    for column in columns:
        values = numbers_of(parameters[column])
        bins = bins * count + np.searchsorted(bin_edges(values, count), values, side="right").astype(np.int16)
    return np.where(parameters[columns[0]].isna(), 0, bins + 1)


class _Index(NamedTuple):
    value: float
    error: float  # its standard error, roughly
    significant: bool


def _index(copies: list[np.ndarray], values: np.ndarray) -> _Index:
    size, centred = len(values), values - values.mean()
    squares = centred * centred
    between, freedom, sparseness = map(sum, zip(*_between_bins(copies, centred), strict=True))
    if not ((total := float(squares.sum())) > 0 and 0 < freedom < size / 2):
        return _Index(0.0, 0.0, False)
    within = max(total - between, 1e-12 * total) / (size - 1 - freedom)
    value = float(np.clip((between - freedom * within) / total, 0, 1))
    # A few outlying runs make chance differences between bins larger, as if there were fewer bins.
    kurtosis = max(size * float(squares @ squares) / total**2 - 3, 0)
    effective = freedom / (1 + kurtosis * sparseness / (2 * freedom))
    chance = fdtrc(effective, size - 1 - freedom, between / freedom / within)
    error = (1 - value) * math.sqrt(
        4 * value * (1 + kurtosis / 2) / size + 2 * freedom**2 / effective / size**2
    )
    return _Index(value, error, chance < _SIGNIFICANT)


def _between_bins(copies: list[np.ndarray], centred: np.ndarray) -> Iterator[tuple[float, int, float]]:
    """For each copy: the sum of squares between its bins, its degrees of freedom, and the sum of 1 / runs."""
    for bins in copies:
        sums, counts = np.bincount(bins, centred)[1:], np.bincount(bins)[1:]
        sums, counts = sums[counts > 0], counts[counts > 0]
        squares = (sums**2 / counts).sum() - sums.sum() ** 2 / max(counts.sum(), 1)
        yield max(float(squares), 0.0), max(len(counts) - 1, 0), float((1 / counts).sum())
