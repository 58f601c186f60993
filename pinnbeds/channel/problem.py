"""Temperature and density of a transcritical channel flow from its velocity."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pinnbeds.channel.case import ChannelCase
from pinnbeds.channel.study import ChannelStudy, read_channel_study
from pinnbeds.io.case import Case
from pinnbeds.problems.base import Inputs, Problem, Progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from pinnbeds.channel.models.kinds import ChannelModel
    from pinnbeds.io.result import Result


class Tinn(Problem[ChannelStudy]):
    name = "tinn"
    _loaded: "ChannelModel | None" = None
    """The last result's model, so that frame after frame can be given without building it again."""

    def read(self, case: Case) -> Inputs[ChannelStudy]:
        return read_channel_study(case)

    def solve(self, study: ChannelStudy, seed: int, progress: Progress) -> "Result":
        from pinnbeds.channel.solve import solve

        return solve(study, seed, progress)

    def predict(
        self, result: "Result", sources: Sequence["Path | pd.DataFrame"], **options: Any
    ) -> Iterator["pd.DataFrame"]:
        from pinnbeds.channel.models.kinds import ChannelModel
        from pinnbeds.channel.predict import predict

        model = self._loaded
        if model is None or model.arrays is not result.model:
            model = self._loaded = ChannelModel(
                ChannelCase.model_validate(result.summary["case"]), result.model
            )
        return predict(model, sources, **options)

    def figures(self, result: "Result") -> dict[str, Callable[[], "Figure"]]:
        from pinnbeds.channel.figures import figures

        return figures(result)


PROBLEM = Tinn()
