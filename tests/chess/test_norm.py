import csv

import pytest

import elokit
from elokit.chess.titles import TITLES, Candidate, Opponent, all_met
from elokit.model.errors import UsageError
from tests.chess.builders import duel, gauntlet, player_line, trf
from tests.support import ROOT, cases, run, shared

NORMS = [case for case in cases("fide") if case["kind"] == "norm"]
FEDERATIONS = ["GER", "FRA", "ESP"] * 5


def masters(scores, rating=2500):
    return [(rating, "GM", federation, score) for federation, score in zip(FEDERATIONS, scores, strict=False)]


@pytest.mark.parametrize("case", NORMS, ids=[case["id"] for case in NORMS])
def test_a_norm_case(case, tmp_path):
    given, wanted = case["input"], case["computed"]
    games = [Opponent(n, r, title, fed, int(2 * s)) for n, (r, title, fed, s) in enumerate(given["games"], start=1)]
    is_exempt, fewest = given.get("federation_exemption", False), given.get("minimum_games", 9)
    candidate = Candidate(
        title=given["title"], federation=given["federation"], minimum_games=fewest, is_exempt=is_exempt
    )
    found = {each.name: each for each in candidate.requirements(games)}
    assert [found[name].figure for name in ("games", "average", "performance")] == [
        wanted[k] for k in ("games", "ra", "rp")
    ]
    assert {name for name, each in found.items() if not each.met} == set(wanted["fails"])
    subsets = sorted([game.round for game in kept] for kept in candidate.passing_sets(games))
    assert subsets == wanted.get("passing_subsets", subsets)
    if published := case.get("published"):
        names = ("title_holders", "required_titles", "one_federation", "own_federation")
        assert [found[name].figure for name in names] == list(published.values())[:4]

    path = gauntlet(tmp_path, [*given["games"], *["0000 - U"] * (9 - fewest)], fed=given["federation"])
    norm = elokit.chess_norm(path, "Ann", title=given["title"], exemption="zonal" if is_exempt else None)
    assert norm.met == (wanted["norm"] or "passing_subsets" in wanted)


def test_the_lowest_average_for_each_score():
    for row in csv.DictReader(shared("rules/tables/fide_norm_table.csv").read_text().splitlines()):
        for title in (title for title in TITLES if row[title].isdigit()):
            candidate, games = Candidate(title=title, federation=None), int(row["games"])
            verdicts = [
                all_met(candidate.strength([int(row[title]) - short] * games, int(2 * float(row["score"]))))
                for short in (0, 1)
            ]
            assert verdicts == [True, False]


@pytest.mark.parametrize(
    ("cell", "met"),
    [("0000 - U", True), ((2500, "", "GER", "+"), True), ("0000 - H", False), ((2500, "", "GER", "-"), False)],
)
def test_eight_games_do_with_an_allocated_bye_or_a_forfeit_win(cell, met, tmp_path):
    norm = elokit.chess_norm(gauntlet(tmp_path, [cell, *masters([1, 0.5] * 3 + [0.5, 0.5])]), "Ann", title="GM")
    assert (norm.met, norm.credited_games) == (met, 9 * met)


def test_a_last_round_forfeit_counts_if_the_game_could_have_been_lost(tmp_path):
    for score, met in ((1, True), (0.5, False)):
        games = ["0000 - H", *masters([1, 1, 1, score, 0.5, 0.5, 0.5, 0.5]), (2500, "GM", "GER", "+")]
        assert elokit.chess_norm(gauntlet(tmp_path, games), "Ann", title="GM").met == met


def test_a_round_robin_leaves_no_game_out(tmp_path):
    games = masters([1, 0.5] * 3 + [0.5] * 3 + [0, 0])
    assert elokit.chess_norm(gauntlet(tmp_path, games), "Ann", title="GM").left_out == (10, 11)
    assert not elokit.chess_norm(gauntlet(tmp_path, games, "092 Round Robin"), "Ann", title="GM").met


def test_before_2009_the_threshold_was_2601_with_few_unrated_opponents(tmp_path):
    def norm(games, day):
        return elokit.chess_norm(gauntlet(tmp_path, games, f"042 {day}", rating=2450), "Ann", title="GM")

    level = masters([0.5] * 9, 2600)
    assert (norm(level, "2009/07/01").met, norm(level, "2009/06/30").met) == (True, False)
    for unrated, met in ((2, True), (3, False)):
        found = norm([*masters([1] * (9 - unrated), 2800), *[(None, "", "ITA", 1)] * unrated], "2008/01/10")
        assert [each.met for each in found.requirements if each.name == "unrated"] == [met]


def test_a_national_exemption_is_for_the_hosts_players(tmp_path):
    games = [(2600, "GM", "GER", 0.5)] * 9
    for own, met in (("GER", True), ("ENG", False)):
        assert (
            elokit.chess_norm(
                gauntlet(tmp_path, games, "032 GER", fed=own), "Ann", title="GM", exemption="national"
            ).met
            == met
        )


