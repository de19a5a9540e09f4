kind: service
module: services.sequencer
uses: [postgres]
memory: 300Mi
node: b
