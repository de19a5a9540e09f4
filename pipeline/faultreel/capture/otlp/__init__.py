"""The OpenTelemetry protocol: its messages as Arrow tables, and the way back."""
