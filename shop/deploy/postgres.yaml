kind: store
program: postgres
options:
  max_connections: 80
  max_parallel_workers_per_gather: 0
  jit: "off"
  synchronous_commit: "off"
cpu: 0.3
node: b
