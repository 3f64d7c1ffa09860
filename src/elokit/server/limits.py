"""The server's limits. The first two are defaults, which `elokit serve` can change."""

WRITES_PER_SECOND = 1_000.0
BODY_BYTES = 10 * 2**20
PAGE_ROWS = 1_000
BATCH_SIZE = 1_000
READS_WAITING = 200  # In each of the queues for costly reads.
PLAYERS_IN_A_QUESTION = 200  # A prediction's work grows with the cube of its sides, and anyone may ask for one.
