"""The `kind` runtime: a namespace a run, on our own kind cluster or on one that the user names."""
