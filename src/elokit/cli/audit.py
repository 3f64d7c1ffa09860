"""audit."""

from __future__ import annotations

import textwrap
from itertools import groupby
from typing import Annotated, Any

import typer

from elokit.cli.groups import with_groups
from elokit.cli.options import Input, Sources
from elokit.cli.output import Format, Output
from elokit.model.errors import listing
from elokit.model.table import as_rows

_WIDTH = 100
_ACCOUNT = ("account", "balance")  # The findings that are lines of the points account.


@with_groups
def command(
    sources: Sources,
    given: Input,
    output: Output,
    limits: Annotated[
        list[float] | None,
        typer.Option("--limit", metavar="RATING", help="A prize limit to look for sandbagging under. Repeatable."),
    ] = None,
) -> None:
    """The health of a pool of ratings.

    Islands, inflation, improvers, sandbagging, sitting on a peak, farming.
    """
    from elokit.api.audit import audit

    table = audit(given.ratings(sources), limits=limits or ())
    if not output.is_for_people or output.format is not Format.TABLE:
        output.show(table, formats={"points": "+,.2f", "chance": ".1g"}, whole=True)
        return
    every = as_rows(table[: output.top or None])
    for pool, rows in groupby(every, lambda row: row.get("pool")):
        if pool is not None:
            output.remark(f"== {pool or 'No pool'} ==\n")
        output.remark(_report(list(rows)))
    if any(row["player"] and row["chance"] is not None for row in every):
        output.remark("Findings about people are statistical signs, never proof.")
    if not every:
        output.remark("Nothing was found.")
    elif not limits and any(row["finding"] in _ACCOUNT for row in every):
        output.remark("To look for sandbagging, give a prize limit, as in --limit 1800.")


def _report(rows: list[dict[str, Any]]) -> str:
    blocks = []
    short = [row["player"] for row in rows if row["finding"] == "too few games" and row["player"]]
    names = f" Fewest: {listing(short, 12)}." if short else ""
    for row in rows:
        if row["finding"] not in _ACCOUNT and not (row["finding"] == "too few games" and row["player"]):
            detail = row["detail"] + (names if row["finding"] == "too few games" else "")
            heading = ": ".join(filter(None, [row["finding"].capitalize(), row["player"]]))
            blocks.append(f"{heading}\n{textwrap.indent(textwrap.fill(detail, _WIDTH), '  ')}\n")
    account = [
        f"{row['points']:>{'+' if row['finding'] == 'account' else ''}16,.2f}  {row['detail']}"
        for row in rows
        if row["finding"] in _ACCOUNT
    ]
    return "\n".join([*(blocks or ["Nothing is amiss.\n"]), *(["Points account", *account, ""] if account else [])])
