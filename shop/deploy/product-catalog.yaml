kind: service
module: services.product_catalog
uses: [postgres, price-cache]
memory: 300Mi
node: b
