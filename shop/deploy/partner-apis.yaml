kind: external
module: outside.partners
memory: 300Mi
node: b
priority: critical
