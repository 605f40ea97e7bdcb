"""fga as an MCP server. Only `fga mcp` imports this package, because the SDK is an extra."""
