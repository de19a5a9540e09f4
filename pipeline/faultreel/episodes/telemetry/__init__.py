"""What an agent can see of a run at one moment, whether it is recorded or live."""
