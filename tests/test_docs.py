"""The manual's examples run, and print what it says that they print."""

import re
import shlex
import shutil

import pytest

from tests.support import ROOT, run

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def each_page(test):
    return pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)(test)


def check_console(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        assert program == "elokit", f"put `{command}` in an sh block"
        target = arguments[-1] if arguments[-2:-1] == [">"] else None
        outcome = run(*arguments[: -2 if target else None])
        assert outcome.code == 0 or any(line.startswith("Error") for line in shown), f"{command}\n{outcome.err}"
        if target:
            with open(target, "w", encoding="utf-8") as file:  # noqa: PTH123
                file.write(outcome.out)
        printed = [" ".join(line.split()) for line in (outcome.out + outcome.err).splitlines()]
        for line in shown:
            if line.strip() not in ("", "..."):
                assert " ".join(line.split()) in printed, f"{command}\n{outcome.out}{outcome.err}"


@each_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, block in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            (tmp_path / title).write_text(block, encoding="utf-8")
        elif language == "console":
            check_console(block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
