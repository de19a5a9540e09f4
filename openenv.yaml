spec_version: 1
name: faultreel
version: 0.1.0
type: space
runtime: fastapi
app: faultreel.episodes.server.app:create_app
port: 8000
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.05
    floor_margin: 0.5
  resources:
    cpu: 1.0
    memory_mb: 1024
    disk_mb: 2048
    episode_timeout_s: 600.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [sre, incident-response]
