kind: service
module: services.currency
memory: 300Mi
node: c
