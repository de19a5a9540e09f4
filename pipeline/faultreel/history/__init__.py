"""The git repository that a run deploys from."""
