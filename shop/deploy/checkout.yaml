kind: service
module: services.checkout
uses: [cart, config, currency, email, order-queue, payment, product-catalog, sequencer, shipping]
memory: 300Mi
node: a
