"""The penalty method: train, raise the physics weight, train again (Masclans et al., Eqs. 16 and 17)."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class PenaltyMethod:
    """Physics weights ``start * factor**k`` for at most ``stages`` stages."""

    start: float
    factor: float
    stages: int

    def run(self, train: Callable[[float], bool]) -> bool:
        """Call ``train(weight)`` for each stage until it says that the answer has settled, if it does."""
        return any(train(self.start * self.factor**stage) for stage in range(self.stages))
