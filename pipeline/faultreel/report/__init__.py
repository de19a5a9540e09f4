"""A recording as one HTML page, for a person to read."""
