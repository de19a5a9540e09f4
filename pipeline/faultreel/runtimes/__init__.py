"""Where a target runs: local processes or a Kubernetes cluster."""
