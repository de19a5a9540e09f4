kind: job
module: services.accounting
uses: [order-queue, postgres]
memory: 300Mi
node: a
