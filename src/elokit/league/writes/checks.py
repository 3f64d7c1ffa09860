"""What an import cannot be sure of. It warns, since a row that was edited looks just like a new game."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from elokit.league.store.codec import GameRow
from elokit.model.errors import counted, listing, warn
from elokit.model.games import Games
from elokit.model.remedies import option

_GAMES_COMPARED = 8  # Of one player at one time, so that a busy day costs no more than a quiet one.


@dataclass(frozen=True)
class Comparison:
    """A file's games beside the league's."""

    stored: Sequence[GameRow]  # The league's rows, in order of entry.
    held: Games  # The same, decoded.
    games: Games
    times: Sequence[float | None]
    matches: Sequence[str]  # For each of `games`, the id of the league's game that it is, or nothing.

    def warn(self) -> None:
        fresh, matched = [game for game, id in enumerate(self.matches) if not id], set(self.matches) - {""}
        lacking = [index for index, row in enumerate(self.stored) if row.id not in matched and not row.void]
        self._warn_of_rematches(is_grown=bool(fresh) and not lacking)
        new_times = {self.times[game] for game in fresh}
        suspects = [index for index in lacking if self.stored[index].time in new_times]
        if len(matched) * 2 < len(self.stored):  # This is not the league's own spreadsheet again.
            suspects = self._similar_rooms(suspects, fresh)
        for found, likeness in (
            (suspects, "dated like its new rows"),
            (self._redated(lacking, fresh), "with the id and players of a new row, but another date"),
        ):
            if found:
                warn(
                    f"The league has {counted(len(found), 'game')} that the file lacks, {likeness}: "
                    f"{listing(self.stored[index].id for index in found)}. "
                    "If those rows were edited, the league now holds both versions: void the old."
                )

    def _warn_of_rematches(self, *, is_grown: bool) -> None:
        """Only the league's own list, in its order and with more rows, is surely not a file of new games."""
        number_of = {row.id: row.number for row in self.stored}
        numbers = [
            number_of[id]
            for game, id in enumerate(self.matches)
            if id and self.times[game] is None and id != self.games.label("id", game)
        ]
        if numbers and not (is_grown and numbers == sorted(numbers)):
            warn(
                f"Left out {counted(len(numbers), 'game')} with no date or id, as the league has the same results. "
                f"If they are new games, import them with {option(append=True)}."
            )

    def _similar_rooms(self, suspects: list[int], fresh: list[int]) -> list[int]:
        """Those that share most of their players with a new game of their date. Two players often meet twice."""
        rooms = {index: self._players(self.held, index) for index in suspects if self.stored[index].time is not None}
        seated = defaultdict(list)
        for index, players in rooms.items():
            for player in players:
                seated[self.stored[index].time, player].append(index)
        found = set()
        for game in fresh if rooms else ():
            players, time = self._players(self.games, game), self.times[game]
            shared = Counter(index for name in players for index in seated.get((time, name), [])[-_GAMES_COMPARED:])
            for index, count in shared.items():
                if 2 < max(len(players), len(rooms[index])) < 2 * count:
                    found.add(index)
        return sorted(found)

    def _redated(self, lacking: list[int], fresh: list[int]) -> list[int]:
        by_id = {self.stored[index].id: index for index in lacking}
        pairs = ((by_id[id], game) for game in fresh if (id := self.games.label("id", game)) in by_id)
        return sorted(
            {index for index, game in pairs if self._players(self.held, index) == self._players(self.games, game)}
        )

    def _players(self, games: Games, game: int) -> set[str]:
        """Their keys, by the league's naming."""
        first, end = games.first_seats[game : game + 2]
        return {self.held.naming.key(games.names[code]) for code in games.player[first:end].tolist()}
