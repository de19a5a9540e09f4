kind: monitor
module: outside.auditor
uses: [partner-apis, postgres]
memory: 300Mi
node: a
priority: critical
