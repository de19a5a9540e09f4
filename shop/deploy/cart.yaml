kind: service
module: services.cart
uses: [config, valkey-cart]
memory: 300Mi
node: a
