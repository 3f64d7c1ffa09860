import zipfile

import pytest

import elokit
from elokit.formats.starts import read_starts
from elokit.model.errors import DataError, ElokitWarning
from elokit.model.reading import ReadOptions
from tests.chess.builders import player_line, trf

COMMON = "ID Number      Name" + " " * 57 + "Fed Sex Tit  WTit OTit           FOA "


def row(fide_id, name, rest, other_titles=""):
    return f"{fide_id:<15}{name:61}NED F   WGM  WGM  {other_titles:15}    {rest}"


def xml_player(fide_id, name, rating, k, rapid="", rapid_k=""):
    return (
        f"<player><fideid>{fide_id}</fideid><name>{name}</name><country>NED</country><sex>F</sex><title>WGM</title>"
        f"<rating>{rating}</rating><games>3</games><k>{k}</k><rapid_rating>{rapid}</rapid_rating>"
        f"<rapid_k>{rapid_k}</rapid_k><blitz_rating/><birthday>2004</birthday><flag/></player>"
    )


LISTS = {
    "combined.txt": [
        COMMON + "SRtng SGm SK RRtng RGm Rk BRtng BGm BK B-day Flag",
        row(77, "Varn, Ilka", "2350  3   10 2200  0   20 0     0   0  2004  w", "IA,FT,IO,NA,FI,SI"),
        row(78, "Öster, Bram", "1900  3   40                           2004"),
        row(79, "Else, Anyone", "1500  0   20 0     0   0  0     0   0  0000  i"),
    ],
    "standard.txt": [
        COMMON + "JAN26 Gms K  B-day Flag",
        row(77, "Varn, Ilka", "2350  3   10 2004  w"),
        row(78, "Öster, Bram", "1900  3   40 2004"),
    ],
    "list.xml": [
        '<?xml version="1.0"?>\n<playerslist>',
        xml_player(77, "Varn, Ilka", 2350, 10, 2200, 20),
        xml_player(78, "Öster, Bram", 1900, 40),
        xml_player(79, "Else, Anyone", 0, 0),
        "</playerslist>",
    ],
}


@pytest.fixture
def event(tmp_path):
    lines = player_line(1, "Varn I.", 2000, ["2 w 1"], fide_id="77"), player_line(2, "Öster,Bram", "", ["1 b 0"])
    return trf(tmp_path, "042 2026/01/10", *lines)


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_rating_and_k_by_id_or_else_by_name(name, event, tmp_path):
    with zipfile.ZipFile(tmp_path / "list.zip", "w") as packed:
        packed.write(path := trf(tmp_path, *LISTS[name], name=name, end="\r\n"), name)
    for source in (path, tmp_path / "list.zip"):
        table = elokit.chess_report(event, start=source)
        assert table.select("player", "title", "rating", "k", "k_guessed").rows() == [
            ("Varn I.", "WGM", 2350, 10, False),
            ("Öster,Bram", "WGM", 1900, 40, False),
        ]
    assert list(elokit.rate(event, start=path)) == ["Varn I.", "Öster,Bram"]


@pytest.mark.parametrize("name", ["combined.txt", "list.xml"])
def test_each_system_takes_its_own_rating(name, event, tmp_path):
    path = trf(tmp_path, *LISTS[name], name=name)
    assert elokit.chess_report(event, "fide-rapid", start=path)["rating"].to_list() == [2200, 1900]
    assert elokit.chess_report(event, "us-chess", start=path)["rating"].to_list() == pytest.approx([2417, 1903.73])


def test_the_layout_before_2012(tmp_path):
    lines = [
        "ID number Name                              TitlFed  Sep09 GamesBorn  Flag",
        f"{'   77':10}{'Varn, Ilka':34}wg  NED  2350    9  1984  w",
    ]
    (start,) = read_starts(trf(tmp_path, *lines, name="old.txt"), ReadOptions())
    assert (start.rating, start.title, start.birth_year, start.sex, start.games) == (2350, "WGM", 1984, "w", None)


def test_another_months_list_is_pointed_out(event, tmp_path):
    header, *rows = LISTS["standard.txt"]
    with pytest.warns(ElokitWarning, match="list of FEB26, but the games begin on 2026-01-10"):
        elokit.rate(event, "fide", start=trf(tmp_path, header.replace("JAN26", "FEB26"), *rows, name="list.txt"))


def test_namesakes_are_not_guessed_between(event, tmp_path):
    path = trf(tmp_path, *LISTS["standard.txt"], row(80, "Öster, Bram", "2500  3   10 1970"), name="list.txt")
    with pytest.warns(ElokitWarning, match="several players"):
        assert elokit.chess_report(event, start=path)["rating"].to_list() == [2350, None]


@pytest.mark.parametrize(
    "text", ["<playerslist><player>", '<!DOCTYPE x [<!ENTITY a "b">]><playerslist>&a;</playerslist>']
)
def test_broken_xml_is_refused(text, event, tmp_path):
    with pytest.raises(DataError, match="XML"):
        elokit.rate(event, start=trf(tmp_path, text, name="list.xml"))