def test_a_big_swiss_is_exempt_by_itself(tmp_path):
    def event(foreigners):
        """Twenty hosts meet twenty guests, of whom the first nine, Ann's opponents, share a federation."""
        lines = []
        for n in range(20):
            cells = [
                [f"{first + (n + way * r) % 20} {colour} =" for r in range(9)]
                for first, way, colour in ((21, 1, "w"), (1, -1, "b"))
            ]
            fed = "GER" if n < 9 else "ENG" if n >= foreigners else FEDERATIONS[n % 3]
            lines.append(player_line(n + 1, f"Host {n}" if n else "Ann", 2450, cells[0], fed="ENG"))
            lines.append(player_line(n + 21, f"Guest {n}", 2600, cells[1], fed=fed, title="GM"))
        return trf(tmp_path, "012 Open", "032 ENG", "042 2026/03/01", *lines)

    assert [elokit.chess_norm(event(n), "Ann", title="GM").met for n in (20, 19)] == [True, False]


def test_unknown_federations_leave_the_answer_open(tmp_path):
    path = gauntlet(tmp_path, [(2600, "GM", "", 0.5)] * 9, fed="")
    assert elokit.chess_norm(path, "Ann").met is None
    assert elokit.chess_report(path).filter(player="Ann")["norm"][0] == "GM?"


def test_what_the_remaining_rounds_must_bring(tmp_path):
    path = gauntlet(tmp_path, masters([1, 1, 0.5, 0.5, 0.5, 0.5, 0.5], 2475), "142 9")
    norm = elokit.chess_norm(path, "Ann", title="GM")
    assert (norm.remaining, norm.needed_score, norm.assumed_rating) == (2, 1.5, 2475)  # 6/9 needs 2475.
    assert norm.needed_averages[1] == 2676  # 5½ needs an average of 2519.5: (9 * 2519.5 - 7 * 2475) / 2.
    assert elokit.chess_norm(path, "Ann", title="GM", against=[2700, 2700]).needed_score == 1
    with pytest.raises(UsageError):
        elokit.chess_norm(path, "Ann", against=[2500] * 3)


def test_progress_counts_spare_points_and_a_rating_reached_on_the_way(tmp_path):
    path = gauntlet(tmp_path, masters([1] * 7 + [0, 0], 2475), rating=2200)
    norm = elokit.chess_norm(path, "Ann", earlier_games=18)
    assert (norm.title, norm.also, norm.credited_games, norm.title_games) == ("GM", ("IM",), 10, 28)
    assert (norm.highest_rating, norm.by_rating) == (2316, ("FM",))  # 7 wins at 20 * 0.83.


def test_the_command_never_awards_anything():
    outcome = run("chess", "norm", ROOT / "examples" / "open.trf", "varn")
    assert "meets the numerical requirements for an IM norm" in outcome.out
    assert "award" not in outcome.out


def test_a_game_against_a_player_of_no_federation_does_not_count(tmp_path):
    federations = ["ENG"] * 4 + ["FRA"] * 4
    for last, met in (("GER", True), ("NON", False), ("???", None)):
        games = [(2400, "IM", fed, score) for fed, score in zip([*federations, last], [1] * 3 + [0.5] * 6, strict=True)]
        assert elokit.chess_norm(gauntlet(tmp_path, games), "Ann", title="IM").met is met


@pytest.mark.parametrize(("others", "met"), [([], False), ([("X", "Y")], True)])
def test_opponents_who_are_met_again_need_a_field_of_six(others, met):
    rivals = {"A": "GER", "B": "FRA", "C": "ESP"}
    start = [elokit.Start(name, 2500, title="GM", federation=federation) for name, federation in rivals.items()]
    games = [duel("Me", name, score) for name, score in zip("ABC" * 3, [1] * 5 + [0.5] * 4, strict=True)]
    games += [duel(*pair, 1) for pair in others]
    assert elokit.chess_norm(games, "Me", start=[*start, elokit.Start("Me", 2350, federation="ENG")]).met is met


def test_one_grandmaster_met_three_times_is_not_three():
    start = [elokit.Start(name, 2550, title="GM" if name == "A" else "IM", federation=name * 3) for name in "ABCDEFG"]
    norm = elokit.chess_norm([duel("Me", name, 1) for name in "AAABCDEFG"], "Me", title="GM", start=start)
    assert [each.name for each in norm.requirements if each.met is False] == ["required_titles"]


def test_the_printed_page_has_the_event_the_opponents_and_the_verdict(tmp_path):
    games = [(1900, "", "GER", 1), *masters([1] * 6 + [0.5] * 2)]
    path = gauntlet(tmp_path, games, "022 <b>Lanternhaven", "102 Ida Vale")
    assert run("chess", "norm", path, "Ann", "--title", "GM", "-o", tmp_path / "norm.html").code == 0
    page = (tmp_path / "norm.html").read_text(encoding="utf-8")
    wanted = ["Ann meets the numerical", "&lt;b&gt;Lanternhaven", "Ida Vale", "2026-03-01", "raised to the floor"]
    wanted += [
        "not FIDE's certificate",
        "Performance rating",
        "each adds a game",
        *(f"Rival {n}" for n in range(2, 11)),
    ]
    assert [text for text in wanted if text not in page] == []
    elokit.write(elokit.chess_norm(path, "Ann", title="GM"), tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text(encoding="utf-8") == page
