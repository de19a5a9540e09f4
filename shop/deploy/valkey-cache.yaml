kind: store
program: valkey
options:
  maxmemory: 16mb
  maxmemory-policy: allkeys-lru
node: b
