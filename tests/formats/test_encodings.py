"""Every text format goes through one decoder."""

import io

import pytest

from elokit.formats.starts import read_starts
from elokit.formats.tables import delimited, text
from elokit.model.errors import DataError, ElokitWarning, UsageError
from tests.formats.reading import file, games_in, read

FORMATS = {
    "csv": "winner,loser\n%s,Bob\n",
    "json": '[{"winner": "%s", "loser": "Bob"}]',
    "pgn": '[White "%s"]\n[Black "Bob"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n',
}
TITLES = {"cp1252": "Windows-1252", "utf-16": "UTF-16", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16"}
TITLES |= {"utf-32": "UTF-32", "utf-8": None, "utf-8-sig": None}
WESTERN = ["Ann", "Zoë", "Müller", "José Ñ", "Søren", "ÉÈ", "O’Neil", "Šœ", "É", "½ € ×"]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("encoding", TITLES)
def test_names_survive_and_a_note_names_the_encoding(kind, encoding):
    for name in WESTERN + ["Łukasz", "Иван", "山田", "🎱🎱", "محمد", "│═│"] * (encoding != "cp1252"):
        games = games_in((FORMATS[kind] % name).encode(encoding))
        assert list(games.names) == [name, "Bob"]
        title = None if (name, encoding) == ("Ann", "cp1252") else TITLES[encoding]
        assert [f"read as {title}." in note for note in games.notes if "UTF" in note] == [True] * bool(title)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("name", "encoding"), [("Иван", "cp1251"), ("山田", "gbk")])
def test_the_option_overrides_the_guess(kind, name, encoding):
    games = games_in((FORMATS[kind] % name).encode(encoding), encoding=encoding)
    assert (games.names[0], list(games.notes)) == (name, [])


@pytest.mark.parametrize("encoding", ["klingon", "hex", "rot13"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(UsageError, match="not an encoding"):
        games_in(FORMATS["csv"], encoding=encoding)


def test_text_that_is_decoded_already_stays_as_it_is():
    assert read(io.StringIO(FORMATS["csv"] % "Zoë"), encoding="cp1251").names[0] == "Zoë"


@pytest.mark.parametrize("is_large", [False, True])
def test_size_changes_nothing(is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)
        monkeypatch.setattr(text, "_PIECE", 64)
    plain = b"winner,loser\n" + b"Ann,Bob\n" * 3000
    for end in (b"Zo\xeb,Bob\n\x1a", b"Zo\xeb,Bob\x1a"):
        games = games_in(plain + end)
        assert (len(games), sorted(games.names)) == (3001, ["Ann", "Bob", "Zoë"])
        assert sum("Windows-1252" in note for note in games.notes) == 1
    with pytest.raises(DataError, match=r"line 3003: this line is not UTF-8 text.*encoding="):
        games_in(plain + "Zoë,Bob\n".encode() + b"Zo\xeb,Bob\n")


def test_starts_and_aliases_are_decoded_too(tmp_path):
    with pytest.warns(ElokitWarning, match="Windows-1252"):
        assert read_starts(file("player,rating\nZoë,1600".encode("cp1252")))[0].player == "Zoë"
    (aliases := tmp_path / "aliases.csv").write_text("Z,Zoë", encoding="utf-16-le")
    with pytest.warns(ElokitWarning, match="UTF-16"):
        assert games_in(FORMATS["csv"] % "Z", alias=aliases).names[0] == "Zoë"
