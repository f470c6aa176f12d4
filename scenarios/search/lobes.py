"""Mixtures of normal lobes, fitted to weighted points among standard normal scores.

Each lobe leaves most scores as they are, and moves or narrows only those that its points show to matter: a
density that were fitted in all of a hundred dimensions would give useless weights.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

LEAST_POINTS = 4
_MOST_LOBES, _ROUNDS, _FAR_OUT, _FEW_SCORES = 12, 4, 3.0, 6

# Some draws of each lobe are wider, so that no violation just outside it carries an outsized weight.
_WIDE_SHARE, _WIDER = 0.2, 2.5


class Lobe(NamedTuple):
    shift: np.ndarray  # of every score
    active: np.ndarray  # the scores that it also reshapes,
    axes: np.ndarray  # along these columns,
    spreads: np.ndarray  # to these standard deviations
    cost: float  # the log-likelihood that its parameters could gain by chance

    def log_ratio(self, z: np.ndarray) -> np.ndarray:
        """The log of its density over the standard normal's."""
        offset = z[:, self.active] - self.shift[self.active]
        along = (offset @ self.axes) ** 2
        narrow, wide = (-0.5 * along @ sd**-2 - np.log(sd).sum() for sd in (self.spreads, self._wide))
        reshaped = np.logaddexp(narrow + math.log1p(-_WIDE_SHARE), wide + math.log(_WIDE_SHARE))
        return z @ self.shift - 0.5 * self.shift @ self.shift + 0.5 * along.sum(axis=1) + reshaped

    def move(self, z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Standard normal scores made into draws of this lobe."""
        spreads = np.where(rng.random((len(z), 1)) < _WIDE_SHARE, self._wide, self.spreads)
        z[:, self.active] = (z[:, self.active] * spreads) @ self.axes.T
        return z + self.shift

    @property
    def _wide(self) -> np.ndarray:
        return np.maximum(self.spreads, np.minimum(_WIDER * self.spreads, 1.0))


class Mixture(NamedTuple):
    lobes: Sequence[Lobe]
    shares: Sequence[float]

    def terms(self, z: np.ndarray) -> np.ndarray:
        """Each lobe's part of the density over the standard normal's, as logs by lobe and point."""
        parts = zip(self.lobes, self.shares, strict=True)
        return np.array([lobe.log_ratio(z) + math.log(share) for lobe, share in parts])


def fit_mixture(z: np.ndarray, weights: np.ndarray, split: bool = True) -> Mixture:
    # Flattened weights keep a minor region in sight, and a few heavy points from deciding everything.
    members = _group(z, np.sqrt(weights)) if split else np.ones((1, len(z)))
    masses = members @ weights
    lobes = [_fit_lobe(z, own * np.minimum(weights, _cap(own, weights))) for own in members]
    flattened = np.sqrt(masses / masses.sum()) + 0.05
    return Mixture(lobes, (flattened / flattened.sum()).tolist())


def around_each(z: np.ndarray) -> Mixture:
    """For points too few to fit. Among many scores, only those far out in a tail are taken to matter."""
    lobes = []
    for point in z:
        matters = (abs(point) > _FAR_OUT) | (len(point) <= _FEW_SCORES and abs(point).max() <= _FAR_OUT)
        if count := matters.sum():
            lobes.append(
                Lobe(point * matters, np.flatnonzero(matters), np.eye(count), np.full(count, 0.35), 0)
            )
    return Mixture(lobes, [1 / len(lobes) for _ in lobes])


def _cap(membership: np.ndarray, weights: np.ndarray) -> float:
    """Truncated importance sampling (Ionides 2008), a little more severely."""
    return 0.5 * float(membership @ weights) / math.sqrt(membership.sum())


def effective_count(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))


def _fit_lobe(z: np.ndarray, weights: np.ndarray) -> Lobe:
    count, dimensions = max(effective_count(weights), 3.0), z.shape[1]
    if np.sum(weights > 1e-3 * weights.max()) < LEAST_POINTS:
        # Strays get a lobe that changes nothing, so that they do not widen another.
        return Lobe(np.zeros(dimensions), np.zeros(0, int), np.zeros((0, 0)), np.zeros(0), 2)
    weights = weights / weights.sum()
    mean = weights @ z
    offsets = z - mean
    variance = np.maximum(weights @ offsets**2 * count / (count - 1), 1e-14)

    # Likelihood-ratio tests, each at a level that few of so many dimensions pass by chance.
    chance = math.log(dimensions) + 1.5
    matters = 0.5 * (count - 1) * (mean**2 + variance - 1 - np.log(variance)) > chance
    scaled = offsets * np.sqrt(weights[:, None] / variance * count / (count - 1))
    correlation = np.clip(scaled.T @ scaled, -1, 1)
    evidence = -0.5 * (count - 3) * np.log1p(1e-15 - correlation**2)
    linked = evidence > np.where(np.outer(matters, matters), 3.0, 2 * chance)
    np.fill_diagonal(linked, False)
    active = np.flatnonzero(matters | linked.any(axis=1))

    joined = linked[np.ix_(active, active)] | np.eye(len(active), dtype=bool)
    for _ in range(len(active).bit_length()):
        joined = joined @ joined
    sd = np.sqrt(variance[active])
    squares, axes = np.linalg.eigh(correlation[np.ix_(active, active)] * joined * np.outer(sd, sd))
    doubt = math.sqrt(1.1 + 3 * joined.sum(axis=1).max(initial=0) / count)

    # Many small shifts can matter together. They are shrunk as by James and Stein.
    rest = np.delete(mean, active)
    signal = count * (rest @ rest)
    shift = mean * (1 - len(rest) / signal if signal > len(rest) + 2.5 * math.sqrt(2 * len(rest)) else 0.0)
    cost = len(active) * chance + linked.sum() * 1.5 + 0.6 * len(rest) * shift.any() + 2
    shift[active] = mean[active]
    return Lobe(shift, active, axes, doubt * np.sqrt(np.maximum(squares, 1e-14)), cost)


def _group(z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How much each point belongs to each lobe. Lobes are split for as long as that explains the points."""
    weights = weights * effective_count(weights) / weights.sum()
    members = np.ones((1, len(z)))
    settled = 0
    while settled < len(members) < _MOST_LOBES:
        own = np.flatnonzero(members[settled] > 0.02)
        if len(own) < 2 * LEAST_POINTS:
            settled += 1
            continue
        points, shares = z[own], weights[own] * members[settled, own]
        whole, _ = _refine(points, shares, np.ones((1, len(own))), 0)
        trials = [
            _refine(points, shares, np.stack([cut, ~cut]) * 1.0, _ROUNDS) for cut in _cuts(points, shares)
        ]
        score, halves = max(trials, key=lambda trial: trial[0], default=(-math.inf, members))
        if score > whole and len(halves) == 2:
            parts = np.tile(members[settled] / 2, (2, 1))
            parts[:, own] = members[settled, own] * halves
            members = np.vstack([members[:settled], parts, members[settled + 1 :]])
        else:
            settled += 1
    return _refine(z, weights, members, _ROUNDS)[1]


def _cuts(z: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """Ways to part the points: across a lobe's first or last axis, from strays, or by a crowded range."""
    lobe = _fit_lobe(z, weights)
    offsets = (z - lobe.shift)[:, lobe.active]
    halves = [offsets @ axis > 0 for axis in lobe.axes.T[[0, -1][: len(lobe.active)]]]
    astray = abs(z[:, lobe.active] - np.median(z[:, lobe.active], axis=0))
    strays = (astray > 6 * np.median(astray, axis=0)).any(axis=1)
    return halves + [strays] * bool(strays.any()) + _crowds(z, weights / weights.sum(), lobe.active)


def _crowds(z: np.ndarray, weights: np.ndarray, active: np.ndarray) -> list[np.ndarray]:
    """The points in the ranges that are fullest beyond chance, by a scan statistic, for a few scores."""
    order = np.argsort(z, axis=0, kind="stable")
    expected, held = ndtr(np.take_along_axis(z, order, axis=0)), np.cumsum(weights[order], axis=0)
    best, ranges = np.zeros(z.shape[1]), np.zeros((2, z.shape[1]), int)
    for width in sorted({max(round(len(z) * share), LEAST_POINTS) for share in (0.06, 0.12, 0.25, 0.4)}):
        mass = np.clip(held[width:] - held[:-width], 1e-9, 1 - 1e-9)
        room = np.clip(expected[width:] - expected[:-width], 1e-12, mass)
        surprise = mass * np.log(mass / room) + (1 - mass) * np.log((1 - mass) / (1 - room))
        better = surprise.max(axis=0) > best
        best[better] = surprise.max(axis=0)[better]
        ranges[:, better] = surprise.argmax(axis=0)[better] + np.array([[0], [width + 1]])
    # The scores that the lobe already narrows are crowded anyway, so they get trials of their own.
    ranked = np.argsort(-best, kind="stable")
    narrowed = np.isin(ranked, active)
    scores = [*ranked[narrowed][:2], *ranked[~narrowed][:3]]
    return [np.isin(np.arange(len(z)), order[slice(*ranges[:, score]), score]) for score in scores]


def _refine(z: np.ndarray, weights: np.ndarray, members: np.ndarray, rounds: int) -> tuple[float, np.ndarray]:
    """Expectation and maximisation. Returns the penalised log-likelihood, and the memberships."""
    score = -math.inf
    for _ in range(rounds + 1):
        members = _peopled(members)
        lobes = [_fit_lobe(z, own * weights) for own in members]
        masses = members @ weights
        terms = Mixture(lobes, masses / masses.sum()).terms(z)
        total = np.logaddexp.reduce(terms, axis=0)
        score, members = weights @ total - sum(lobe.cost for lobe in lobes), np.exp(terms - total)
    return score, _peopled(members)


def _peopled(members: np.ndarray) -> np.ndarray:
    counts = members.sum(axis=1)
    return members[counts >= min(0.5, counts.max())]
