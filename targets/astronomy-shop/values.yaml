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
    - {name: OTEL_METRIC_EXPORT_TIMEOUT, value: "4000"} # currency refuses an interval shorter than this
    - {name: OTEL_BSP_SCHEDULE_DELAY, value: "1000"}
    # By default Node asks the clouds' metadata addresses who it is, and would put your account in the recording.
    - {name: OTEL_NODE_RESOURCE_DETECTORS, value: "env,host,os,process,container"}
    # Three JVMs that optimise their code would take the cores from a run that lasts minutes.
    - {name: JDK_JAVA_OPTIONS, value: "-XX:TieredStopAtLevel=1"}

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
    envOverrides:
      - {name: NODE_OPTIONS, value: --require=/etc/preload/no-cloud.js}
    mountedConfigMaps:
      - name: preload # its list of detectors is fixed in its code
        mountPath: /etc/preload
        data:
          no-cloud.js: |
            for (const cloud of ["alibaba-cloud", "aws", "gcp"]) {
              const detectors = require(`/app/node_modules/@opentelemetry/resource-detector-${cloud}`);
              for (const detector of Object.values(detectors)) detector.detect = () => ({ attributes: {} });
            }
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

  recommendation:
    resources:
      limits:
        memory: 500Mi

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
