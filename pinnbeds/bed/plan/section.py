"""The ``[plan]`` table of a packed-bed case: where ``pinnbeds plan`` may put sensors."""

from typing import Annotated

from pydantic import Field, StrictInt

from pinnbeds.io.case import Section
from pinnbeds.io.units import Position


class PlanSection(Section):
    across: tuple[Position, Position] | None = None
    """The least and greatest radius, or distance from a slab's left wall."""
    along: tuple[Position, Position] | None = None
    """The same from the inlet face."""
    spacing: Annotated[Position, Field(ge=0)] | None = None
    """The least distance between two sensors."""
    scans: Annotated[StrictInt, Field(ge=2, le=200)] = 50
    """The readings of each sensor, evenly spread over a transient."""
