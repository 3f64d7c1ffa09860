"""Forecasts against results as a picture: honest forecasts lie on the diagonal."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from elokit.report.figure import chart
from elokit.report.terminal import printable

if TYPE_CHECKING:
    from elokit.analysis.backtest import Backtest

_MOST_LINES = 6


def plot_calibration(result: Backtest, path: str | os.PathLike[str]) -> None:
    """Chart the first few rules of a back-test, as png or svg. A dot's area shows how many games it stands for."""
    with chart(path, 7, 6) as axes:
        from matplotlib.ticker import PercentFormatter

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
        axes.legend(lines, labels, frameon=False, loc="upper left")
