"""What the optimiser needs of a model: to be linearised about a state, with its weights eliminated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pinnbeds.training.formulation import Term, Unknown


@dataclass
class Linearisation:
    """A model about one state, to first order in a step ``d_theta`` of its unknowns.

    The physics is best satisfied by moving the weights by ``response @ [1, d_theta]``, after which the
    residuals of the observations ``terms[k]`` are ``blocks[k] @ [1, d_theta]``. The defaults suit a model
    that solves for its own weights.
    """

    terms: list[Term]
    blocks: list[np.ndarray]
    physics_loss: float = 0.0
    defect: float = 0.0
    """The norm of the part of the physics residual that better weights would remove."""
    response: np.ndarray = field(default_factory=lambda: np.zeros((0, 1)))
    ridge_loss: float = 0.0
    """What the physics loss may rise by in return for smaller weights."""

    def relaxed(self, precisions: list[float], weight: float) -> tuple[np.ndarray, np.ndarray | float]:
        """At a finite physics ``weight``, the response, and what it takes off the data's quadratic form."""
        return self.response, 0.0

    def observed(self) -> list[np.ndarray]:
        """The observations' residuals before the weights move."""
        return [block[:, 0] for block in self.blocks]


class Trainable(Protocol):
    weights: np.ndarray

    @property
    def unknowns(self) -> Sequence[Unknown]: ...

    @property
    def variables(self) -> Mapping[str, Any]:
        """The ``dde.Variable`` that holds each unknown's ``theta``."""

    def linearise(self, weights: np.ndarray, theta: np.ndarray, final: bool = False) -> Linearisation | None:
        """None if a residual is not finite. The ``final`` ones decide whether the fit has settled."""
