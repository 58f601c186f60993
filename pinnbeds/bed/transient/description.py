"""How a transient was understood, for ``pinnbeds check``."""

from collections.abc import Iterator

from pinnbeds.bed.study import Condition, Study
from pinnbeds.bed.transient.audit import audited


def described(condition: Condition, study: Study) -> Iterator[tuple[str, str]]:
    bed, state = condition.bed, condition.bed.initial_temperature
    start = (
        f"the first {len(state.values)} readings, which are not fitted" if callable(state) else f"{state:g} K"
    )
    yield "transient", f"{bed.duration:g} s, from {start}"
    for key, value in condition.inputs.items():
        if (curve := value.curve) and curve.axis == "time":
            yield (
                key,
                f"a history, between {curve.values.min():.5g} and {curve.values.max():.5g} {value.unit}",
            )
    if (found := audited(condition, study)) is None:
        yield "energy balance", "none: it needs a flow, a stated heat capacity, and a bed read along one line"
    elif found.excess > 0:
        yield "energy balance", f"fails, so the fit will give no value: {found}"
    else:
        yield "energy balance", f"{found}, which its gaps, losses and accuracies allow"
