"""What only a transient adds to the verdict: the data's energy balance, and the spread of its front."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from pinnbeds.bed.correlations import wakao_kaguei
from pinnbeds.bed.model import State
from pinnbeds.bed.study import Study
from pinnbeds.bed.transient.audit import audited
from pinnbeds.bed.transient.course import Course, Sizes
from pinnbeds.bed.transient.flow import Meter
from pinnbeds.bed.transient.spread import Spread
from pinnbeds.bed.trust.review import Review
from pinnbeds.bed.trust.verdict import Verdict

_NOTED = 0.005


def amended(verdict: Verdict, review: Review, study: Study) -> tuple[Verdict, dict[str, Any]]:
    """The verdict on transient conditions, and their further entries in the summary."""
    setups = review.rig.setups
    if imbalances := list(_imbalances(study)):
        return replace(_withheld(verdict, study.bounds, imbalances), notes=[]), {}

    every = [Sizes(Course.of(setup.condition.bed), setup.solution.parameters) for setup in setups]
    sizes = max(every, key=lambda own: own.flows[1].sum())
    if not sizes.carried:
        return verdict, {}
    spread, entries = Spread.of(review, sizes), dict[str, Any]()
    if (
        spread.shares
        and spread.std < spread.value / 2
        and not any("cannot fit" in r for r in verdict.reasons)
    ):
        entries["front_spread"] = spread.entry()
        if len(spread.shares) > 1 and not all(verdict.estimates[name].determined for name in spread.shares):
            verdict = _withheld(verdict, spread.shares, [spread.inseparable()])
    notes = [*verdict.notes, *_moved_flows(study, review)]
    if "exchange_coefficient" not in sizes.parameters and "cannot fit" in "".join(verdict.reasons[:1]):
        lag = "; and if the solid may lag behind the fluid, list exchange_coefficient under [unknowns]"
        verdict = replace(verdict, reasons=[verdict.reasons[0] + lag, *verdict.reasons[1:]])
    if "exchange_coefficient" not in sizes.parameters and spread.shares:
        notes.append(
            f"with one temperature, {' and '.join(spread.shares)} includes the spread that comes from the "
            "solid's lag, which grows as the square of the flow: use it at this flow only"
        )
    if "exchange_coefficient" in study.bounds and verdict.estimates["exchange_coefficient"].determined:
        entries["exchange"] = exchange = _exchange(sizes.typical)
        if estimate := exchange["wakao_kaguei"]:
            notes.append(f"Wakao and Kaguei give an exchange_coefficient of {estimate:.3g} W/(m^3 K)")
    return replace(verdict, notes=notes), entries


def _withheld(verdict: Verdict, names: Collection[str], reasons: list[str]) -> Verdict:
    """With no value for some unknowns, and these reasons in place of those that begin with their names."""
    estimates = {name: replace(verdict.estimates[name], determined=False, interval=None) for name in names}
    starts = (*names, *(f"the data show only that {name}" for name in names))
    others = [reason for reason in verdict.reasons if not reason.startswith(starts)]
    return replace(verdict, reasons=[*reasons, *others], estimates=verdict.estimates | estimates)


def _imbalances(study: Study) -> Iterator[str]:
    for condition in study.conditions:
        if (found := audited(condition, study)) and found.excess > 0:
            label = f"condition {condition.name}: " * (len(study.conditions) > 1)
            yield (
                f"{label}the data's energy does not balance: {found}, so no value is given. Check the flow, "
                "the solid's density and heat capacity, the porosity and the bed's size"
            )


def _moved_flows(study: Study, review: Review) -> Iterator[str]:
    for stated, setup in zip(study.fitted, review.rig.setups, strict=True):
        if (meter := Meter.of(stated, study)) and abs(change := meter.change(setup.condition)) > _NOTED:
            yield (
                f"condition {stated.name}: "
                * (len(study.conditions) > 1)
                + f"the front moves as if the flow were {change:+.1%} from {meter.key}, and the fields and "
                "the misfit are those of that flow"
            )


def _exchange(s: State) -> dict[str, Any]:
    bed, fluid = s.bed, s.bed.fluid
    state = {"mass_flux": bed.mass_flux, "porosity": bed.porosity or 0.0}
    state |= {law: float(getattr(fluid, law)(s.T)) for law in ("viscosity", "conductivity", "heat_capacity")}
    size = bed.pebble_diameter
    return state | {"diameter": size, "wakao_kaguei": size and wakao_kaguei(diameter=size, **state)}
