"""The case file of the ``tinn`` problem."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt, field_validator

from pinnbeds.channel.simulate.case import CellCounts, Reynolds
from pinnbeds.io.case import Section
from pinnbeds.io.channel.conditions import FluidInChannel

Count = Annotated[int, Field(ge=1, le=1_000_000)]
Positive = Annotated[float, Field(gt=0)]


class PlaneFiles(Section):
    """Files or patterns, relative to the case. Names sort by time."""

    train: Annotated[tuple[str, ...], Field(min_length=1)]
    test: tuple[str, ...] = ()
    columns: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)

    @field_validator("train", "test", mode="before")
    @classmethod
    def _listed(cls, patterns: object) -> object:
        return [patterns] if isinstance(patterns, str) else patterns


class RigSection(Section):
    """The simulation that makes the planes of a case without ``[data]``."""

    friction_reynolds: Reynolds | None = None
    cells: CellCounts | None = None
    flow_throughs: Annotated[float, Field(ge=1, le=500)] = 12
    """Of the training planes. The spin-up grows with it."""
    seed: Annotated[StrictInt, Field(ge=0)] = 0


class ModelSection(Section):
    kind: Literal["unet", "tinn", "network", "forest", "profile"] = "unet"
    planes: Literal["all", "one"] | None = None
    """``one`` is the paper's protocol: the central plane of the last training snapshot."""
    steps: Count | None = None
    """The U-Net's training steps, if not those that suit the data's size."""

    @property
    def on_one_plane(self) -> bool:
        return self.planes == "one" if self.planes else self.kind in ("tinn", "network", "forest")


class PaperSection(Section):
    """The ingredients of the paper's TINN, and its Table 1."""

    equation_of_state: bool = True
    wall_transform: bool = True
    localised_weighting: bool = True
    penalty_method: bool = True
    layers: Annotated[int, Field(ge=1, le=100)] = 24
    width: Annotated[int, Field(ge=1, le=1024)] = 16
    learning_rate: Positive = 1e-4
    rate_decay: Annotated[float, Field(ge=0, le=1)] = 0.5
    """In the penalty method the rate falls as this power of a weight above 1. Table 1's rate is fixed."""
    batch: Count = 64
    epochs: Count = 800
    """Of a training without the penalty method."""
    stages: Annotated[int, Field(ge=1, le=100)] = 40
    patience: Count = 10
    tolerance: Annotated[float, Field(gt=0, lt=1)] = 0.05
    physics_weight: Positive = 1e-3
    amplification: Annotated[float, Field(ge=1, le=10)] = 1.5
    wall_exponent: Positive = 0.1
    weighting_steepness: Positive = 200
    weighting_margin: Annotated[float, Field(ge=0, lt=0.5)] = 0.05


class ModelSettings(FluidInChannel):
    """What defines a model, apart from its data."""

    model: ModelSection = Field(default_factory=ModelSection)
    paper: PaperSection = Field(default_factory=PaperSection)


class ChannelCase(ModelSettings):
    problem: str = "tinn"
    data: PlaneFiles | None = None
    simulation: RigSection = Field(default_factory=RigSection)
