import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elokit.model.remedies import as_flags, option, reworded, rule_setting


@pytest.mark.parametrize(
    ("written", "python", "flags"),
    [
        (option(skip_bad=True), "`skip_bad=True`", "--skip-bad"),
        (option(from_=...), "`from_=...`", "--from"),
        (option(column={"a": "Home side"}), "`column={'a': 'Home side'}`", "--column 'a=Home side'"),
        (option(column={"kind": ...}), "`column={'kind': ...}`", "--column kind=..."),
        (option(sheet=["May", "June"], dnf="last"), None, "--sheet May --sheet June --dnf last"),
        (rule_setting(time_check=False), "`rules(..., time_check=False)`", "--set time_check=false"),
    ],
)
def test_an_option_is_worded_for_python_and_for_the_shell(written, python, flags):
    assert python in (None, written)
    assert reworded(f"Give {written}.", as_flags) == f"Give {flags}."


@given(st.text(min_size=1, max_size=30))
def test_any_header_reaches_the_shell_as_one_word(header):
    assert shlex.split(reworded(option(column={"a": header}), as_flags)) == ["--column", f"a={header}"]


@pytest.mark.parametrize("text", ["`elokit rate`", "`a=b`", "`a=1)+f(`", "`a=open('x')`"])
def test_other_text_between_backticks_is_left_alone(text):
    assert reworded(text, as_flags) == text
