"""The ships and tracks of one or more AIS files."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ..archives import FilePath
from ..grids.axes import Box
from ..grids.layer import in_words
from .blocks import blocks_in
from .cells import identity
from .scan import Scan
from .tracks import LONGEST_STILL, MAX_GAP, number_tracks

if TYPE_CHECKING:
    import pandas as pd

MAX_SILENCE = 3600.0
LONE = "too far from any other report"


@dataclass(frozen=True, eq=False)
class AisRecord:
    """Times are Unix seconds. What a file does not say is NaN, or an empty name."""

    format: str
    rows: int  # in the whole of the files, as are the next two
    minutes: np.ndarray  # the start of each minute in which anything reported
    extent: Box
    ships: "pd.DataFrame"  # mmsi, name, length and beam
    reports: "pd.DataFrame"  # ship, track, time, lat, lon, speed, course and heading; by track, then time
    left_out: dict[str, int]  # rows, by reason

    @property
    def span(self) -> tuple[float, float]:
        return float(self.minutes[0]), float(self.minutes[-1]) + 60

    @property
    def labels(self) -> list[str]:
        """What each ship is called in results."""
        numbers = [f"MMSI {mmsi}" if mmsi.isdecimal() else mmsi for mmsi in self.ships["mmsi"]]
        return [f"{name} ({n})" if name else n for name, n in zip(self.ships["name"], numbers, strict=True)]

    def periods(self, max_silence: float) -> np.ndarray:
        """The start and end (columns) of each stretch of the record that has no longer silence."""
        breaks = np.diff(self.minutes) - 60 > max_silence
        firsts, lasts = np.append(True, breaks), np.append(breaks, True)
        return np.column_stack([self.minutes[firsts], self.minutes[lasts] + 60])

    def coverage(self) -> str:
        south, north, west, east = self.extent
        return (
            f"{in_words(self.span[0])} to {in_words(self.span[1])}, "
            f"latitudes {south:.2f} to {north:.2f}, longitudes {west:.2f} to {east:.2f}"
        )

    @cached_property
    def tracks(self) -> "pd.DataFrame":
        """The `ship`, `start`, `end` and number of `reports` of each track."""
        return self.reports.groupby("track").agg(
            ship=("ship", "first"), start=("time", "first"), end=("time", "last"), reports=("time", "size")
        )

    def gaps(self) -> "pd.DataFrame":
        """The `ship`, `start` and `end` of each time between a ship's tracks."""
        tracks = self.tracks.sort_values(["ship", "start"])
        last_seen = tracks.groupby("ship")["end"].cummax().groupby(tracks["ship"]).shift()
        gaps = tracks.assign(start=last_seen, end=tracks["start"])
        return gaps.loc[gaps["start"] < gaps["end"], ["ship", "start", "end"]]

    def called(self, name: str) -> np.ndarray:
        """Which ships have this MMSI, or this name in any letter case."""
        wanted = " ".join(name.split()).casefold()
        by_mmsi = self.ships["mmsi"].str.casefold() == identity(wanted)
        return (by_mmsi | (self.ships["name"].str.casefold() == wanted)).to_numpy()

    def table(self) -> "pd.DataFrame":
        """The reports as a tidy table, which is itself an AIS file."""
        import pandas as pd

        reports = self.reports
        ships = self.ships.iloc[reports["ship"]].reset_index(drop=True)
        columns = {
            "time": pd.to_datetime((reports["time"] * 1000).round().astype(np.int64), unit="ms", utc=True),
            **{name: ships[name] for name in ("mmsi", "name")},
            **{name: reports[name] for name in ("track", "lat", "lon")},
            "speed_ms": reports["speed"],
            **{f"{name}_deg": reports[name] for name in ("course", "heading")},
            **{f"{name}_m": ships[name] for name in ("length", "beam")},
        }
        return pd.DataFrame(columns)


def read_ais(
    files: FilePath | Iterable[FilePath],
    *,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    box: Box | None = None,
    window: tuple[float, float] = (-math.inf, math.inf),
    max_gap: float = MAX_GAP,
) -> AisRecord:
    """Read AIS tables as one record.

    It keeps the reports in `box` (south, north, west, east) that place ships during `window`. A track ends
    where a ship moves unreported for more than `max_gap` seconds.
    """
    import pandas as pd

    paths = [files] if isinstance(files, str | PathLike) else list(files)
    margin = max(max_gap, LONGEST_STILL)
    scan = Scan(box, (window[0] - margin, window[1] + margin), timezone)
    for path in paths:
        scan.read(blocks_in(path, columns))
    if not len(scan.minutes):
        raise InputError(
            f"{', '.join(map(str, paths[:3]))}: no row has both a time and a position. "
            "Positions are WGS84 degrees; see whether the columns are swapped."
        )

    # Ships are numbered in the order of their MMSIs, so that the order of rows and files changes nothing.
    identities = np.array(list(scan.identities), object)
    by_mmsi = np.argsort(identities)
    reports = scan.reports()
    reports["ship"] = np.argsort(by_mmsi).astype(np.int32)[reports["ship"]]
    sizes = pd.DataFrame({name: reports.pop(name) for name in ("length", "beam")})
    ships = pd.DataFrame(sizes.groupby(reports["ship"]).median()).reindex(range(len(identities)))
    ships.insert(0, "mmsi", pd.Series(identities[by_mmsi], dtype="str"))
    ships.insert(
        1, "name", pd.Series([scan.names.get(number, "") for number in by_mmsi.tolist()], dtype="str")
    )

    reports = _on_tracks(reports, max_gap, scan.left_out)
    afloat, reports["ship"] = np.unique(reports["ship"], return_inverse=True)
    south, north, west, east = scan.extent.tolist()
    return AisRecord(
        scan.format,
        scan.rows,
        scan.minutes * 60,
        (south, north, west, east),
        ships.iloc[afloat].reset_index(drop=True),
        pd.DataFrame(reports, copy=False),
        {reason: count for reason, count in scan.left_out.items() if count},
    )


def _on_tracks(
    reports: dict[str, np.ndarray], max_gap: float, left_out: dict[str, int]
) -> dict[str, np.ndarray]:
    """The reports in order, with their tracks, less those that repeat a time or are alone on a track."""
    if not len(reports["time"]):
        return reports | {"track": np.empty(0, int)}
    rows = np.lexsort((reports["time"], reports["ship"]))
    ship, time, lat, lon = (reports[name][rows] for name in ("ship", "time", "lat", "lon"))
    track = number_tracks(ship, time, lat, lon, max_gap)
    by_track = np.argsort(track, kind="stable")
    rows, track, time = rows[by_track], track[by_track], time[by_track]
    repeats = np.append(False, (np.diff(track) == 0) & (np.diff(time) == 0))
    alone = ~repeats & (np.bincount(track[~repeats])[track] == 1)
    left_out["repeated"], left_out[LONE] = int(repeats.sum()), int(alone.sum())
    rows, track = rows[~repeats & ~alone], track[~repeats & ~alone]
    numbers = np.cumsum(np.diff(track, prepend=-1) != 0)
    return {name: reports.pop(name)[rows] for name in list(reports)} | {"track": numbers}
