"""Ten times the games may cost at most twelve times the time and memory."""

from elo import duels_file
from harness import best_processes, row


def main():
    for rules in ("elo", "glicko2", "weng-lin"):
        commands = [["-m", "elokit", "rate", duels_file(games), "--rules", rules] for games in (1_000_000, 10_000_000)]
        small, large = best_processes(*commands, repeat=1)
        time, memory = large[0] / small[0], large[1] / small[1]
        figures = [f"{seconds:.2g} s, {megabytes:,.0f} MB" for seconds, megabytes in (large, small)]
        task, ratio = f"`{rules}`, 10M rows against 1M, whole process", f"{time:.1f}x time, {memory:.1f}x memory"
        row(task, figures[0], f"itself: {figures[1]}", ratio, "at most 12x", max(time, memory) <= 12)


if __name__ == "__main__":
    main()
