"""The server parses, calls and words. Transactions and arithmetic belong to the layers beneath it."""

import re

import pytest

from elokit.model.remedies import option, rule_setting
from elokit.server.remedies import FIELD_LABELS, for_api, for_page
from tests.support import ROOT

SOURCE = ROOT / "src" / "elokit"


def files_with(pattern, folder):
    return [path.name for path in folder.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8"))]


def test_the_server_opens_no_transaction_and_handles_no_arrays():
    forbidden = r"league\.handle|\._database|\bTransaction\b|\b(reading|writing)\(|(import|from) (numpy|sqlalchemy)"
    assert files_with(forbidden, SOURCE / "server") == []
    assert files_with(forbidden, SOURCE / "league")


def test_only_ratings_knows_what_it_holds():
    assert files_with(r"\._rated\b", SOURCE) == ["ratings.py"]


@pytest.mark.parametrize(
    ("remedy", "on_a_page", "in_the_api"),
    [
        (option(skip_bad=True), "“Skip bad rows”", "skip_bad=true"),
        (option(dates="dmy"), "Day first under “Dates”", "dates=dmy"),
        (option(column={"score": "Total"}), "score=Total under “Columns”", "column.score=Total"),
        (option(sheet=..., lower_wins=True), "“Sheet” and “A lower score wins”", "sheet, lower_wins=true"),
        (option(pool=...), "pool", "pool"),
        (rule_setting(k=20), "settings.k=20", "settings.k=20"),
    ],
)
def test_a_remedy_is_a_field_on_a_page_and_a_parameter_in_the_api(remedy, on_a_page, in_the_api):
    assert for_page(f"Give {remedy}.") == f"Give {on_a_page}."
    assert for_api(f"Give {remedy}.") == f"Give {in_the_api}."


def test_each_field_that_a_remedy_names_is_on_the_form():
    form = (SOURCE / "server" / "pages" / "templates" / "upload.html").read_text(encoding="utf-8")
    assert [name for name, label in FIELD_LABELS.items() if label not in form or f'"{name}"' not in form] == []
