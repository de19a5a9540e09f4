kind: external
module: services.partner_apis
memory: 300Mi
node: b
priority: critical
