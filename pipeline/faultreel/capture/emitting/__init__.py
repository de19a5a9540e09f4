"""A recording sent out over OTLP."""
