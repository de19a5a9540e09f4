"""Sets of tasks: exporting, auditing, and ranking the models that ran on them."""
