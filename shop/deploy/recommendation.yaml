kind: service
module: services.recommendation
uses: [config, product-catalog, valkey-cache]
cpu: 0.2
memory: 300Mi
node: a
