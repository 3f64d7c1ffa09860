"""A part of a static site with pages of its own: a pool, or a board's window."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from elokit.model.names import FOLDED, Naming
from elokit.model.table import Columns, row_count
from elokit.report.addresses import file_stem
from elokit.report.finding import Search
from elokit.report.folder import Draft
from elokit.report.grid import plain_grid
from elokit.report.html import Frame, Link, Pager, render

ROWS_ON_A_PAGE = 500
_EVERYONE = "everyone.html"


@dataclass(frozen=True, kw_only=True)
class Section:
    """Every link is relative, so that the site works from a disk or under any address."""

    draft: Draft
    title: str
    folder: str  # Empty, or ending in a slash.
    players: Collection[str]  # Those who have a page.
    tabs: Sequence[tuple[str, str]] = ()  # The name and folder of every section.
    formats: Mapping[str, str] = field(default_factory=dict)
    naming: Naming = FOLDED
    display_names: Mapping[str, str] = field(default_factory=dict)
    pages: Sequence[tuple[str, str]] = ()  # The name and file of each further page in its menu.
    others: Sequence[tuple[str, str]] = ()  # The same for the site's other parts, from its root: a league's boards.
    base: str = ""  # The folder of the part that it belongs to, with that part's rules.

    def frame(self, file: str) -> Frame:
        root = "../" * (self.folder + file).count("/")
        players = "" if file.startswith("players/") else "players/"
        own = {text: self.folder + path for text, path in (("Standings", "index.html"), *self.pages)}
        menu = ({} if self.base else own) | dict(self.others) | {"Rules": f"{self.base}rules.html"}
        return Frame(
            title=self.title,
            home=f"{root}index.html",
            assets=root,
            player=lambda name: f"{players}{file_stem(name, self.naming)}.html" if name in self.players else None,
            shown=lambda name: self.display_names.get(name, name),
            menu=[Link(text, root + path, path == self.folder + file) for text, path in menu.items()],
            tabs=[Link(text, f"{root}{folder}index.html", folder == self.folder) for text, folder in self.tabs],
            formats=self.formats,
        )

    def search_of(self, table: Columns, key: str, total: str) -> Search | None:
        """For standings of several pages: adds one page with every name, for the Find box to lead to."""
        if row_count(table) <= ROWS_ON_A_PAGE:
            return None
        shown = {name: table[name] for name in ("rank", key, total) if name in table}
        self.add(_EVERYONE, "everyone.html", grid=plain_grid(shown, self.formats, link=self.frame(_EVERYONE).player))
        return Search(_EVERYONE)

    def add(self, file: str, template: str, **values: Any) -> None:
        self.draft.add(self.folder + file, render(template, frame=self.frame(file), **values))


def page_file(stem: str, page: int) -> str:
    """A stem holds no full stop, so one name's later pages cannot be another's first."""
    return f"{stem}.{page + 1}.html" if page else f"{stem}.html"


def pager(stem: str, page: int, pages: int, back: str = "Previous", on: str = "Next") -> Pager | None:
    if pages < 2:
        return None
    return Pager(
        f"Page {page + 1:,} of {pages:,}",
        Link(back, page_file(stem, page - 1)) if page else None,
        Link(on, page_file(stem, page + 1)) if page + 1 < pages else None,
    )


def pages_of(table: Columns, stem: str) -> Iterator[tuple[str, Columns, Pager | None]]:
    """The file, rows and pager of each page of a table. An empty table has one."""
    starts = range(0, max(row_count(table), 1), ROWS_ON_A_PAGE)
    for page, start in enumerate(starts):
        rows = {name: values[start : start + ROWS_ON_A_PAGE] for name, values in table.items()}
        yield page_file(stem, page), rows, pager(stem, page, len(starts))
