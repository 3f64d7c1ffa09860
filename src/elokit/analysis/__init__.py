"""Evidence about rules and pools: back-tests, tuning, audits and simulation."""
