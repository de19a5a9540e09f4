name: shop
source: ../shop
front_door: {entity: frontend-proxy}
rate: 34
innocents: ../faults/_innocent
incidents: ../faults/_incidents/incidents.yaml
auditor: auditor
scrub:
  files: [^outside/, ^services/partner_apis\.py$]
tolerated:
  failure: [ad, config, email, order-queue, recommendation, valkey-cache]
  delay: [email]

preload:
  - aiohttp
  - aiohttp.web
  - asyncpg
  - opentelemetry.exporter.otlp.proto.http.log_exporter
  - opentelemetry.exporter.otlp.proto.http.metric_exporter
  - opentelemetry.exporter.otlp.proto.http.trace_exporter
  - opentelemetry.sdk.logs.export
  - opentelemetry.sdk.metrics.export
  - opentelemetry.sdk.trace.export
  - orjson
  - requests
  - uvloop
  - valkey.asyncio

flags:
  entity: config
  harmless:
    - {name: bulk-quantity, service: cart, value: 5}
    - {name: free-shipping-cents, service: checkout, value: 35000}
    - {name: house-ads, service: ad, value: true}
    - {name: recommendation-count, service: recommendation, value: 5}
    - {name: seasonal-banner, service: frontend, value: true}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}
  - {name: StorefrontLatency, entity: frontend-proxy, signal: p95_ms, above: 1000, for: 5s}
