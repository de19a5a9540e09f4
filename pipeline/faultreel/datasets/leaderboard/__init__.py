"""From Harbor job folders to a ranking of models."""
