"""Scoring an answer against a task's ground truth."""
