"""The table of the twelve: each one's estimators as the paper sets them (its §3), and how it is stored."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..settings import Settings
from . import networks, storing

Arrays = Mapping[str, np.ndarray]
Predictor = Callable[[np.ndarray], np.ndarray]


class Job(NamedTuple):
    """One model to fit. Its inputs are standard scores, by row, step and feature."""

    inputs: np.ndarray
    targets: np.ndarray
    classifies: bool
    settings: Settings
    seed: int
    in_order: bool  # its rows are in order of time, and it will be tested on later ones
    log: Callable[[int, float, float], None]


class Method(NamedTuple):
    fit: Callable[[Job], Arrays]
    load: Callable[[Arrays, tuple[int, int], bool], Predictor]  # with an input's shape, and if it classifies


def _library(kind: str, store: Callable[..., Arrays], load: Any, **parameters: Any) -> Method:
    """`kind` names a classifier and a regressor, as in `ensemble.Bagging`."""

    def fit(job: Job) -> Arrays:
        inputs = job.inputs.reshape(len(job.inputs), -1)
        estimator = estimator_of(kind, job.classifies, job.settings, job.seed).set_params(**parameters)
        return store(estimator.fit(inputs, job.targets), inputs, job.targets)

    return Method(fit, load)


def estimator_of(kind: str, classifies: bool, settings: Settings, seed: int) -> Any:
    from importlib import import_module

    module, _, name = kind.rpartition(".")
    endings = ("C", "R") if name == "SV" else ("Classifier", "Regressor")
    estimator = getattr(import_module(module), name + endings[not classifies])()
    shared = {"n_estimators": settings.estimators, "random_state": seed % 2**31}
    return estimator.set_params(**{key: shared[key] for key in shared.keys() & estimator.get_params()})


def _network(layers: networks.Layers) -> Method:
    return Method(partial(networks.fit, layers), partial(networks.load, layers))


_AVERAGED = storing.averaged_trees, storing.load_sum

METHODS = {
    "knn": Method(lambda job: storing.neighbours(job.inputs, job.targets), storing.load_neighbours),
    "tree": _library("sklearn.tree.DecisionTree", *_AVERAGED),
    "svm": _library("sklearn.svm.SV", storing.support_vectors, storing.load_support_vectors, gamma="scale"),
    "random-forest": _library("sklearn.ensemble.RandomForest", *_AVERAGED),
    "extra-trees": _library("sklearn.ensemble.ExtraTrees", *_AVERAGED),
    "bagging": _library("sklearn.ensemble.Bagging", *_AVERAGED),
    "adaboost": _library("sklearn.ensemble.AdaBoost", storing.adaboost, storing.load_adaboost),
    "gradient-boosting": _library(
        "sklearn.ensemble.GradientBoosting", storing.boosted_trees, storing.load_boosted, learning_rate=0.1
    ),
    "lightgbm": _library(
        "lightgbm.LGBM",
        storing.lightgbm,
        storing.load_boosted,
        verbose=-1,
        deterministic=True,
        force_col_wise=True,
    ),
    "ffnn": _network(networks.feed_forward),
    "cnn": _network(networks.convolutional),
    "lstm": _network(networks.recurrent),
}
