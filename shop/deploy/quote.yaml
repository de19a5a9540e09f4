kind: service
module: services.quote
memory: 300Mi
node: a
