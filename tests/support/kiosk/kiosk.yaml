# A second application, described as a user would describe their own.
name: kiosk
chart: {path: chart, values: values.yaml}
builds:
  printer: {context: printer}
locustfile: locustfile.py
front_door: {entity: counter, port: 80}
entities: {counter: service, tickets: service, printer: service}
rate: 20
alerts:
  - {name: SlowCounter, entity: counter, signal: p95_ms, above: 150, for: 3s}
