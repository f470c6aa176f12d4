"""The seeds of episodes, and those that are kept for evaluation."""

import numpy as np

# Every episode that is not given a seed has one from here to twice this, which a float64 still holds exactly.
FIRST_TRAINING_SEED = 1 << 52

# Suites count up from here: above any seed that a library picks for itself, which has at most 32 bits.
FIRST_EVALUATION_SEED = 10**12


def next_seeds(seeds: np.ndarray) -> np.ndarray:
    """The seed of the episode after each. It permutes the training seeds, so two chains never merge."""
    bits, mask = seeds.astype(np.uint64), np.uint64(FIRST_TRAINING_SEED - 1)
    bits = bits + (bits >> np.uint64(52)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(0x5851F42D4C957F2D)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits &= mask
        bits = (bits ^ (bits >> np.uint64(26))) * np.uint64(factor)
    bits &= mask
    return (bits ^ (bits >> np.uint64(26))).astype(np.int64) + FIRST_TRAINING_SEED
