"""The paper's random forest (its Table 1), kept as plain arrays."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models.features import Scaling, training_points
from pinnbeds.channel.models.fields import Arrays, Estimator, Learnt
from pinnbeds.channel.models.profile import Profile
from pinnbeds.io.arrays import prefixed, under
from pinnbeds.io.channel import Plane
from pinnbeds.problems.base import Progress

_MOST_POINTS = 32_768
"""Drawn for each tree. A fully grown tree has about as many nodes."""


def train(settings: ModelSettings, planes: Sequence[Plane], seed: int, progress: Progress) -> Learnt:
    scaling, inputs, targets = training_points(planes, settings.channel.height)
    progress("Growing the forest")
    forest = RandomForestRegressor(
        48, max_features=2, max_samples=min(len(inputs), _MOST_POINTS), random_state=seed
    )
    return Learnt(prefixed("scaling", scaling.arrays) | flattened(forest.fit(inputs, targets)))


def flattened(forest: RandomForestRegressor) -> Arrays:
    """The nodes of all trees in one list. A leaf has a negative feature."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.c_[t.children_left, t.children_right] + root for t, root in zip(trees, roots, strict=True)]
    return {
        "roots": roots,
        "children": np.vstack(children).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int8),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": np.vstack([tree.value[..., 0] for tree in trees]).astype(np.float32),
    }


def regress(nodes: Arrays, inputs: np.ndarray) -> np.ndarray:
    total = np.zeros((len(inputs), 2))
    for root in nodes["roots"]:
        node, moving = np.full(len(inputs), root), np.arange(len(inputs))
        while (moving := moving[nodes["feature"][node[moving]] >= 0]).size:
            here = node[moving]
            right = inputs[moving, nodes["feature"][here]] > nodes["threshold"][here]
            node[moving] = nodes["children"][here, right.astype(int)]
        total += nodes["value"][node]
    return total / len(nodes["roots"])


def load(settings: ModelSettings, profile: Profile, arrays: Arrays) -> Estimator:
    scaling = Scaling(**under("scaling", arrays))
    return partial(scaling.estimate, height=profile.height, regress=partial(regress, arrays))
