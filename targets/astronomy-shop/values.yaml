# Telemetry goes straight to the recorder. The chart's collector needs cluster roles and host ports, and the figures
# that it would scrape from the kubelet are recorded anyway.
opentelemetry-collector: {enabled: false}
jaeger: {enabled: false}
prometheus: {enabled: false}
grafana: {enabled: false}
opensearch: {enabled: false}

default:
  envOverrides:
    - {name: OTEL_COLLECTOR_NAME, value: otlp-recorder}
    - {name: OTEL_METRIC_EXPORT_INTERVAL, value: "5000"}
    - {name: OTEL_BSP_SCHEDULE_DELAY, value: "1000"}

# Memory limits are above the chart's, which suit five idle shoppers.
components:
  load-generator: {enabled: false}
  agent: {enabled: false}
  chatbot: {enabled: false}
  mcp: {enabled: false}
  telemetry-docs: {enabled: false}
  opamp-server: {enabled: false}

  accounting:
    resources:
      limits:
        memory: 256Mi

  ad:
    resources:
      limits:
        memory: 400Mi

  astronomy-db:
    resources:
      limits:
        memory: 256Mi

  cart:
    resources:
      limits:
        memory: 256Mi

  checkout:
    envOverrides:
      - {name: GOMEMLIMIT, value: 48MiB}
    resources:
      limits:
        memory: 64Mi

  currency:
    resources:
      limits:
        memory: 64Mi

  fraud-detection:
    resources:
      limits:
        memory: 400Mi

  frontend:
    resources:
      limits:
        memory: 400Mi

  payment:
    resources:
      limits:
        memory: 256Mi

  product-catalog:
    envOverrides:
      - {name: GOMEMLIMIT, value: 48MiB}
    resources:
      limits:
        memory: 64Mi

  quote:
    resources:
      limits:
        memory: 80Mi

  shipping:
    resources:
      limits:
        memory: 64Mi

  valkey-cart:
    resources:
      limits:
        memory: 64Mi

  email:
    resources:
      limits:
        memory: 200Mi

  flagd:
    envOverrides:
      - {name: GOMEMLIMIT, value: 120MiB}
    resources:
      limits:
        memory: 150Mi

  frontend-proxy:
    resources:
      limits:
        memory: 160Mi

  kafka:
    resources:
      limits:
        memory: 900Mi
