"""Counter-based randomness: a draw is a pure function of a seed and a name.

The values are part of what a seed means, so they are the same on every machine and in every release.
"""

import hashlib
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


def keys(seeds: ArrayLike, name: str) -> NDArray[np.uint64]:
    """64 random bits for each seed, independent of those of any other seed or name."""
    counters = np.asarray(seeds, dtype=np.uint64)
    # Mixing the seed first keeps one name's stream from being a shifted copy of another's.
    return _mix(_mix(counters.ravel()) ^ _digest(name)).reshape(counters.shape)


def uniforms(seeds: ArrayLike, name: str) -> NDArray[np.float64]:
    """A uniform number for each seed, strictly between 0 and 1."""
    # With 53 bits, adding the half would round the largest value up to 1.
    return ((keys(seeds, name) >> 12).astype(np.float64) + 0.5) * 2.0**-52


def _mix(x: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One output of SplitMix64 from each state."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@lru_cache(maxsize=1 << 17)
def _digest(name: str) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), "little"))
