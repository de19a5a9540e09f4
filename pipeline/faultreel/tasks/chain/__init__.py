"""The kind of task that asks for the origin and the causal chain, from BlastRadiusBench's files."""
