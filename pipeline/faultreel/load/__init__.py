"""Seeded, paced Locust load."""
