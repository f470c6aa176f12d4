"""Fitted estimators as plain arrays, and predicting from those. A classifier gives its chance of a yes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from ..forest import Forest, from_lightgbm, from_sklearn, stored

Arrays = Mapping[str, np.ndarray]
Predictor = Callable[[np.ndarray], np.ndarray]
Shape = tuple[int, int]

_NEIGHBOURS = 7


def _flat(inputs: np.ndarray) -> np.ndarray:
    return inputs.reshape(len(inputs), -1)


def _values(tree: Any) -> np.ndarray:
    """Of each node: its mean, or its share of yes."""
    return tree.tree_.value[:, 0, -1]


def averaged_trees(estimator: Any, *_: np.ndarray) -> Arrays:
    trees = getattr(estimator, "estimators_", [estimator])
    return stored(from_sklearn(tree, _values(tree) / len(trees)) for tree in trees)


def load_sum(arrays: Arrays, shape: Shape, classifies: bool) -> Predictor:
    forest = Forest(arrays, shape[0] * shape[1])
    return lambda inputs: forest.total(_flat(inputs))


def boosted_trees(estimator: Any, inputs: np.ndarray, _: np.ndarray) -> Arrays:
    trees, rate = estimator.estimators_[:, 0], estimator.learning_rate
    whole = getattr(estimator, "decision_function", estimator.predict)(inputs[:1])[0]
    start = (whole - rate * sum(tree.predict(inputs[:1])[0] for tree in trees)) / len(trees)
    return stored(from_sklearn(tree, rate * _values(tree) + start) for tree in trees)


def lightgbm(estimator: Any, *_: np.ndarray) -> Arrays:
    return stored(from_lightgbm(estimator.booster_))


def load_boosted(arrays: Arrays, shape: Shape, classifies: bool) -> Predictor:
    total = load_sum(arrays, shape, classifies)
    return (lambda inputs: expit(total(inputs))) if classifies else total


def adaboost(estimator: Any, *_: np.ndarray) -> Arrays:
    trees = estimator.estimators_
    weights = estimator.estimator_weights_[: len(trees)]
    is_vote = hasattr(estimator, "classes_")
    leaves = [np.where(_values(tree) > 0.5, 1, -1) if is_vote else _values(tree) for tree in trees]
    return {**stored(map(from_sklearn, trees, leaves)), "weights": weights / (weights.sum() or 1)}


def load_adaboost(arrays: Arrays, shape: Shape, classifies: bool) -> Predictor:
    forest, weights = Forest(arrays, shape[0] * shape[1]), arrays["weights"]

    def predict(inputs: np.ndarray) -> np.ndarray:
        said = forest.each(_flat(inputs))
        if classifies:
            return expit(2 * (said * weights).sum(axis=1))
        order, rows = said.argsort(axis=1), np.arange(len(said))
        median = (weights[order].cumsum(axis=1) >= 0.5).argmax(axis=1)
        return said[rows, order[rows, median]]

    return predict


def neighbours(inputs: np.ndarray, targets: np.ndarray) -> Arrays:
    return {"inputs": _flat(inputs), "targets": targets}


def load_neighbours(arrays: Arrays, shape: Shape, classifies: bool) -> Predictor:
    from sklearn.neighbors import KNeighborsRegressor

    estimator = KNeighborsRegressor(min(_NEIGHBOURS, len(arrays["targets"])))
    estimator.fit(arrays["inputs"].astype(float), arrays["targets"])
    return lambda inputs: estimator.predict(_flat(inputs).astype(float))


def support_vectors(estimator: Any, inputs: np.ndarray, targets: np.ndarray) -> Arrays:
    """A classifier's margin becomes a chance by Platt's scaling, with a half where the margin is 0."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    gain = 1.0
    if hasattr(estimator, "classes_"):
        margins: Any = cross_val_predict(estimator, inputs, targets, cv=3, method="decision_function")
        gain = max(LogisticRegression(fit_intercept=False).fit(margins[:, None], targets).coef_.item(), 0.01)
    return {
        "vectors": estimator.support_vectors_.astype(np.float32),
        "weights": gain * estimator.dual_coef_[0],
        "offset": gain * estimator.intercept_,
        "gamma": np.array(1 / (inputs.shape[1] * (inputs.var(dtype=float) or 1))),
    }


def load_support_vectors(arrays: Arrays, shape: Shape, classifies: bool) -> Predictor:
    vectors = arrays["vectors"].astype(float)
    lengths = np.square(vectors).sum(axis=1)

    def predict(inputs: np.ndarray) -> np.ndarray:
        rows = _flat(inputs).astype(float)
        distances = np.square(rows).sum(axis=1)[:, None] + lengths - 2 * rows @ vectors.T
        margins = np.exp(-arrays["gamma"] * distances) @ arrays["weights"] + arrays["offset"]
        return expit(margins) if classifies else margins

    return predict
