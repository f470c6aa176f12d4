"""The trees of scikit-learn and LightGBM as plain arrays, which outlast those libraries' versions."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .kernels.trees import add_leaves

_ABREAST = 16

# A leaf's `left` is 0. `number` is its value, or a split's threshold.
NODE = np.dtype([("feature", "i4"), ("left", "i4"), ("right", "i4"), ("number", "f4")])


def _nodes(feature: Any, left: Any, right: Any, threshold: Any, value: Any) -> np.ndarray:
    """Thresholds are rounded down, so that a single-precision input takes the same side."""
    nodes, is_leaf = np.zeros(len(feature), NODE), np.asarray(left) <= 0
    for name, values in {"feature": feature, "left": left, "right": right}.items():
        nodes[name] = np.where(is_leaf, 0, values)
    near = np.asarray(threshold, np.float32)
    below = np.where(near > np.asarray(threshold), np.nextafter(near, np.float32("-inf")), near)
    nodes["number"] = np.where(is_leaf, value, below)
    return nodes


def from_sklearn(estimator: Any, values: np.ndarray) -> np.ndarray:
    tree = estimator.tree_
    return _nodes(tree.feature, tree.children_left, tree.children_right, tree.threshold, values)


def from_lightgbm(booster: Any, weight: float = 1.0) -> list[np.ndarray]:
    trees = []
    for tree in booster.dump_model()["tree_info"]:
        queue, rows = [tree["tree_structure"]], []
        for node in queue:
            if "leaf_value" in node:
                rows.append((0, 0, 0, 0.0, weight * node["leaf_value"]))
            else:
                rows.append((node["split_feature"], len(queue), len(queue) + 1, node["threshold"], 0.0))
                queue += [node["left_child"], node["right_child"]]
        trees.append(_nodes(*zip(*rows, strict=True)))
    return trees


def stored(trees: Iterable[np.ndarray]) -> dict[str, np.ndarray]:
    trees = list(trees)
    sizes = [len(tree) for tree in trees]
    nodes, roots = np.concatenate(trees), np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    for side in ("left", "right"):
        nodes[side] += np.repeat(roots, sizes) * (nodes[side] > 0)
    return {"nodes": nodes, "roots": roots}


class Forest:
    def __init__(self, arrays: Mapping[str, np.ndarray], features: int) -> None:
        """Raises ValueError unless every path leads on to a leaf, through so many features."""
        self._nodes, self._roots = nodes, roots = np.array(arrays["nodes"]), np.array(arrays["roots"], "i4")
        if nodes.dtype != NODE or nodes.ndim != 1 or roots.ndim != 1 or not len(roots):
            raise ValueError("its trees are not those of this version")
        splits = np.flatnonzero(nodes["left"])
        ranges = [
            (roots, 0, len(nodes)),
            (nodes["feature"], 0, features),
            *((nodes[side][splits], splits + 1, len(nodes)) for side in ("left", "right")),
        ]
        if not all(((low <= values) & (values < end)).all() for values, low, end in ranges):
            raise ValueError("its trees do not fit together")
        leaves = np.flatnonzero(nodes["left"] == 0)
        nodes["left"][leaves] = nodes["right"][leaves] = leaves

    def each(self, rows: np.ndarray) -> np.ndarray:
        """By row and tree."""
        return self._added(rows, len(self._roots))

    def total(self, rows: np.ndarray) -> np.ndarray:
        return self._added(rows, 1)[:, 0]

    def _added(self, rows: np.ndarray, columns: int) -> np.ndarray:
        out, places = np.zeros((len(rows), columns)), np.empty(_ABREAST, np.intp)
        add_leaves(self._nodes, self._roots, np.ascontiguousarray(rows, np.float32), places, out)
        return out
