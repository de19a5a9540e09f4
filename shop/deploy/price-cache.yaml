kind: service
module: services.price_cache
uses: [egress-gateway, postgres, valkey-cache]
memory: 300Mi
node: b
