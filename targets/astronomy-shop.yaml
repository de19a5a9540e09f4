# The OpenTelemetry Astronomy Shop 3.0.0, from its own chart. It has not been run against the published images.
name: astronomy-shop
source: astronomy-shop
chart:
  repository: https://open-telemetry.github.io/opentelemetry-helm-charts
  name: opentelemetry-demo
  version: 0.41.0
  values: values.yaml
front_door: {entity: frontend-proxy, port: 8080}
rate: 20
innocents: ../faults/_innocent-astronomy

entities:
  accounting: service
  ad: service
  astronomy-db: store
  cart: service
  checkout: service
  currency: service
  email: service
  flagd: monitor
  fraud-detection: service
  frontend: service
  frontend-proxy: service
  image-provider: service
  kafka: queue
  payment: service
  product-catalog: service
  quote: service
  recommendation: service
  shipping: service
  valkey-cart: store

flags: {entity: flagd, api: flagd}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, window: 15s, for: 10s, severity: critical}
  - {name: StorefrontLatency, entity: frontend-proxy, signal: p95_ms, above: 2000, window: 15s, for: 10s}

# The flags announce themselves in every signal, even while they are off. Releases before 3.0.0 are covered too.
scrub:
  entities: [flagd, flagd-ui, flagservice, featureflagservice]
  spans: ['flagd', 'schema\.v1\.Service', 'FeatureFlagService', '/ofrep/', 'flagservice', '/feature(/|$)', '^flagSync$', '^resolve$']
  logs:
    - 'feature.?flag|flagd|openfeature|flagservice|/feature[/ ]'
    - 'problempattern|CPULoad|GarbageCollectionTrigger|manual garbage collection|artificially triggered'
    - 'overload simulation|badhost'
    - 'get_product_list: cache (hit|miss)'
  metrics: ['feature.?flag', 'flagd']
  attributes: ['feature.?flag', 'recommendation\.cache_(hit|enabled)', '^(app\.)?cache_hit$', '^delay_secs$', 'x-envoy-fault', 'loyalty.level']
  rewrites:
    - {pattern: 'Product ?Catalog(Service)? Fail Feature Flag Enabled', to: 'failed to load product'}
    - {pattern: 'Invalid token\. \S*loyalty.level=gold', to: 'Invalid token.'}
    - {pattern: 'badAddress(:50051)?', to: 'payment'}
    - {pattern: 'badhost(:1234)?', to: 'valkey-cart'}
  giveaways:
    - 'feature.?flag|flagd|openfeature|problempattern|badhost|badAddress|overload simulation'
    - 'ad(Service)?(Failure|HighCpu|ManualGc)|cart(Service)?Failure|emailMemoryLeak|failedReadinessProbe'
    - 'imageSlowLoad|intlShippingSlowdown|kafkaQueueProblems|payment(Service)?(Failure|Unreachable)'
    - 'productCatalogFailure|recommendation(Service)?CacheFailure|loadGenerator(Flood|Traffic|VUs)'
