kind: service
module: services.email
uses: [egress-gateway]
memory: 300Mi
node: b
