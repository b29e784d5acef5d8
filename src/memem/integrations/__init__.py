"""Hooks, the MCP server and the clients' settings."""
