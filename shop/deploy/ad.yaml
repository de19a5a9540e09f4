kind: service
module: services.ad
uses: [config, egress-gateway, valkey-cache]
cpu: 0.2
memory: 300Mi
node: b
