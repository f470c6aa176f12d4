"""Which AIS report follows which. A track is a run of reports between which a ship's path is known."""

import math
from typing import Any

import numpy as np

from ...earth import KNOT, MEAN_RADIUS, to_normal

MAX_GAP = 900.0

# No ship is faster than this, once a few seconds are allowed for the error of a time stamp.
_FASTEST, _CLOCK_ERROR = 70 * KNOT, 3.0

# A ship that reports again from within so many metres has lain still, for up to so many seconds.
_STILL, LONGEST_STILL = 100.0, 6 * 3600.0

# At most so many tracks of one MMSI are followed at a time.
_MOST_OPEN = 32


def number_tracks(
    ship: np.ndarray, time: np.ndarray, lat: np.ndarray, lon: np.ndarray, max_gap: float
) -> np.ndarray:
    """The track of each report, of reports in order of ship and time.

    A report that the ship could not have reached goes on another track. So a false position is left alone
    on its own, and ships that share an MMSI are told apart.
    """
    places = MEAN_RADIUS * to_normal(lat, lon)
    metres, seconds = np.linalg.norm(np.diff(places, axis=0), axis=1), np.diff(time)
    same_ship = np.diff(ship) == 0
    begins = np.append(True, ~(same_ship & _follows(metres, seconds, max_gap)))
    firsts = np.flatnonzero(begins)
    lasts, tracks = np.append(firsts[1:], len(time)) - 1, np.arange(len(firsts))

    jumpy = np.unique(ship[1:][same_ship & ~_within_reach(metres, seconds)])
    runs = np.flatnonzero(np.isin(ship[firsts], jumpy))
    ends = (np.column_stack([time[rows], places[rows]]).tolist() for rows in (firsts[runs], lasts[runs]))
    open_tracks: dict[int, dict[int, list[float]]] = {}  # by ship, the last time and place on each
    for run, owner, (start, *place), end in zip(
        runs.tolist(), ship[firsts[runs]].tolist(), *ends, strict=True
    ):
        own = open_tracks.setdefault(owner, {})
        steps = ((math.dist(place, last[1:]), start - last[0], track) for track, last in own.items())
        *_, track = min((step for step in steps if _follows(*step[:2], max_gap)), default=(run,))
        own.pop(track, None)
        tracks[run], own[track] = track, end
        if len(own) > _MOST_OPEN:
            del own[next(iter(own))]
    return tracks[np.cumsum(begins) - 1]


def _within_reach(metres: Any, seconds: Any) -> Any:
    return metres <= _FASTEST * (seconds + _CLOCK_ERROR)


def _follows(metres: Any, seconds: Any, max_gap: float) -> Any:
    lay_still = (metres <= _STILL) & (seconds <= LONGEST_STILL)
    return _within_reach(metres, seconds) & ((seconds <= max_gap) | lay_still)
