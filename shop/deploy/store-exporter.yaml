kind: monitor
module: services.store_exporter
uses: [order-queue, postgres, valkey-cache, valkey-cart]
memory: 300Mi
node: a
priority: critical
