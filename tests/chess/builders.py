"""Small chess files and games, written out for tests."""

from elokit import Game, Side

OPPOSITE = {"1": "0", "0": "1", "=": "=", "+": "-", "-": "+", " ": " "}


def player_line(number, name, rating="", cells=(), *, sex="", title="", fed="", fide_id="", born="", points=""):
    head = f"001 {number:4} {sex:1}{title:>3} {name:33} {rating or '':>4} {fed:3} {fide_id:>11} {born:10} {points:>4}"
    return f"{head}     " + "".join(f"  {cell:>8}" for cell in cells)


def trf(folder, *lines, name="event.trf", encoding="utf-8", end="\n"):
    path = folder / name
    path.write_bytes(end.join([*lines, ""]).encode(encoding))
    return path


def gauntlet(folder, games, *headers, rating=2300, fed="ENG", **facts):
    """A TRF in which Ann meets one (rating, title, federation, result) a round. Text is a cell without a game."""
    own, lines = [], []
    for number, game in enumerate(games, start=2):
        if isinstance(game, str):
            own.append(game)
            continue
        theirs, title, federation, score = game
        result = {1: "1", 0.5: "=", 0: "0"}.get(score, score)
        own.append(f"{number} w {result}")
        cells = [""] * (number - 2) + [f"1 b {OPPOSITE[result]}"]
        lines.append(player_line(number, f"Rival {number}", theirs, cells, title=title, fed=federation))
    dated = any(header.startswith("042") for header in headers)
    ann = player_line(1, "Ann", rating, own, fed=fed, **facts)
    return trf(folder, "012 Open", *headers, *([] if dated else ["042 2026/03/01"]), ann, *lines)


def duel(white, black, score, date=None, ratings=(None, None), event=None, **details):
    sides = [
        Side(white, place=1 - score, home=True, listed=ratings[:1]),
        Side(black, place=score, listed=ratings[1:]),
    ]
    return Game(sides, date=date, event=event, kind=details.pop("kind", None), details=details)


def series(results, date, rating=None, event="Open", **details):
    """Ann's games against a fresh opponent for each (rating, score)."""
    return [
        duel("Ann", f"{event} {date} {n}", score, date, (rating, theirs), event, **details)
        for n, (theirs, score) in enumerate(results)
    ]
