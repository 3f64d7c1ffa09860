import pytest

from elokit import ElokitWarning, RulesError, rules
from elokit.systems.loader import preset_names


@pytest.mark.parametrize("name", preset_names())
def test_a_printed_preset_loads_as_itself(name, tmp_path):
    path = tmp_path / "copy.toml"
    path.write_text(rules(name).to_toml(), encoding="utf-8")
    assert rules(path) == rules(name)
    assert rules(name).description
    assert rules(name).in_words()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kk": 3}, "no setting 'kk'. Did you mean 'k'"),
        ({"tau": 0.5}, "no setting 'tau'"),
        ({"k": -1}, "k is -1. Give a finite number, 0 or more"),
        ({"k": float("nan")}, "k is nan"),
        ({"k": "fast"}, "k is 'fast'"),
        ({"k": True}, "k is True"),
        ({"k": 10**400}, "finite number"),
        ({"scale": 0}, "scale is 0"),
        ({"rounded": "yes"}, "Give true or false"),
        ({"margin": "hockey"}, "Choose one of: none, football"),
        ({"mean": 1400}, "mean does nothing while reversion is off"),
        ({"floor": 1600}, "above the start"),
        ({"performance_games": 2.5}, "whole number"),
        ({"k_under_games": {"ten": 40}}, "a key of k_under_games is 'ten'"),
        ({"matches": [{"kind": "Cup"}]}, "matches has no setting 'kind'"),
        ({"name": "x"}, "no setting 'name'"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(RulesError, match=message):
        rules("elo", **settings)


def test_zero_is_a_value_and_none_turns_a_setting_off():
    assert rules("party", floor=0).floor == 0
    assert rules("party", floor="none").floor is None
    assert rules("nfl", reversion=0).reversion == 0


def test_a_dotted_key_changes_one_entry_of_a_table():
    assert rules("party", **{"k_under_games.10": 60}).k_under_games == {10: 60, 50: 32}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k = ", "mine.toml is not valid TOML"),
        ("system = 'elo'\nkay = 1", "mine.toml: The elo system has no setting 'kay'"),
        ("system = 'magic'", "no system 'magic'"),
        ("format = 2", "Upgrade elokit"),
        ("[read]\ncolour = 1", "not a reading option"),
    ],
)
def test_a_bad_file_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(RulesError, match=message):
        rules(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("name", "hint"), [("trueskill", "factor-graph"), ("openskill", "weng-lin"), ("partie", "party")]
)
def test_an_unknown_preset_points_to_the_right_one(name, hint):
    with pytest.raises(RulesError, match=hint):
        rules(name)


def test_a_k_that_a_table_overrules_is_pointed_out():
    with pytest.warns(ElokitWarning, match="also set k_under_games=none"):
        rules("party", k=20)
    assert rules("party", k=20, k_under_games="none").k_under_games == {}
    assert rules("world-football", k=20, matches="none").matches == ()
