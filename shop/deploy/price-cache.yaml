kind: service
module: services.price_cache
uses: [postgres, valkey-cache]
memory: 300Mi
node: b
