"""Past maps without holes, which use nothing later than the latest."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...sim.maps import Maps, as_complex, as_components, last_seen

Reader = Callable[[np.ndarray], np.ndarray]

_REACH = 3  # cells into a gap that are filled from its edge


class Past(NamedTuple):
    wind: np.ndarray  # east + i north, by lag, latitude and longitude
    fresh: np.ndarray  # the cells that the latest map has, or that lie just beside those
    known: np.ndarray  # and those that any has
    had: np.ndarray  # the lags whose own map came
    lat: np.ndarray
    lon: np.ndarray
    time: float

    def mirrored(self) -> "Past":
        """The same weather in the other hemisphere, where the physics is the same."""
        fresh, known, lat = self.fresh[::-1], self.known[::-1], -self.lat[::-1]
        return self._replace(wind=mirror(self.wind), fresh=fresh, known=known, lat=lat)

    def part(self, rows: slice, columns: slice | np.ndarray = slice(None)) -> "Past":
        wind, fresh, known = (cells[..., rows, columns] for cells in self[:3])
        return Past(wind, fresh, known, self.had, self.lat[rows], self.lon[columns], self.time)


def mirror(field: np.ndarray) -> np.ndarray:
    return field[..., ::-1, :].conj()


def smoothed(fields: np.ndarray, cells: int) -> np.ndarray:
    """The mean of a square of so many cells a side."""
    from scipy.ndimage import uniform_filter

    return as_complex(uniform_filter(as_components(fields), cells, mode="nearest", axes=(1, 2)))


def past_of(maps: Maps, lags: Sequence[int]) -> Past:
    newest_first = as_complex(maps.wind)[::-1]
    present = np.array([not np.isnan(one).all() for one in newest_first])
    return gather(newest_first.__getitem__, present, lags, maps.lat, maps.lon, maps.time)


def gather(
    read: Reader, present: np.ndarray, lags: Sequence[int], lat: np.ndarray, lon: np.ndarray, time: float
) -> Past:
    """`read` and `present` are by lag. A missing map is interpolated; the oldest stands for older ones."""
    there = np.flatnonzero(present)
    wanted = np.minimum(lags, there[-1])
    newer, older = there[there.searchsorted(wanted, "right") - 1], there[there.searchsorted(wanted)]
    needed = np.union1d(newer, older)
    maps = read(needed)
    if has_holes := np.isnan(maps.view(np.float32)).any():
        _close_gaps(maps)
    wind = maps[needed.searchsorted(newer)]
    for number in np.flatnonzero(newer != older):
        share = float((wanted[number] - newer[number]) / (older[number] - newer[number]))
        wind[number] += share * (maps[needed.searchsorted(older[number])] - wind[number])
    fresh = ~np.isnan(wind[0])
    known = _fill_cells(wind) if has_holes else fresh
    return Past(wind, fresh, known, np.isin(lags, there), lat, lon, time)


def _close_gaps(maps: np.ndarray) -> None:
    """A cell that only some maps lack is filled from those near it, which say more than its past does."""
    holes = np.isnan(maps)
    passing = holes & ~holes.all(axis=0)
    for _ in range(_REACH):
        if not (passing & holes).any():
            return
        total, share = smoothed(np.where(holes, 0, maps), 3), np.real(smoothed(~holes, 3))
        closed = passing & holes & (share > 0.1)
        maps[closed], holes[closed] = total[closed] / share[closed], False


def _fill_cells(wind: np.ndarray) -> np.ndarray:
    """The latest map takes a cell's last value, or else the nearest cell's. Older maps take newer values."""
    from scipy.ndimage import distance_transform_edt

    holes = np.isnan(wind)
    known = np.asarray(~holes.all(axis=0))
    wind[0] = last_seen(wind)
    for lag in range(1, len(wind)):
        np.copyto(wind[lag], wind[lag - 1], where=holes[lag])
    if known.any():
        nearest = np.asarray(distance_transform_edt(~known, return_distances=False, return_indices=True))
        wind[:, ~known] = wind[:, nearest[0][~known], nearest[1][~known]]
    else:
        wind[:] = 0
    return known
