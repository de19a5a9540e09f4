"""The `causes` task: whole tables of telemetry and the repository, graded on the exact set of causes."""
