kind: service
module: services.frontend
uses: [ad, cart, checkout, config, currency, product-catalog, recommendation, shipping]
memory: 300Mi
node: a
