"""Ratings over time as a picture."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from elokit.engine.ratings import Ratings, rated_pools
from elokit.model.atomic import replacing
from elokit.model.errors import DataError, UsageError, require, warn
from elokit.report.terminal import printable
from elokit.report.write import extension_of

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999933")
_DASHES = ("-", "--", ":", "-.")
_FITTED_BY_DEFAULT = 20


def plot(ratings: Ratings, path: str | os.PathLike[str], *, players: Sequence[str] = ()) -> None:
    """Chart these players, or else the leaders, as png or svg. A fit has no past, so its chart shows intervals."""
    extension = extension_of(path, ("png", "svg"))
    if not isinstance(ratings, Ratings):
        raise UsageError(f"cannot chart a {type(ratings).__name__}. Give the result of elokit.rate.")
    matplotlib = require("matplotlib", extra="plot", purpose="A chart")
    from matplotlib.figure import Figure

    players = [players] if isinstance(players, str) else list(players)
    pool, is_fit = rated_pools(ratings).pool_of(*players), not ratings.rules.changes_by_game
    ratings = ratings.pool(pool.name)
    leaders = islice(ratings, _FITTED_BY_DEFAULT if is_fit else len(_COLOURS))
    names = list(dict.fromkeys(ratings[player].player for player in players or leaders))
    if not len(pool.games):
        raise DataError("there are no games to chart.")
    # Names are text, never formulas; and the same ratings give the same file.
    style = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "svg.hashsalt": "elokit"}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught, replacing(path) as draft:
        warnings.simplefilter("always")
        figure = Figure((9, max(5, len(names) * 0.25)), dpi=130, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(printable(pool.name), loc="left")
        if is_fit:
            _draw_intervals(axes, ratings, names)
        else:
            _draw_lines(axes, ratings.history(), names)
        figure.savefig(draft, format=extension, metadata={"Date": None} if extension == "svg" else None)
    if extension == "png" and any("Glyph" in str(warning.message) for warning in caught):
        warn("The chart's font lacks some letters of these names. An svg chart uses the reader's own fonts.")


def _draw_lines(axes: Axes, history: pl.DataFrame, names: Sequence[str]) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    is_dated = not history["date"].has_nulls() and history["date"].n_unique() > 2
    history = history.with_columns(x=history["date"] if is_dated else history["game"].rle_id() + 1)
    lines = []
    for index, name in enumerate(names):
        own = history.filter(player=name)
        x, colour = own["x"].to_numpy(), _COLOURS[index % len(_COLOURS)]
        ratings = np.concatenate([own["before"].to_numpy()[:1], own["after"].to_numpy()])
        dash = _DASHES[index // len(_COLOURS) % len(_DASHES)]
        lines += axes.plot(np.concatenate([x[:1], x]), ratings, dash, color=colour, lw=1.6, marker="o", markevery=[-1])
        if "lower" in own.columns:
            axes.fill_between(x, own["lower"].to_numpy(), own["upper"].to_numpy(), color=colour, alpha=0.1, lw=0)
    if is_dated:
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))  # type: ignore[no-untyped-call]
    axes.set(xlabel="" if is_dated else "Game", ylabel="Rating")
    axes.grid(axis="y", color="#e6e6e6")
    axes.legend(lines, [_label(name) for name in names], frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _draw_intervals(axes: Axes, ratings: Ratings, names: Sequence[str]) -> None:
    rows, heights = [ratings[name] for name in names], -np.arange(len(names))
    lower, rating, upper = np.array([(row.lower, row.rating, row.upper) for row in rows], float).T
    axes.hlines(heights, lower, upper, color=_COLOURS[0], alpha=0.45, lw=3)
    axes.plot(rating, heights, "o", color=_COLOURS[0])
    axes.set_yticks(heights, [_label(name) for name in names])
    axes.set_xlabel("Rating, with its 95% interval")
    axes.grid(axis="x", color="#e6e6e6")


def _label(name: str) -> str:
    return printable(name if len(name) <= 40 else f"{name[:39]}…")
