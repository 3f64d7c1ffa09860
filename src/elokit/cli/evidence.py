"""backtest and tune."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from elokit.cli import parsing
from elokit.cli.console import say
from elokit.cli.groups import with_groups
from elokit.cli.options import RulesName, Settings, Sources, StartFile
from elokit.cli.output import Format, Output
from elokit.cli.ratings import Cluster
from elokit.cli.reading_options import Reading
from elokit.model.errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from elokit.analysis.window import Edge

_FORMATS = {"difference": "+.4f", "standard_error": ".4f", "expected": ".1%", "score": ".1%"}


@dataclass(frozen=True, kw_only=True)
class Trial:
    """The options that both commands take."""

    from_: Annotated[
        str | None,
        typer.Option("--from", metavar="DATE", help="The first day to score, or game by number. Earlier ones warm up."),
    ] = None
    until: Annotated[
        str | None, typer.Option("--until", metavar="DATE", help="The last day to score, or game by number.")
    ] = None
    settings: Settings = None
    start: StartFile = None
    cluster: Cluster = None
    reading: Reading

    def edges(self) -> tuple[Edge, Edge]:
        return _edge(self.from_), _edge(self.until)

    def executor(self) -> AbstractContextManager[Executor | None]:
        from elokit.analysis.cluster import connected

        return nullcontext() if self.cluster is None else connected(self.cluster)


def _edge(text: str | None) -> Edge:
    is_number = text is not None and text.isascii() and text.isdigit() and len(text) < 8  # 20260301 is a date.
    return int(text) if text and is_number else parsing.checked_date(text)


@with_groups
def backtest(
    sources: Sources,
    trial: Trial,
    output: Output,
    rules: Annotated[
        list[str] | None,
        typer.Option("--rules", metavar="NAME|FILE", help="Repeatable. Default: every preset that suits the games."),
    ] = None,
    calibration: Annotated[
        bool, typer.Option("--calibration", help="Show what favourites were expected to score, and what they did.")
    ] = False,
    plot: Annotated[
        str | None, typer.Option("--plot", metavar="FILE", help="Chart the calibration, as png or svg.")
    ] = None,
    predictions: Annotated[
        str | None, typer.Option("--predictions", metavar="FILE", help="Write every prediction to this file.")
    ] = None,
    odds: Annotated[
        str | None, typer.Option("--odds", metavar="WIN,DRAW,LOSS", help="Columns of bookmakers' odds, to score too.")
    ] = None,
) -> None:
    """Which rules predict these games best.

    Lower log loss is better; a coin scores 0.6931.
    """
    from elokit.api.backtest import backtest_for_call

    edges, given = trial.edges(), {"settings": parsing.settings(trial.settings), "reading": trial.reading.given()}
    with trial.executor() as executor:
        result = backtest_for_call(sources, rules or [], edges, executor, odds=odds, start=trial.start, **given)
    for note in result.notes:
        say(f"Note: {note}")
    if plot is not None:
        from elokit.report.calibration import plot_calibration

        plot_calibration(result, plot)
    if predictions is not None:
        from elokit.report.write import write

        write(result.predictions, predictions)
    output.show(result.calibration if calibration else result.scores, formats=_FORMATS, whole=True)


@with_groups
def tune(
    sources: Sources,
    trial: Trial,
    rules: RulesName = None,
    vary: Annotated[
        list[str] | None,
        typer.Option("--vary", metavar="KEY", help="Fit only these settings, as in k,home. Repeatable."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", min=0, help="The same seed gives the same rules.")] = 0,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE.toml", help="Write the tuned rules to this file.")
    ] = None,
    format: Annotated[Format, typer.Option("--format", help="csv and json hold the scores alone.")] = Format.TABLE,
) -> None:
    """Fit the rules' settings to games, and test them on later ones."""
    from elokit.analysis.tune import tuned
    from elokit.api.inputs import job_for
    from elokit.model.atomic import replacing

    if output is not None and Path(output).suffix.lower() != ".toml":
        raise UsageError(f"-o is {output!r}, but tuned rules are written as TOML. Give a name such as tuned.toml.")
    edges, names = trial.edges(), [name.strip() for text in vary or () for name in text.split(",")]
    settings = parsing.settings(trial.settings)
    job = job_for(list(sources), rules, start=trial.start, settings=settings, reading=trial.reading.given())
    # The draft is opened first, so that a folder that cannot be written to does not waste the search.
    with nullcontext() if output is None else replacing(output) as draft:
        with trial.executor() as executor:
            result = tuned(job, *edges, names, seed, executor)
        if draft is not None:
            draft.write_text(result.rules.to_toml(), encoding="utf-8")
    for note in result.notes:
        say(f"Note: {note}")
    shown = Output(format)
    if shown.is_for_people:
        shown.show(result.settings, formats={"before": ".6g", "after": ".6g"}, whole=True)
        shown.remark("")
    shown.show(result.scores, formats=_FORMATS, hidden=("three_way_log_loss", "rps"), whole=True)
    shown.remark(f"\nUse them with --rules {output}" if output else "\nTo keep these rules, add -o tuned.toml")
