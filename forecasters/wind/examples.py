"""Random pieces of the records to learn from, read from disk one at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...sim.data.maps import MapRecord
from ...sim.earth import MEAN_RADIUS
from ...sim.errors import InputError
from ...sim.maps import as_complex
from .past import Past, gather, mirror

Shape = tuple[int, int]

_SITUATION_SIZE, _DAY = 1e6, 86400


class Example(NamedTuple):
    past: Past
    later: np.ndarray  # by lead, latitude and longitude; 0 where it has no weight
    weights: np.ndarray  # the same: a cell's area, if it is to be forecast and was observed

    def northern(self) -> "Example":
        if self.past.lat.mean() >= 0:
            return self
        return Example(self.past.mirrored(), mirror(self.later), self.weights[:, ::-1])

    def part(self, rows: slice, columns: slice) -> "Example":
        return Example(
            self.past.part(rows, columns), self.later[:, rows, columns], self.weights[:, rows, columns]
        )


class Examples:
    """Those whose later maps lie in a share of each record's time, such as (0.8, 1)."""

    def __init__(
        self,
        records: Sequence[MapRecord],
        lags: Sequence[int],
        leads: Sequence[float],
        share: tuple[float, float] = (0, 1),
    ) -> None:
        self.records, self._lags = records, lags
        self._ahead = np.rint(np.divide(leads, records[0].interval)).astype(int)
        self._targets, issues = [], []
        for number, record in enumerate(records):
            there = np.flatnonzero(record.present)
            targets = there[round(share[0] * len(there)) : round(share[1] * len(there))]
            self._targets.append(targets)
            issues += [(number, step) for step in np.intersect1d(there, targets[:, None] - self._ahead)]
        if not issues:
            raise InputError("The training data has too few maps with another one a lead later.")
        self._issues = np.array(issues)
        self._inside = [np.nonzero(record.inside) for record in records]
        areas = zip(records, self._inside, strict=True)
        self._areas = [np.cumsum(_area(record.lat)[rows], dtype=float) for record, (rows, _) in areas]
        self._chances = np.cumsum([self._areas[number][-1] for number, _ in issues])
        self.cells = sum(len(self._inside[number][0]) for number, _ in issues)

    def __len__(self) -> int:
        return len(self._issues)

    def situations(self) -> float:
        """Roughly how many independent ones there are: one a day, for each 1,000 km square."""
        total = 0.0
        for record, targets, areas in zip(self.records, self._targets, self._areas, strict=True):
            squares = areas[-1] * np.prod(np.radians(record.spacing) * MEAN_RADIUS / _SITUATION_SIZE)
            total += len(targets) * min(record.interval / _DAY, 1) * max(float(squares), 1)
        return total

    def drawn(self, rng: np.random.Generator, shape: Shape) -> Iterator[Example]:
        """Without end, and evenly by area."""
        while True:
            yield self._piece(self._issues[_pick(self._chances, rng)], shape, rng)

    def spaced(self, count: int, shape: Shape) -> Iterator[Example]:
        """The same ones at each call, evenly in time. A piece that holds its whole record is not repeated."""
        rng, sizes = np.random.default_rng(0), np.array([record.inside.shape for record in self.records])
        count = min(count, len(self) * int(np.ceil(sizes / shape).prod(axis=1).max()))
        for number in np.linspace(0, len(self), count, endpoint=False).astype(int):
            yield self._piece(self._issues[number], shape, rng)

    def _piece(self, issue: np.ndarray, shape: Shape, rng: np.random.Generator) -> Example:
        number, step = issue
        record, cell = self.records[number], _pick(self._areas[number], rng)
        row, column = (int(axis[cell]) for axis in self._inside[number])
        rows = window(row, shape[0], len(record.lat))
        columns = np.arange(len(record.lon))[window(column, shape[1], len(record.lon))]
        if record.wraps and len(columns) < len(record.lon):
            columns = (columns - columns[0] + column) % len(record.lon)

        def read(steps: np.ndarray) -> np.ndarray:
            return as_complex(record.read(steps, rows)).take(columns, axis=-1)

        present = record.present[step::-1][: self._lags[-1] + 1]
        place = record.lat[rows], record.lon[columns], record.start + step * record.interval
        past = gather(lambda lags: read(step - lags), present, self._lags, *place)
        later = read(np.where(np.isin(step + self._ahead, self._targets[number]), step + self._ahead, -1))
        counts = ~np.isnan(later) & past.known & record.inside[rows, columns]
        return Example(past, np.where(counts, later, 0), counts * _area(past.lat)[:, None])


def window(centre: int, size: int, length: int) -> slice:
    first = max(min(centre - size // 2, length - size), 0)
    return slice(first, first + size)


def _pick(cumulative: np.ndarray, rng: np.random.Generator) -> int:
    return int(cumulative.searchsorted(rng.random() * cumulative[-1]))


def _area(lat: np.ndarray) -> np.ndarray:
    return np.maximum(np.cos(np.radians(lat)), 0.01).astype(np.float32)
