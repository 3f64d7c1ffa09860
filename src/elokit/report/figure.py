"""The frame of every png or svg chart."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from elokit.model.atomic import replacing
from elokit.model.errors import require, warn
from elokit.report.terminal import printable
from elokit.report.write import extension_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Names are text, never formulas; and the same figures give the same file.
_STYLE = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "svg.hashsalt": "elokit"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML has no way to write these.


@contextmanager
def chart(path: str | os.PathLike[str], width: float, height: float) -> Iterator[Axes]:
    """Axes of this size in inches, which are saved to `path` once the block has succeeded."""
    extension = extension_of(path, ("png", "svg"))
    matplotlib = require("matplotlib", extra="plot", purpose="A chart")
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught, replacing(path) as draft:
        warnings.simplefilter("always")
        figure = Figure((width, height), dpi=130, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        figure.savefig(draft, format=extension, metadata={"Date": None} if extension == "svg" else None)
        if extension == "svg":
            draft.write_text(_NOT_XML.sub("\ufffd", draft.read_text("utf-8")), "utf-8")
    if extension == "png" and any("Glyph" in str(warning.message) for warning in caught):
        warn("The chart's font lacks some letters of these names. An svg chart uses the reader's own fonts.")


def label(name: str) -> str:
    return printable(name if len(name) <= 40 else f"{name[:39]}…")
