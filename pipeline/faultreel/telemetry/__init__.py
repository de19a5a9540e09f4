"""The one reading of a recording's tables: calls, series, topology, and what counts as worse than usual."""
