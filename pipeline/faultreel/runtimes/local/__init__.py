"""The local runtime: a process a service, on loopback, without Docker or root."""
