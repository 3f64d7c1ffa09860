"""How many strangers' files read right unaided: python benchmarks/real_files.py FOLDER [MANIFEST]

The files are other people's, so they are not in this project. A manifest in benchmarks/real_files/ gives each one's
GitHub repository, commit, path and checksum, and its true counts. Save each as FOLDER/OWNER+NAME/BASENAME.

A reading is right if it finds the true games, players and draws, and the most wins by any one player. The table shows
the warnings of each wrong reading and the message of each stop, so that you can judge whether they name the fault.
"""

import argparse
import contextlib
import csv
import hashlib
import io
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from elokit.cli.main import main as elokit


class Counts(NamedTuple):
    games: int
    players: int
    draws: int
    most_wins: int


def run(arguments):
    """The exit code, the output and the messages of one command."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            elokit(arguments)
        except SystemExit as stop:
            code = stop.code or 0
    return code, out.buffer.getvalue().decode(), err.getvalue()


def counts_of(listing):
    """From `elokit read --format csv`, which has a row for each player in each game."""
    games = {}
    for row in csv.DictReader(io.StringIO(listing)):
        games.setdefault(row["game"], []).append(row)
    wins, draws, total = Counter(), 0, 0
    for seats in games.values():
        times = int(float(seats[0].get("count") or 1))
        best = max(float(seat["score"]) for seat in seats)
        leaders = [seat for seat in seats if float(seat["score"]) == best]
        total += times
        if len({seat["side"] for seat in leaders}) == 1:
            wins.update(dict.fromkeys((seat["player"] for seat in leaders), times))
        elif len({seat["side"] for seat in seats}) == 2:
            draws += times
    players = {seat["player"] for seats in games.values() for seat in seats}
    return Counts(total, len(players), draws, max(wins.values(), default=0))


def verdict_on(path, truth):
    """What happens with no options, and after a stop, with the first command that the message offers."""
    code, out, messages = run(["read", str(path), "--format", "csv"])
    if code == 0:
        found = counts_of(out)
        return ("right", "") if found == truth else ("wrong", f"{found}\n{messages}")
    if offer := re.search(r"^\s*elokit read (.*)$", messages, re.MULTILINE):
        code, out, _ = run(["read", *shlex.split(offer[1]), "--format", "csv"])
        found = None if code else counts_of(out)
        return f"stopped, with a command that {'works' if found == truth else 'does not work'}", f"{found}\n{messages}"
    return "stopped", messages


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifest", type=Path, nargs="?", help="By default FOLDER/manifest.csv.")
    parser.add_argument("--only", default="", help="Only the files whose path holds this text.")
    parser.add_argument("--totals", action="store_true", help="Show no file, so that a sealed set stays unseen.")
    given = parser.parse_args()
    folders = {folder.name.lower(): folder for folder in given.folder.iterdir()}
    tally = Counter()
    with (given.manifest or given.folder / "manifest.csv").open(encoding="utf-8", newline="") as manifest:
        for row in csv.DictReader(manifest):
            path = folders[row["repository"].lower().replace("/", "+")] / Path(row["path"]).name
            if given.only.lower() not in str(path).lower():
                continue
            if hashlib.sha256(path.read_bytes()).hexdigest() != row["sha256"]:
                raise SystemExit(f"{path} is not the file that was counted.")
            truth = Counts(*(int(row[name]) for name in Counts._fields))
            verdict, detail = verdict_on(path, truth)
            tally[verdict] += 1
            if verdict != "right" and not given.totals:
                print(f"== {verdict}: {path}\n   {row['remark']}\n   true: {truth}\n   {detail:.900}\n")
    for verdict, files in tally.most_common():
        print(f"{verdict}: {files} of {tally.total()} ({files / tally.total():.0%})")


if __name__ == "__main__":
    main()
