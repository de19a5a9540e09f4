kind: service
module: services.config
uses: [postgres]
memory: 300Mi
node: a
