kind: service
module: services.shipping
uses: [egress-gateway, quote]
memory: 300Mi
node: b
