import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { BatonError, EXIT_CODES, endChildren } from "#system";
import instructions from "../../../templates/mcp.md" with { type: "text" };
import type { Invocation } from "../args/command.ts";
import { errorJson, jsonText } from "../text/json.ts";
import { VERSION } from "../version.ts";
import { runCall, type ToolResult } from "./call.ts";
import { listTools, type Tool } from "./tools.ts";

const InputSchema = v.optional(v.record(v.string(), v.unknown()), {});

/** Clients time out a call that reports no progress, and a check may run for half an hour. */
const HEARTBEAT_MS = 10_000;
/** Time for a running call to end the checks that it started. */
const SHUTDOWN_GRACE_MS = 600;

/** Returns when the client has gone. */
export async function serveMcp(context: Invocation): Promise<void> {
  const tools = await listTools(context.commands.entries);
  const ended = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  const handle = serveStdio(() => makeServer(context, tools), {
    onerror: (error) => context.progress.warn(error.message),
  });
  await ended;
  await handle.close();
  endChildren(SHUTDOWN_GRACE_MS);
}

function makeServer(context: Invocation, tools: readonly Tool[]): McpServer {
  const server = new McpServer({ name: "baton", version: VERSION }, { instructions: instructions.trim() });
  for (const tool of tools) {
    const { name, description, readOnly } = tool;
    const annotations = readOnly ? { readOnlyHint: true } : undefined;
    const config = { description, inputSchema: uncheckedSchema(tool), annotations };
    server.registerTool(name, config, async (input, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      let progress = 0;
      function onProgress(message: string): void {
        if (progressToken === undefined) return;
        mcpReq
          .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } })
          .catch((error: Error) => context.progress.warn(error.message));
      }
      const heartbeat = setInterval(() => onProgress("still running"), HEARTBEAT_MS);
      try {
        const call = tool.callFor(v.parse(InputSchema, input));
        return toCallResult(await runCall(context, call, { signal: mcpReq.signal, onProgress }));
      } catch (error) {
        if (!(error instanceof BatonError)) throw error;
        return toCallResult({ document: errorJson(error), exitCode: EXIT_CODES[error.kind], messages: [] });
      } finally {
        clearInterval(heartbeat);
      }
    });
  }
  return server;
}

/** Lets the SDK list the schema but not validate against it, because the SDK's errors have no code and no hint. */
function uncheckedSchema({ schema }: Tool): StandardSchemaWithJSON {
  const { $schema: _dialect, required = [], ...rest } = toJsonSchema(schema);
  const json = (): Record<string, unknown> => ({ ...rest, ...(required.length > 0 && { required }) });
  const jsonSchema = { input: json, output: json };
  return { "~standard": { version: 1, vendor: "valibot", validate: (value) => ({ value }), jsonSchema } };
}

function toCallResult({ document, exitCode, messages }: ToolResult): CallToolResult {
  const structuredContent = {
    ...document,
    ...(exitCode !== 0 && { exit: exitCode }),
    ...(messages.length > 0 && { messages }),
  };
  return {
    content: [{ type: "text", text: jsonText(structuredContent, { pretty: false }) }],
    structuredContent,
    isError: exitCode !== 0,
  };
}
