kind: job
module: services.reporting
uses: [postgres]
memory: 300Mi
node: a
