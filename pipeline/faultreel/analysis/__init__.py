"""From a recording to its ground truth: what degraded, the causal chain with its evidence, and the label."""
