kind: job
module: services.fraud_detection
uses: [order-queue, valkey-cache]
cpu: 0.2
memory: 300Mi
node: b
