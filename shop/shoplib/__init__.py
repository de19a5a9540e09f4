"""What the shop's services share: serving, clients, stores and telemetry."""
