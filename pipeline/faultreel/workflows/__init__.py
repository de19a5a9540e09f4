"""Whole jobs that span the flow, such as record and replay."""
