"""Making the tables of `Traffic` from tracks of timed positions."""

import numpy as np

from ..earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS, MEAN_RADIUS, to_normal
from ..records import fill, rows_of, toward
from .tables import LEG, PIECE, SLOT, SLOT_SECONDS, Traffic

# The hull of a ship whose size is not recorded.
DEFAULT_LENGTH, BEAM_PER_LENGTH = 30.0, 0.2

# Velocity is taken over at least so many seconds, since a time stamp may be a second or two out.
_SMOOTHING = 30.0

# Below this speed, motion may be the noise of the fixes, and does not show where the bow points.
_STEERAGE_WAY = 0.5


def pack_traffic(reports: dict[str, np.ndarray], length: np.ndarray, beam: np.ndarray) -> Traffic:
    """`reports` has ship, track, time, lat, lon, heading and course, in order of track and time.

    Each track has two reports or more. `length` and `beam` are by ship. What is unknown is NaN.
    """
    time, track, normals = reports["time"], reports["track"], to_normal(reports["lat"], reports["lon"])
    starts = np.flatnonzero(np.diff(track) == 0)  # the fixes at which a leg begins
    pieces, slot = _cut_into_pieces(time, normals, track, starts)
    ship, length = reports["ship"][pieces["first"]], np.where(np.isnan(length), DEFAULT_LENGTH, length)
    beam = np.where(np.isnan(beam), BEAM_PER_LENGTH * length, beam)
    fill(pieces, ship=ship, length=length[ship], beam=beam[ship])

    axis = np.linalg.eigh(np.cov(normals[:: len(normals) // 10_000 + 1].T))[1][:, -1]  # of the widest spread
    pieces["along"] = pieces["centre"] @ axis
    order, first_slot = np.lexsort((pieces["along"], slot)), int(slot.min())
    pieces, slot = rows_of(pieces, order), slot[order] - first_slot
    slots = np.zeros(slot[-1] + 1, SLOT)
    slots["pieces"] = np.searchsorted(slot, np.arange(len(slots))[:, None] + [0, 1])
    for size in ("radius", "length", "beam"):
        np.maximum.at(slots[size], slot, pieces[size])
    fixes = np.ascontiguousarray(np.vstack([time, normals.T]))
    x, y, z = axis.tolist()
    return Traffic(fixes, _legs(reports, normals, starts), pieces, slots, first_slot, (x, y, z))


def _cut_into_pieces(
    time: np.ndarray, normals: np.ndarray, track: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """PIECE rows, and the slot of each. A leg that ends as a slot begins is in that slot too."""
    slots = (time // SLOT_SECONDS).astype(np.int64)
    counts = slots[starts + 1] - slots[starts] + 1
    leg = np.repeat(starts, counts)
    slot = slots[leg] + np.arange(len(leg)) - np.repeat(np.cumsum(counts) - counts, counts)
    start = np.maximum(time[leg], slot * SLOT_SECONDS)
    end = np.minimum(time[leg + 1], (slot + 1) * SLOT_SECONDS)
    rate = (normals[leg + 1] - normals[leg]) / (time[leg + 1] - time[leg])[:, None]
    opening, closing = (normals[leg] + rate * (moment - time[leg])[:, None] for moment in (start, end))

    begins = np.append(True, (np.diff(slot) != 0) | (np.diff(track[leg]) != 0))
    first, last = np.flatnonzero(begins), np.flatnonzero(np.append(begins[1:], True))
    centre = (opening[first] + closing[last]) / 2
    astray = np.linalg.norm(closing - centre[np.cumsum(begins) - 1], axis=1)
    pieces = np.zeros(len(first), PIECE)
    fill(
        pieces,
        centre=centre,
        radius=np.maximum.reduceat(astray, first),
        start=start[first],
        end=end[last],
        top_speed=MEAN_RADIUS * np.maximum.reduceat(np.linalg.norm(rate, axis=1), first),
        first=leg[first],
        last=leg[last],
        track=track[leg[first]],
    )
    return pieces, slot[first]


def _legs(reports: dict[str, np.ndarray], normals: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The bow points as reported, or else the way that the ship moves, or last moved."""
    import pandas as pd

    time, track, ends = reports["time"], reports["track"], starts + 1
    # The tracks end to end on one clock.
    clock = np.cumsum(np.where(np.diff(track, prepend=-1) == 0, np.diff(time, prepend=time[0]), 0.0))
    since = np.searchsorted(clock, clock[ends] - _SMOOTHING, "right") - 1
    since = np.maximum(since, np.searchsorted(track, track[starts]))
    velocity = _displacement(normals[since], normals[ends]) / (time[ends] - time[since])

    moving = pd.Series(np.where(abs(velocity) > _STEERAGE_WAY, 90 - np.angle(velocity, deg=True), np.nan))
    guess = moving.groupby(track[starts]).ffill().groupby(track[starts]).bfill().to_numpy()
    guess = np.nan_to_num(np.where(np.isnan(guess), reports["course"][starts], guess))
    headings = np.stack([reports["heading"][starts], reports["heading"][ends]])
    headings = np.where(np.isnan(headings), headings[::-1], headings)
    legs = np.zeros(len(time), LEG)
    legs["bow"][starts], legs["final_bow"][starts] = toward(np.where(np.isnan(headings), guess, headings))
    legs["velocity"][starts] = velocity
    return legs


def _displacement(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """East + i north, in metres at the end, between normals that are near each other."""
    (x, y, z), (dx, dy, dz) = end.T, (end - start).T
    cos_lat, flattened = np.maximum(np.hypot(x, y), 1e-18), 1 - ECCENTRICITY_SQUARED * z**2
    east, north = (x * dy - y * dx) / cos_lat, dz * cos_lat - z * (x * dx + y * dy) / cos_lat
    return (
        EQUATORIAL_RADIUS / np.sqrt(flattened) * (east + 1j * north * (1 - ECCENTRICITY_SQUARED) / flattened)
    )
