"""Differences between the network and the finite-element solver."""

from collections.abc import Iterator, Sequence

import numpy as np

from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.substitution import Substitution

REFINE, DISTRUST = 7e-4, 3e-3
"""Disagreements past which the network is refined, and past which the answer is refused."""
_NEGLIGIBLE = 0.3
"""In standard errors. A shift this large widens them by 4 %."""
_DISCORD = "the network and the finite-element solver disagree"
_REMEDY = "the flow may be too fast for its thin layers to be resolved, or an unknown too faint in the data"


def shift(review: Review, checks: Sequence[Substitution]) -> np.ndarray:
    """How far the trained variables would move if the solver's fields took the network's place."""
    gaps = (c.solver - c.network for check in checks for c in check.comparisons)
    return review.fit.estimator.gain @ review.rig.by_series(lambda *_: next(gaps))


def in_unknowns(review: Review, moves: np.ndarray, allowance: float) -> Iterator[str]:
    """Those above ``allowance`` that the standard errors do not dwarf."""
    for name, n in review.sought.items():
        share = abs(moves[n]) * review.relative[n]
        if (
            not review.weak[n]
            and share > allowance
            and abs(moves[n]) > _NEGLIGIBLE * review.fit.budget.std[n]
        ):
            yield f"{_DISCORD}, by {share:.2%} of {name}: {_REMEDY}"


def in_fields(checks: Sequence[Substitution], allowance: float) -> Iterator[str]:
    if not (worst := np.max([check.disagreement for check in checks])) < 3 * allowance:
        yield f"{_DISCORD}, by {worst:.2%} of a field's range"
