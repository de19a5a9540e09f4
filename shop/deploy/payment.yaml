kind: service
module: services.payment
uses: [egress-gateway, postgres]
memory: 300Mi
node: b
