"""A league: a ledger of results, and the ratings that follow from it."""

from elokit.league.methods.boards import BoardMethods
from elokit.league.methods.cups import CupMethods
from elokit.league.methods.games import GameMethods
from elokit.league.methods.imports import ImportMethods
from elokit.league.methods.members import MemberMethods
from elokit.league.methods.players import PlayerMethods
from elokit.league.methods.seasons import SeasonMethods
from elokit.league.methods.settings import SettingMethods
from elokit.league.methods.upkeep import UpkeepMethods
from elokit.league.queries.view import LeagueView


class League(
    LeagueView,
    GameMethods,
    ImportMethods,
    PlayerMethods,
    MemberMethods,
    SettingMethods,
    SeasonMethods,
    CupMethods,
    BoardMethods,
    UpkeepMethods,
):
    """A ledger of results in a database, and the ratings that follow from it. `League.open` gives one.

    Any number of threads and processes may share a league, and a write happens whole or not at all. Each write takes
    `by`, the name that the log gives as its author. With `preview`, nothing is kept, and the receipt says what would
    have happened.
    """
