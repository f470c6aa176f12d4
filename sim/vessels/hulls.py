"""When two hulls, each a record with a length and a beam, are in collision."""

import math

from ..geodesy import length, seen_from
from ..jit import Record, inline, routine
from ..lanes import WIDTH

# Hulls that are near each other are compared after every so many metres of relative motion.
_STRIDE = 0.1


@inline
def contact_range(first: Record, second: Record) -> float:
    """Two hulls whose centres are farther apart than this cannot touch."""
    return 0.5 * (math.hypot(first.length, first.beam) + math.hypot(second.length, second.beam))


@inline
def _side_separates(own: Record, other: Record, gap: complex, along: float, across: float) -> bool:
    return (
        2.0 * abs(gap.real) > own.length + other.length * along + other.beam * across
        or 2.0 * abs(gap.imag) > own.beam + other.length * across + other.beam * along
    )


@routine
def touching(first: Record, second: Record, apart: complex, bow: complex, other_bow: complex) -> bool:
    """Two rectangular hulls touch unless a side of one of them separates them."""
    turn = seen_from(bow, other_bow)
    along, across = abs(turn.real), abs(turn.imag)
    return not (
        _side_separates(first, second, seen_from(bow, apart), along, across)
        or _side_separates(second, first, seen_from(other_bow, apart), along, across)
    )


@inline
def nearest_share(here: complex, move: complex) -> float:
    """How much of a uniform relative move brings two centres closest."""
    closing = -(here.real * move.real + here.imag * move.imag)
    return min(closing / length(move) ** 2, 1.0) if closing > 0.0 else 0.0


@inline
def looks_during(move: complex) -> int:
    return int(length(move) / _STRIDE) + WIDTH
