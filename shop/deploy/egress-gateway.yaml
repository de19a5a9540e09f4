kind: gateway
module: services.egress_gateway
uses: [partner-apis]
env:
  MAX_CONNECTIONS: 16
memory: 300Mi
node: a
