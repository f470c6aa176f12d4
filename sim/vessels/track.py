"""Reading a ship's state, at any time within a tick, from the track that the move recorded."""

from ..geodesy import Frame, Places, displace_near, kept_frame
from ..jit import Record, Table, inline, routine
from ..lane_math import mix
from ..lanes import (
    LAST,
    Lanes,
    double,
    gather,
    greatest,
    integer,
    lane_numbers,
    load,
    minimum,
    shifted,
    single,
    where,
)


@inline
def frame_of(track: Record) -> Frame:
    return kept_frame(track.frame)


@inline
def spaced_times(start: float, end: float) -> Lanes:
    """Sixteen times from `start` to exactly `end`."""
    return where(lane_numbers() == LAST, end, start + double(lane_numbers()) * ((end - start) * (1 / LAST)))


@inline
def knot_at(track: Record, time: float) -> float:
    """A time as a number of knots along the track. The ship stays where its voyage ends."""
    time = min(time, track.until)
    return float(LAST) if time >= track.end else max(time - track.start, 0.0) * track.knot_rate


@inline
def value_at(values: Table, knot: float) -> float:
    """One of the track's arrays between two knots."""
    below = min(int(knot), LAST - 1)
    return mix(values[below], values[below + 1], knot - below)


@inline
def place_at(track: Record, knot: float) -> complex:
    return complex(value_at(track.east, knot), value_at(track.north, knot))


@inline
def heading_at(track: Record, knot: float) -> complex:
    """Not quite of unit length, between the knots of a turn."""
    return complex(value_at(track.heading_east, knot), value_at(track.heading_north, knot))


@inline
def top_speed(track: Record) -> float:
    """The highest speed over the ground during the tick."""
    distance = load(track.distance)
    return greatest(distance - shifted(distance, 1)) * track.knot_rate


@routine
def _resample(track: Record, values: Table, start: float, end: float) -> Lanes:
    knots = minimum(
        single((minimum(spaced_times(start, end), track.until) - track.start) * track.knot_rate), LAST
    )
    below = minimum(integer(knots), LAST - 1)
    return mix(gather(values, below), gather(values, below + 1), knots - single(below))


@inline
def values_between(track: Record, values: Table, start: float, end: float) -> Lanes:
    """One of the track's arrays at `spaced_times(start, end)`."""
    if start == track.start and end == track.end and end == track.until:
        return load(values)
    return _resample(track, values, start, end)


@routine
def places_between(track: Record, start: float, end: float) -> Places:
    east = values_between(track, track.east, start, end)
    north = values_between(track, track.north, start, end)
    x, y, z = displace_near(frame_of(track), double(east), double(north))
    return Places(spaced_times(start, end), x, y, z)


@inline
def end_voyage(track: Record, time: float, outcome: int) -> None:
    """Cut the track, unless something has already cut it earlier."""
    if time <= track.until:
        track.until, track.outcome = time, outcome
