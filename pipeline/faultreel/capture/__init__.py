"""From telemetry to a recording and back: receive, decode, import and emit."""
