kind: queue
program: valkey
options:
  maxmemory: 64mb
  maxmemory-policy: noeviction
node: a
