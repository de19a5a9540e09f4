kind: service
module: services.frontend_proxy
uses: [frontend, image-provider]
memory: 300Mi
node: a
