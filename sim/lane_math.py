"""Elementary functions and random numbers on lanes, to about the precision of float32."""

import math

from .jit import inline
from .lanes import (
    Lanes,
    bits_of,
    from_bits,
    integer,
    maximum,
    minimum,
    rint,
    shifted,
    single,
    sqrt,
    where,
)

_LN2 = math.log(2)


@inline
def clip(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return minimum(maximum(value, low), high)


@inline
def mix(start: Lanes, end: Lanes, share: Lanes) -> Lanes:
    """Linear interpolation that is exact at both ends."""
    return start * (1.0 - share) + end * share


@inline
def smoothstep(share: Lanes) -> Lanes:
    return share * share * (3.0 - 2.0 * share)


@inline
def hypot(a: Lanes, b: Lanes) -> Lanes:
    return sqrt(a * a + b * b)


@inline
def running_sum(value: Lanes) -> Lanes:
    value += shifted(value, 1)
    value += shifted(value, 2)
    value += shifted(value, 4)
    return value + shifted(value, 8)


@inline
def exp(x: Lanes) -> Lanes:
    x = clip(x, -80.0, 80.0)
    octaves = rint(x * (1 / _LN2))
    r = x - octaves * _LN2
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * from_bits((integer(octaves) + 127) << 23)


@inline
def log(x: Lanes) -> Lanes:
    """The logarithm of positive numbers."""
    octaves = (bits_of(x * math.sqrt(2)) >> 23) - 127
    mantissa = from_bits(bits_of(x) - (octaves << 23))
    r = (mantissa - 1.0) / (mantissa + 1.0)
    r2 = r * r
    return single(octaves) * _LN2 + r * (2.0 + r2 * (2 / 3 + r2 * (2 / 5 + r2 * (2 / 7))))


@inline
def sin_turns(turns: Lanes) -> Lanes:
    """The sine of an angle in whole turns, given in either precision."""
    halves = rint(turns * 2.0)
    x = single(turns * 2.0 - halves) * math.pi
    x2 = x * x
    tail = 1 / 5040 - x2 * (1 / 362880 - x2 * (1 / 39916800))
    sine = x - x * x2 * (1 / 6 - x2 * (1 / 120 - x2 * tail))
    return from_bits(bits_of(sine) ^ (integer(halves) << 31))


@inline
def cos_turns(turns: Lanes) -> Lanes:
    return sin_turns(turns + 0.25)


@inline
def atan2_degrees(y: Lanes, x: Lanes) -> Lanes:
    small, large = minimum(abs(x), abs(y)), maximum(maximum(abs(x), abs(y)), 1e-30)
    beyond = small > large * math.tan(math.pi / 8)
    r = where(beyond, small - large, small) / where(beyond, small + large, large)
    r2 = r * r
    tail = 1 / 9 - r2 * (1 / 11 - r2 * (1 / 13 - r2 * (1 / 15)))
    angle = (r - r * r2 * (1 / 3 - r2 * (1 / 5 - r2 * (1 / 7 - r2 * tail)))) * (180 / math.pi)
    angle = where(beyond, angle + 45.0, angle)
    angle = where(abs(y) > abs(x), 90.0 - angle, angle)
    angle = where(x < 0.0, 180.0 - angle, angle)
    return where(y < 0.0, -angle, angle)


@inline
def wrap_degrees(angle: Lanes) -> Lanes:
    """The same bearing, from 0 up to but not including 360."""
    angle -= 360.0 * rint(angle * (1 / 360))
    angle = where(angle < 0.0, angle + 360.0, abs(angle))
    return where(angle >= 360.0, 0.0, angle)


@inline
def scramble(bits: Lanes) -> Lanes:
    """A 32-bit hash in which every input bit reaches every output bit (the MurmurHash3 finaliser)."""
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6B
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35
    return bits ^ (bits >> 16)


@inline
def random_bits(key: int, counter: Lanes, stream: Lanes) -> Lanes:
    """Bits that depend only on a 64-bit key and two numbers, of which one or both are integer lanes."""
    return scramble(
        scramble(integer(counter) * 0x9E3779B1 + key) + integer(stream) * 0x27D4EB2F + (key >> 32)
    )


@inline
def uniform(bits: Lanes) -> Lanes:
    """Strictly between 0 and 1."""
    return (single(bits >> 9) + 0.5) * 2.0**-23


@inline
def gaussian(bits: Lanes) -> Lanes:
    """Standard normal, by the Box–Muller transform."""
    return sqrt(-2.0 * log(uniform(bits))) * sin_turns(uniform(scramble(bits + 1)))
