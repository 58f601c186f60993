"""The ``[pores]`` table of a packed-bed case: how ``pinnbeds simulate pores`` resolves the pebbles."""

from typing import Annotated, Self

from pydantic import Field, StrictInt, field_validator, model_validator

from pinnbeds.io.case import Section
from pinnbeds.io.units import Length, Position, conversion

Count = Annotated[StrictInt, Field(ge=0, le=1_000_000)]


class PoresSection(Section):
    depth: Length | None = None
    """The bed's extent along z, which the two-dimensional model does not have. By default, its width."""
    resolution: Annotated[float, Field(ge=6, le=1000)] = 12
    """Cells across a pebble."""
    shrink: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    """The fraction by which each pebble's diameter is reduced after packing."""
    seed: Annotated[StrictInt, Field(ge=0)] = 0
    samples: Annotated[Count, Field(gt=0)] = 10_000
    outlet_samples: Count = 2_000
    packing: str | None = None
    unit: str | None = None
    """Of the lengths in ``packing``, where it states none."""
    axes: str = "xyz"
    """The file's axes that run across the bed, along the flow and in depth."""
    origin: tuple[Position, Position, Position] = (0.0, 0.0, 0.0)
    """The bed's lowest corner, in the file's own x, y and z."""

    @field_validator("unit")
    @classmethod
    def _of_length(cls, unit: str) -> str:
        conversion(unit, "m")
        return unit

    @field_validator("axes")
    @classmethod
    def _each_once(cls, axes: str) -> str:
        if sorted(axes.lower()) != list("xyz"):
            raise ValueError('should hold x, y and z once each, as "xzy" for a flow along z')
        return axes.lower()

    @model_validator(mode="after")
    def _describe_a_file(self) -> Self:
        if self.packing is None and (stray := self.model_fields_set & {"unit", "axes", "origin"}):
            raise ValueError(f"{min(stray)} describes a file of pebbles: name it as packing")
        return self
