"""Forecasts against results as a picture: honest forecasts lie on the diagonal."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from elokit.model.atomic import replacing
from elokit.model.errors import require
from elokit.report.terminal import printable
from elokit.report.write import extension_of

if TYPE_CHECKING:
    from elokit.analysis.backtest import Backtest

_MOST_LINES = 6


def plot_calibration(result: Backtest, path: str | os.PathLike[str]) -> None:
    """Chart the first few rules of a back-test, as png or svg. A dot's area shows how many games it stands for."""
    extension = extension_of(path, ("png", "svg"))
    matplotlib = require("matplotlib", extra="plot", purpose="A chart")
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    style = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "svg.hashsalt": "elokit"}
    with matplotlib.rc_context(style), replacing(path) as draft:
        figure = Figure((7, 6), dpi=130, layout="constrained")
        axes = figure.subplots()
        lines = axes.plot([0.5, 1], [0.5, 1], ":", color="#777777")
        labels = ["as forecast"]
        for bands in result.calibration.partition_by("rules", maintain_order=True)[:_MOST_LINES]:
            expected, score, games = (bands[name].to_numpy() for name in ("expected", "score", "games"))
            lines += axes.plot(expected, score, lw=1.4)
            axes.scatter(expected, score, 4 + 400 * games / games.sum(), color=lines[-1].get_color())
            labels.append(printable(bands["rules"][0]))
        axes.set(xlabel="What the favourite was expected to score", ylabel="What the favourite scored")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(lines, labels, frameon=False, loc="upper left")
        figure.savefig(draft, format=extension, metadata={"Date": None} if extension == "svg" else None)
