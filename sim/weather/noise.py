"""Random variation: hashed values on a lattice in space and time, interpolated smoothly.

Points more than two cells apart share no lattice value, so the future is only partly predictable.
"""

from ..earth import MEAN_RADIUS
from ..geodesy import Places
from ..jit import inline, routine
from ..lane_math import scramble, smoothstep
from ..lanes import Lanes, floor, integer, single, sqrt

# Cell size in metres, cell duration in seconds, and share of the variance.
SCALES = ((30e3, 1.5 * 3600, 0.36), (500e3, 20 * 3600.0, 0.64))

# Odd multipliers that spread a cell's four coordinates over 32 bits.
_X, _Y, _Z, _T = 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F

_UNIT_VARIANCE = 3**0.5 / 2**31


@inline
def _cell(coordinate: Lanes, salt: int) -> tuple[Lanes, Lanes, Lanes]:
    """The lattice line below a coordinate, the weight of the one above, and the two squared weights' sum."""
    coordinate += (salt & 255) / 256
    below = floor(coordinate)
    above = smoothstep(single(coordinate - below))
    return integer(below), above, 1.0 - 2.0 * above * (1.0 - above)


@routine
def variation(key: int, start: float, at: Places) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Four independent fields with zero mean and unit variance everywhere."""
    a = b = c = d = single(0.0)
    for size, duration, share in SCALES:
        key = key * 6364136223846793005 + 1442695040888963407
        x, wx, vx = _cell(single(at.x) * (MEAN_RADIUS / size), key)
        y, wy, vy = _cell(single(at.y) * (MEAN_RADIUS / size), key >> 8)
        z, wz, vz = _cell(single(at.z) * (MEAN_RADIUS / size), key >> 16)
        t, wt, vt = _cell((at.time + start) * (1 / duration), key >> 24)
        first = x * _X + y * _Y + z * _Z + t * _T + (key >> 32)
        gain = _UNIT_VARIANCE * sqrt(share / (vx * vy * vz * vt))
        for i in range(2):
            for j in range(2):
                face = gain * (wx if i else 1.0 - wx) * (wy if j else 1.0 - wy)
                for k in range(2):
                    for m in range(2):
                        weight = face * ((wz if k else 1.0 - wz) * (wt if m else 1.0 - wt))
                        bits = scramble(first + (i * _X + j * _Y + k * _Z + m * _T))
                        # Each field leads with a different byte of the hash.
                        a += weight * single(bits)
                        b += weight * single(bits << 8)
                        c += weight * single(bits << 16)
                        d += weight * single(bits << 24)
    return a, b, c, d
