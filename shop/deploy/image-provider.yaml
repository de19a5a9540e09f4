kind: service
module: services.image_provider
env:
  MAX_IN_FLIGHT: 16
cpu: 0.2
memory: 300Mi
node: b
