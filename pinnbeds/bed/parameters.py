"""What pinnbeds must know of a parameter. The table of them is in ``laws.py``."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pinnbeds.bed.model import Bed

Parameters = Mapping[str, Any]
"""Values by name. A law whose parameter is not among them is left out of the model."""


@dataclass(frozen=True)
class Typical:
    """Rough sizes in a study, from which each parameter takes its scale."""

    bed: "Bed"
    """That of the fastest condition."""
    temperature: float
    rise: float
    """The range of the temperatures."""
    permeability: float
    conductivity: float

    @property
    def carried(self) -> float:
        """The heat that the flow carries, per area and kelvin."""
        return self.bed.heat_capacity_flux()


@dataclass(frozen=True)
class Parameter:
    name: str
    unit: str
    meaning: str
    measurement: str
    """What determines it."""
    scale: Callable[[Typical], float]
    """A positive parameter starts here and trains as a logarithm. Others train in steps of this."""
    possible: tuple[float, float]
    """No packed bed has a value outside this."""
    acts: Callable[["Bed"], bool]
    """Whether the bed has a place for its law."""
    sign: Literal["positive", "not negative", "any"] = "not negative"
    zero_allowed: bool = False
    """Whether a case may state a positive parameter as zero."""
    start: float = 0.0
    """The share of its scale at which one that may vanish starts."""
    small: float = 0.1
    """The share of its scale below which a value that may vanish is as good as zero."""
    absent: Callable[[Parameters], float] | None = lambda parameters: 0.0
    """The value that a case implies by leaving it out. With None, it is no rival to the case's model."""
    needs: tuple[str, ...] = ()
    """The other keys of the case that its law uses."""
    remedy: str = ""
    """How to give it a place, if making it unknown without one is a mistake in the case."""
    section: str = "parameters"
    """The table of the case that states its value."""

    @property
    def key(self) -> str:
        return f"{self.section}.{self.name}"

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf if self.sign == "any" else 0.0, math.inf
