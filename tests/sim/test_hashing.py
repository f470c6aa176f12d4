import hashlib

import numpy as np
from scipy import stats

from offing.sim import hashing

SEEDS = np.arange(100_000, dtype=np.uint64)


def splitmix64(state):
    z = (state + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def test_keys_follow_splitmix64_and_blake2b():
    assert splitmix64(0) == 0xE220A8397B1DCDAF  # the generator's well-known first output
    digest = int.from_bytes(hashlib.blake2b("brouillard é".encode(), digest_size=8).digest(), "little")
    seeds = [0, 1, 2**63, 2**64 - 1]
    assert hashing.keys(seeds, "brouillard é").tolist() == [splitmix64(splitmix64(s) ^ digest) for s in seeds]


def test_draws_never_change_between_releases():
    assert hashing.keys([0, 7], "weather.wind.speed").tolist() == [7366726053408699559, 12906490440552922541]
    assert hashing.uniforms([0, 7], "weather.wind.speed").tolist() == [
        0.39935101956056396,
        0.6996622487405436,
    ]


def test_a_draw_does_not_depend_on_the_batch():
    batch = hashing.uniforms(SEEDS[:12].reshape(3, 4), "a")
    assert batch.shape == (3, 4)
    assert batch[1, 3] == hashing.uniforms(7, "a")


def test_extreme_keys_stay_strictly_inside_the_unit_interval(monkeypatch):
    monkeypatch.setattr(hashing, "keys", lambda seeds, name: np.array([0, 2**64 - 1], dtype=np.uint64))
    low, high = hashing.uniforms([0, 1], "a")
    assert 0 < low < high < 1


def test_consecutive_seeds_and_similar_names_are_independent_and_uniform():
    a, b = hashing.uniforms(SEEDS, "storms.0"), hashing.uniforms(SEEDS, "storms.1")
    assert stats.kstest(a, "uniform").pvalue > 0.001
    for x, y in ((a[:-1], a[1:]), (a, b)):
        assert stats.chisquare(np.histogram2d(x, y, bins=16)[0].ravel()).pvalue > 0.001
