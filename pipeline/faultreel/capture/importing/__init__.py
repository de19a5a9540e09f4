"""Telemetry files from elsewhere, read into a recording."""
