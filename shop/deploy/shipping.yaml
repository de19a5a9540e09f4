kind: service
module: services.shipping
uses: [egress-gateway, quote]
memory: 300Mi
liveness: {path: /healthz}
node: b
