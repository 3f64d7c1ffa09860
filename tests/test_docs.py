"""The manual's examples run, and print what it says that they print."""

import re
import shlex
import shutil
from unittest import mock

import pytest
import yaml

import elokit
from elokit.systems.loader import preset_names
from tests.support import ROOT, run
from tools import reference

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
MOST_WORDS = 30_000
# These need root, systemd or Docker. The one guide that has them says that they are untested.
SYSTEM_COMMANDS = {"useradd", "python3", "cp", "journalctl", "docker"}


def each_page(test):
    return pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)(test)


def text_of(page):
    return page.read_text(encoding="utf-8")


def visit_once(app, listener, **options):
    from fastapi.testclient import TestClient

    assert TestClient(app).get("/health").status_code == 200


def run_example(arguments):
    if arguments[0] != "serve":
        return run(*arguments)
    with mock.patch("elokit.server.running.run", visit_once):
        return run(*arguments, "--host", "127.0.0.1", "--port", "0")  # Of an option given twice, the last holds.


def check_console(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        assert program == "elokit", f"put `{command}` in an sh block"
        target = arguments[-1] if arguments[-2:-1] == [">"] else None
        outcome = run_example(arguments[: -2 if target else None])
        assert outcome.code == 0 or any(line.startswith("Error") for line in shown), f"{command}\n{outcome.err}"
        if target:
            with open(target, "w", encoding="utf-8") as file:  # noqa: PTH123
                file.write(outcome.out)
        printed = [" ".join(line.split()) for line in (outcome.out + outcome.err).splitlines()]
        for line in shown:
            if line.strip() not in ("", "..."):
                assert " ".join(line.split()) in printed, f"{command}\n{outcome.out}{outcome.err}"


def check_shell(block, page):
    """In the README and the guides, a command is run here or by CI."""
    for line in filter(None, block.replace("\\\n", " ").splitlines()):
        words = shlex.split(line, comments=True)
        if words[0] == "elokit":
            check_console(f"$ {line}")
        elif words[0] == "make":
            assert shlex.join(words) in text_of(ROOT / ".ci" / "run").splitlines()
        else:
            assert page.name == "online.md" and words[0] in SYSTEM_COMMANDS, f"nothing runs `{line}`"


@each_page
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, block in FENCE.findall(text_of(page)):
        if title:
            (tmp_path / title).write_text(block, encoding="utf-8")
        elif language == "console":
            check_console(block)
        elif language == "sh" and page.parent in (ROOT, ROOT / "docs" / "guides"):
            check_shell(block, page)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_navigation_has_every_page():
    sections = yaml.load(text_of(ROOT / "mkdocs.yml"), yaml.BaseLoader)["nav"]
    pages = {page.relative_to(ROOT / "docs").as_posix() for page in PAGES if page.parent != ROOT}
    assert set(re.findall(r"[\w/-]+\.md", str(sections))) == pages | {"index.md"}


def test_every_preset_can_be_chosen():
    assert [name for name in preset_names() if f"`{name}`" not in text_of(ROOT / "docs" / "choosing.md")] == []


def test_the_reference_has_the_whole_surface():
    python, commands, settings = ("\n".join(page()) for page in reference.PAGES.values())
    assert [name for name in elokit.__all__ if f"## {name}\n" not in python] == []
    assert "### League.record\n" in python and "| `as_of` | The day or instant" in python
    assert "### league import\n" in commands and "| `--port N` | 0 takes any free one. Default: `8000`." in commands
    for name in preset_names():
        assert f"### Preset {name}\n" in settings
        assert [key for key in elokit.rules(name).settings() if f"| `{key}` |" not in settings] == []


def test_the_manual_is_short():
    assert sum(len(text_of(page).split()) for page in PAGES) <= MOST_WORDS
