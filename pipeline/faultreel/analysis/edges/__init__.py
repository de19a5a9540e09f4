"""One finder for each way in which trouble spreads. Each yields the edges that lead out of a given cause."""
