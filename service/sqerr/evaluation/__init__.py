"""Models compared on the same rows: summaries that merge, tests, segments and the gate."""
