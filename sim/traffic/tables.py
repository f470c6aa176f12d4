"""Recorded tracks as kernels read them. All worlds share them, and their times are Unix seconds.

A ship moves uniformly along the *leg* from each fix to the next. Time is cut into *slots*, and a *piece* is
the part of one track in one slot. A slot's pieces are in order along one axis, so that a search begins at
a vessel and stops when they are too far.
"""

from typing import Any, NamedTuple

from ..records import HORIZONTAL, VECTOR, record

SLOT_SECONDS = 300.0

# The rows of `Traffic.fixes`.
TIME, X, Y, Z = range(4)

# The leg that begins at a fix.
LEG = record(bow="c8", final_bow="c8", velocity="c8")

PIECE = record(
    # It stays within `radius` of `centre`. These three are on the unit sphere.
    along="f8",
    centre=VECTOR,
    radius="f8",
    start="f8",
    end="f8",
    top_speed="f8",
    length="f8",
    beam="f8",
    first="i4",  # its first and last legs
    last="i4",
    ship="i4",
    track="i4",
)

# With the greatest radius, length and beam of its pieces.
SLOT = record(pieces=("i4", 2), radius="f8", length="f8", beam="f8")

# Another ship as radar shows it.
ECHO = record(position=VECTOR, offset=HORIZONTAL, distance="f8", velocity=HORIZONTAL, length="f8")


class Traffic(NamedTuple):
    fixes: Any
    legs: Any
    pieces: Any
    slots: Any
    first_slot: int  # counted from 1970
    axis: tuple[float, float, float]
