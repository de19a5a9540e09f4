"""Where an episode's telemetry comes from, and what its moves act on."""
