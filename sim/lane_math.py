"""Elementary functions and random numbers on lanes, to about the precision of float32."""

import math

from .jit import inline
from .lanes import (
    Lanes,
    bit_count,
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

# Adding this to a float32 rounds it to a whole number, which is then in the lowest bits.
_ROUNDER = 1.5 * 2**23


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
    """For arguments within ±80."""
    shifted_octaves = x * (1 / _LN2) + _ROUNDER
    r = x - (shifted_octaves - _ROUNDER) * _LN2
    r2 = r * r
    # Terms are paired, so that fewer of them wait for one another.
    series = (1.0 + r) + r2 * (1 / 2 + r * (1 / 6)) + (r2 * r2) * ((1 / 24 + r * (1 / 120)) + r2 * (1 / 720))
    return from_bits(bits_of(series) + (bits_of(shifted_octaves) << 23))


@inline
def sin_cos(turns: Lanes) -> tuple[Lanes, Lanes]:
    """Of an angle in whole turns, given in either precision."""
    half = single(turns - rint(turns)) * math.pi
    h2 = half * half
    h4 = h2 * h2
    tail = (1 / 120 - h2 * (1 / 5040)) + h4 * (1 / 362880 - h2 * (1 / 39916800))
    sine = half * ((1.0 - h2 * (1 / 6)) + h4 * tail)
    tail = (1 / 24 - h2 * (1 / 720)) + h4 * ((1 / 40320 - h2 * (1 / 3628800)) + h4 * (1 / 479001600))
    cosine = (1.0 - h2 * (1 / 2)) + h4 * tail
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine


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
    """Close to standard normal, out to 6 standard deviations: 32 coin tosses, smoothed by two uniforms."""
    more = scramble(bits + 1)
    smoothing = single((more >> 16) - (more & 0xFFFF)) * 2.0**-16
    return (single(bit_count(bits) - 16) + smoothing) * (8 + 1 / 6) ** -0.5
