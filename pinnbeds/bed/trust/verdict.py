"""Why the unknowns cannot be trusted, in sentences that say what to do."""

from collections.abc import Iterator, Mapping

import numpy as np

from pinnbeds.bed.laws import PARAMETERS
from pinnbeds.bed.trust.estimates import Estimate
from pinnbeds.bed.trust.substitution import Substitution

_MEASUREMENTS = {name: parameter.measurement for name, parameter in PARAMETERS.items()}
_SEPARATIONS = {
    frozenset({"permeability", "forchheimer"}): _MEASUREMENTS["forchheimer"],
    frozenset({"conductivity", "heat_source"}): f"{_MEASUREMENTS['heat_source']}, or the heat flux at a wall",
    frozenset({"conductivity", "wall_coefficient"}): _MEASUREMENTS["wall_coefficient"],
    frozenset({"permeability", "conductivity"}): "temperatures inside the bed",
}
_DISCORD = "the network and the finite-element solver disagree"
_REMEDY = "the flow may be too fast for its thin layers to be resolved, or an unknown too faint in the data"


def undetermined(found: Mapping[str, Estimate]) -> Iterator[str]:
    left = [name for name, estimate in found.items() if not estimate.determined]
    while left:
        tied = [name for name in left if abs(found[left[0]].correlation[name]) > 0.95 or name == left[0]]
        left = [name for name in left if name not in tied]
        remedy = _SEPARATIONS.get(frozenset(tied)) or "; and ".join(_MEASUREMENTS[name] for name in tied)
        if len(tied) == 1:
            yield f"{tied[0]} is undetermined by these data: measure {remedy}, or give its value"
        else:
            yield (
                f"{' and '.join(tied)} are undetermined, since the data cannot tell them apart: "
                f"measure {remedy}, or give the value of one"
            )


def bounded(found: Mapping[str, Estimate]) -> Iterator[str]:
    for name, estimate in found.items():
        # No inertial drag is an answer, and not a limit that held the fit back.
        if estimate.bound and estimate.determined and (name, estimate.value) != ("forchheimer", 0.0):
            yield f"{name} stopped at its {estimate.bound} bound, and the data go past it: widen it"


def discord(found: Mapping[str, Estimate], checks: list[Substitution], allowance: float) -> Iterator[str]:
    """Differences between network and solver above ``allowance``, that the standard errors do not dwarf."""
    for name, e in found.items():
        if e.determined and abs(e.shift) > max(allowance * e.size, 100 * allowance * e.std):
            yield f"{_DISCORD}, by {abs(e.shift) / e.size:.2%} of {name}: {_REMEDY}"
    if not (worst := np.max([check.disagreement for check in checks])) < 3 * allowance:
        yield f"{_DISCORD}, by {worst:.2%} of a field's range"
