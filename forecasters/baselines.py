"""The forecasters that any other has to beat."""

from collections.abc import Sequence

import numpy as np

from ..sim.forecasts.series import Series, TrainingData
from ..sim.maps import Maps, last_seen
from ..sim.plugins import BatchForecaster, Forecaster, MapForecaster, Readings
from .models import spans

LEVELS = (0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99)

_YEAR, _DAY = 365.2425 * 86400, 86400
_SEASONS, _HOURS = 24, 24

# Climatology pools the readings within so many seasons and hours, and more widely if they are too few.
_POOLS, _ENOUGH = ((1, 0), (2, 1), (_SEASONS, 0), (_SEASONS, 1), (_SEASONS, _HOURS)), 100


class NoForecast(Forecaster):
    """No forecast at all: the floor for any forecaster."""

    name = "none"
    needs = gives = ()


class Persistence(BatchForecaster):
    """Each site's latest reading, at every lead."""

    name = "persistence"
    needs = gives = ("visibility", "wind_speed", "wind_from")

    def predict(self, readings: Readings) -> dict[str, np.ndarray]:
        return {name: readings.latest(name)[..., None].repeat(len(self.leads), -1) for name in self.gives}


class LatestReading(Persistence):
    """It is the latest reading, with no interval."""

    name = "persistence"
    needs = gives = ("visibility",)


class LatestMap(MapForecaster):
    """It is the latest map. A cell that the map lacks keeps its latest value of the last day."""

    name = "persistence"
    history = _DAY
    leads = tuple(3600.0 * hours for hours in (6, 12, 24, 48, 72))

    def predict(self, maps: Maps) -> np.ndarray:
        wind = last_seen(maps.wind[::-1])
        return np.broadcast_to(wind, (len(self.leads), *wind.shape))


class MeanSoFar(Forecaster):
    """It is the mean of the readings so far."""

    name = "climatology"
    total = count = 0.0

    def predict(self, readings: Readings) -> dict[str, np.ndarray]:
        self.total += float(np.minimum(readings.latest("visibility"), self.cap or np.inf).sum())
        self.count += len(readings.sites)
        return {"visibility": np.full((len(readings.sites), len(self.leads)), self.total / self.count)}


class _ByStation(BatchForecaster):
    """It learns a table for each station that has enough data, and one of all the data for any other site."""

    quantiles = LEVELS

    def fit(self, data: TrainingData) -> None:
        stations = [one for one in data.series if not one.truth and len(data.series) > 1]
        stations = [one for one in stations if all(spans([one], lead) for lead in self.leads)]
        tables = [self._table_of(series) for series in (*([one] for one in stations), data.series)]
        self.learned = {
            "stations": np.array([one.name for one in stations], str),
            "tables": np.array(tables, np.float32),
        }

    def _table_of(self, series: Sequence[Series]) -> np.ndarray:
        raise NotImplementedError

    def _table_for(self, readings: Readings) -> np.ndarray:
        names = self.learned["stations"].tolist()
        return self.learned["tables"][names.index(readings.sites[0]) if readings.sites[0] in names else -1]


class PersistenceWithErrors(_ByStation):
    """Persistence as a backtest shows it: with the quantiles of its own errors in the training period."""

    name = "persistence"

    def _table_of(self, series: Sequence[Series]) -> np.ndarray:
        def errors(lead: float) -> np.ndarray:
            return np.concatenate(
                [(one.ahead(lead) - one.table(["visibility"])[..., 0]).ravel() for one in series]
            )

        return np.array([np.nanquantile(errors(lead), LEVELS) for lead in self.leads])

    def predict(self, readings: Readings) -> dict[str, np.ndarray]:
        latest = readings.latest("visibility")[..., None].repeat(len(self.leads), -1)
        return {"visibility": latest[..., None] + self._table_for(readings), "expected_visibility": latest}


class Climatology(_ByStation):
    """The visibility that is usual for the season and the hour, in the data that it was trained on."""

    name = "climatology"

    def _table_of(self, series: Sequence[Series]) -> np.ndarray:
        """By season and hour: the quantiles, and the capped mean."""
        times = np.concatenate([np.tile(one.times, len(one.sites)) for one in series])
        observed = np.concatenate([one.observed.ravel() for one in series])
        known = ~np.isnan(observed)
        cell = np.ravel_multi_index(_season_and_hour(times[known]), (_SEASONS, _HOURS))
        order = np.argsort(cell, kind="stable")
        cells = np.split(observed[known][order], cell[order].searchsorted(np.arange(1, _SEASONS * _HOURS)))
        table, pooled = np.empty((_SEASONS, _HOURS, len(LEVELS) + 1)), {}
        for season, hour in np.ndindex(_SEASONS, _HOURS):
            pool = _pool(cells, season, hour)
            if pool not in pooled:
                values = np.concatenate([cells[number] for number in pool])
                pooled[pool] = [*np.quantile(values, LEVELS), np.minimum(values, self.cap or np.inf).mean()]
            table[season, hour] = pooled[pool]
        return table

    def predict(self, readings: Readings) -> dict[str, np.ndarray]:
        now = np.repeat((readings.start + readings.time)[:, None], len(readings.sites), axis=1)
        usual = self._table_for(readings)[_season_and_hour(now[..., None] + self.leads)]
        return {"visibility": usual[..., :-1], "expected_visibility": usual[..., -1]}


def _season_and_hour(unix_time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    seasons, hours = unix_time // (_YEAR / _SEASONS), unix_time // (_DAY / _HOURS)
    return seasons.astype(int) % _SEASONS, hours.astype(int) % _HOURS


def _pool(cells: Sequence[np.ndarray], season: int, hour: int) -> tuple[int, ...]:
    """The cells with readings in the narrowest pool that has enough."""
    pool: tuple[int, ...] = ()
    for seasons, hours in _POOLS:
        near = _near(season, seasons, _SEASONS)[:, None] * _HOURS + _near(hour, hours, _HOURS)
        pool = tuple(number for number in near.ravel().tolist() if len(cells[number]))
        if sum(len(cells[number]) for number in pool) >= _ENOUGH:
            break
    return pool


def _near(centre: int, reach: int, period: int) -> np.ndarray:
    return np.unique(np.arange(centre - reach, centre + reach + 1) % period)
