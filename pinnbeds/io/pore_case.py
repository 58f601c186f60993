"""The ``[pores]`` table of a packed-bed case: how ``pinnbeds simulate pores`` resolves the pebbles."""

from typing import Annotated

from pydantic import Field

from pinnbeds.io.case import Section
from pinnbeds.io.units import Length


class PoresSection(Section):
    depth: Length | None = None
    """The bed's extent along z, which the two-dimensional model does not have. By default, its width."""
    seed: Annotated[int, Field(ge=0)] = 0
