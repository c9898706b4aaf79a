"""Stored trees, which are scored without XGBoost: to install one build of that would overwrite another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.devices import choose_device, might_repay_gpu
from riata.kernels.forests.cpu import LEAF, Forest, add_scores
from riata.learners.boosted import ubjson
from riata.runtime.loading import resolve

_SECONDS_PER_TREE = 2e-8


class Trees:
    """Raises `ValueError` for parameters that are not trees on so many features."""

    def __init__(self, parameters: bytes, feature_count: int) -> None:
        try:
            document = ubjson.decode(parameters)["learner"]
            settings, trees = document["learner_model_param"], document["gradient_booster"]["model"]["trees"]
            if int(settings["num_feature"]) != feature_count:
                raise ValueError("the trees take another number of features")
            if document["objective"]["name"] != "binary:logistic":
                raise ValueError("the trees give no log odds")
            self._forest = _forest(trees, feature_count)
            prior = float(settings["base_score"].strip("[]"))  # a list since XGBoost 3.1
        except (KeyError, TypeError, AttributeError):
            raise ValueError("these are not XGBoost's trees") from None
        with np.errstate(all="ignore"):
            self._base = -np.log(1 / np.float32(prior) - 1)

    def log_odds(self, rows: Array, device: str = "cpu") -> Array:
        """The same on either device. `auto` takes a GPU for as many rows as repay it."""
        scores, add = np.full(len(rows), self._base, np.float32), add_scores
        seconds = len(rows) * len(self._forest.roots) * _SECONDS_PER_TREE
        is_large = device == "auto" and might_repay_gpu(seconds, package="forests")
        if len(rows) and choose_device(device, large=is_large) == "cuda":
            add = resolve("riata.kernels.forests.cuda:add_scores")
        add(self._forest, rows, scores)
        return scores


def _forest(trees: Sequence[Any], feature_count: int) -> Forest:
    """The kernel checks no index, so all are checked here. Children come after their parent, so it ends."""
    roots = np.cumsum([0, *(len(tree["left_children"]) for tree in trees)], dtype=np.int32)
    tables = []
    for root, tree in zip(roots, trees, strict=False):
        left, right, feature = tree["left_children"], tree["right_children"], tree["split_indices"]
        children = np.column_stack([left, right, np.where(tree["default_left"], left, right)])
        inner, size = left != LEAF, len(left)
        is_tree = ((children > np.arange(size)[:, None]) & (children < size))[inner].all()
        is_plain = ((feature >= 0) & (feature < feature_count) & (tree["split_type"] == 0))[inner].all()
        if not (is_tree and is_plain and 0 < size == len(tree["split_conditions"])):
            raise ValueError("a tree is malformed")
        tables.append(np.column_stack([np.where(inner[:, None], root + children, LEAF), feature]))
    values = np.concatenate([tree["split_conditions"] for tree in trees], dtype=np.float32)
    return Forest(roots[:-1], np.concatenate(tables, dtype=np.int32), values)
