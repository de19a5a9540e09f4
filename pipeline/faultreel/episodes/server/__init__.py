"""Episodes over OpenEnv's WebSocket, HTTP and MCP, and the dashboard."""
