apiVersion: v2
name: recorder
description: Receives a namespace's telemetry, relays load into it, and carries the links that a run degrades.
version: 0.1.0
