import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import instructions from "../../../templates/mcp.md" with { type: "text" };
import { BatonError, EXIT_CODES } from "../../system/error.ts";
import { endChildren } from "../../system/process.ts";
import type { Invocation } from "../args/command.ts";
import { errorJson, jsonText } from "../text/json.ts";
import { VERSION } from "../version.ts";
import { runCall, type ToolResult } from "./call.ts";
import { listTools, type Tool } from "./tools.ts";

const Input = v.optional(v.record(v.string(), v.unknown()), {});

/** Clients give up on a call that says nothing, and a check may run for half an hour. */
const HEARTBEAT = 10_000;
/** Long enough for a call to end the checks that it started. */
const GRACE = 600;

/** Returns when the client has gone. */
export async function serveMcp(context: Invocation): Promise<void> {
  const tools = await listTools(context.commands.entries);
  const ended = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  const handle = serveStdio(() => makeServer(context, tools), {
    onerror: (error) => context.progress.warn(error.message),
  });
  await ended;
  await handle.close();
  endChildren(GRACE);
}

function makeServer(context: Invocation, tools: readonly Tool[]): McpServer {
  const server = new McpServer({ name: "baton", version: VERSION }, { instructions: instructions.trim() });
  for (const tool of tools) {
    const { name, description, readOnly } = tool;
    const about = {
      description,
      inputSchema: published(tool),
      ...(readOnly && { annotations: { readOnlyHint: true } }),
    };
    server.registerTool(name, about, async (input, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      let progress = 0;
      function say(message: string): void {
        if (progressToken === undefined) return;
        mcpReq
          .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } })
          .catch((error: Error) => context.progress.warn(error.message));
      }
      const heartbeat = setInterval(() => say("still running"), HEARTBEAT);
      try {
        return resultOf(await runCall(context, tool.callFor(v.parse(Input, input)), { signal: mcpReq.signal, say }));
      } catch (error) {
        if (!(error instanceof BatonError)) throw error;
        return resultOf({ document: errorJson(error), exitCode: EXIT_CODES[error.kind], messages: [] });
      } finally {
        clearInterval(heartbeat);
      }
    });
  }
  return server;
}

/** The SDK shows the schema and checks nothing, since its own refusals would have no code and no hint. */
function published({ schema }: Tool): StandardSchemaWithJSON {
  const { $schema: _dialect, required = [], ...rest } = toJsonSchema(schema);
  const json = (): Record<string, unknown> => ({ ...rest, ...(required.length > 0 && { required }) });
  return {
    "~standard": {
      version: 1,
      vendor: "valibot",
      validate: (value) => ({ value }),
      jsonSchema: { input: json, output: json },
    },
  };
}

function resultOf({ document, exitCode, messages }: ToolResult): CallToolResult {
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
