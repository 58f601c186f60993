"""``pinnbeds compare``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pinnbeds.cli.common import live_progress, overrides_option

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = {
    "T_rmse": "T rms (K)",
    "rho_rmse": "rho rms (kg/m^3)",
    "T_fluctuation_r2": "R2 of T'",
    "P_mape": "P MAPE (%)",
    "T_bulk_error": "bulk T (%)",
    "rho_bulk_error": "bulk rho (%)",
    "P_bulk_error": "bulk P (%)",
    "regime_dice": "Dice",
}


@click.command()
@click.argument("cases", nargs=-1, required=True, metavar="CASE...")
@click.option(
    "--models", metavar="A,B,...", help="The models. The default is the three baselines, tinn and unet."
)
@click.option(
    "--seeds", type=click.IntRange(1, 1000), default=5, show_default=True, help="Trainings a model."
)
@click.option("--out", type=click.Path(path_type=Path), help="A folder for every score, as CSV.")
@overrides_option
def compare(
    cases: tuple[str, ...], models: str | None, seeds: int, out: Path | None, overrides: dict[str, Any]
) -> None:
    """Compare the channel's models over several seeds.

    The models are profile, forest, network, tinn and unet. tinn-fixed-rate is the paper's Table 1 as
    printed, of which tinn-no-eos, tinn-no-walls, tinn-no-localisation, tinn-half-stages, tinn-first-weight
    and tinn-last-weight each change one ingredient. Add :one or :all to train on one plane or on all. The
    paper's models take one.
    """
    from pinnbeds.channel import compare as comparison
    from pinnbeds.io.case import read_case
    from pinnbeds.io.outputs import check_destination, replacing
    from pinnbeds.io.result_csv import write_csv

    labels = [label.strip().lower() for label in models.split(",")] if models else comparison.DEFAULT_MODELS
    if out:
        check_destination(out, "compare", ["comparison.csv", "seeds.csv"])
    with live_progress() as progress:
        scores = comparison.compare([read_case(case, overrides) for case in cases], labels, seeds, progress)
    summary = comparison.summarised(scores)
    for case, rows in summary.groupby("case"):
        click.echo(f"{case}: errors on the test planes, as mean +- standard deviation\n{_table(rows)}\n")
    if out:
        with replacing(out, "compare") as stage:
            write_csv(summary, stage.path("comparison.csv"))
            write_csv(scores, stage.path("seeds.csv"))
        click.echo(f"Every score: {out / 'comparison.csv'}")


def _table(summary: "pd.DataFrame") -> str:
    from pinnbeds.report.text import TextTable, aligned

    def cell(rows: "pd.DataFrame") -> str:
        return "".join(
            f"{round(row.mean, 9):z.3g}" + (f" +- {round(row.std, 9):.2g}" if row.seeds > 1 else "")
            for row in rows.itertuples()
        )

    lines = [
        [str(model), str(rows["planes"].iloc[0]), *(cell(rows[rows["score"] == score]) for score in _SHOWN)]
        for model, rows in summary.groupby("model", sort=False)
    ]
    return aligned(TextTable(["model", "planes", *_SHOWN.values()], lines))
