kind: job
module: services.reporting
uses: [postgres]
memory: 160Mi
node: c
priority: critical
