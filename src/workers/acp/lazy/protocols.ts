// A bundle of its own, which is read only when a runner starts.
export { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
export { createMcpHandler, Server } from '@modelcontextprotocol/server';
export { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
