"""Incidents as interactive episodes. Only `server` and `client` need the `episodes` extra."""
