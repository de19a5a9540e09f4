kind: job
module: services.subscriptions
uses: [frontend-proxy]
memory: 300Mi
node: b
