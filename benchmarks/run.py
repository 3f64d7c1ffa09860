"""Run every benchmark, or those named, each in its own process: python benchmarks/run.py [elo pgn ...]"""

import os
import platform
import subprocess
import sys
from pathlib import Path

BENCHMARKS = [
    "elo",
    "uncertainty",
    "arena",
    "pgn",
    "boards",
    "league",
    "growth",
    "streaming",
    "seasons",
    "standings",
    "hindsight",
]


def main():
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Task | elokit | Rival | Ratio | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    scripts = [Path(__file__).with_name(f"{name}.py") for name in sys.argv[1:] or BENCHMARKS]
    sys.exit(max(subprocess.call([sys.executable, script]) for script in scripts))


if __name__ == "__main__":
    main()
