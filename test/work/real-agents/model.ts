// A model that follows a script, behind the APIs of Anthropic, OpenAI and Google. It keeps no state: the number of tool
// results in a request says which step comes next.

export type Step = { write: string; content: string } | { run: string } | { mcp: string; input: object };

export interface Script {
  steps: Step[];
  /** The last message. */
  say: string;
  /** Answer every request with this status. */
  status?: number;
}

/** The network namespace is the test's own, so any port is free. */
const PORT = 8787;
export const MODEL_URL = `http://127.0.0.1:${PORT}`;

/** What each answer costs. The input includes the cached part. */
const USAGE = { input: 1000, cached: 600, output: 30 };
export const TOKENS_PER_ANSWER = USAGE.input + USAGE.output;

const APIS = [
  { path: /\/messages$/, results: (body) => body.messages.flatMap(anthropicResults), answer: anthropicAnswer },
  {
    path: /\/responses$/,
    results: (body) => body.input.filter(({ type }) => /_call_output$/.test(type)),
    answer: openAiAnswer,
  },
  {
    path: /:(?:streamG|g)enerateContent$/,
    results: (body) => body.contents.flatMap(({ parts }) => parts.filter((part) => part.functionResponse)),
    answer: googleAnswer,
  },
];

export function serveModel(script: Script) {
  /** Requests that offer no tools ask for something on the side, such as a title. */
  const seen = { answers: 0, sideAnswers: 0, firstRequest: "", lastRequest: "", toolResults: [] };
  async function fetch(request: Request) {
    const { pathname } = new URL(request.url);
    const api = APIS.find(({ path }) => path.test(pathname));
    if (script.status) return refusal(script.status);
    if (api === undefined || request.method !== "POST") return new Response("{}", { status: 404 });
    const body = await request.json();
    if (!(body.tools ?? body.input?.[0].tools)?.length)
      return api.answer(body, undefined, "Title", `side_${++seen.sideAnswers}`, pathname);
    seen.firstRequest ||= JSON.stringify(body);
    seen.lastRequest = JSON.stringify(body);
    const results = api.results(body);
    seen.toolResults = results.map((result) => JSON.stringify(result));
    return api.answer(body, script.steps[results.length], script.say, `answer_${++seen.answers}`, pathname);
  }
  return { seen, server: Bun.serve({ hostname: "127.0.0.1", port: PORT, fetch }) };
}

function refusal(code: number) {
  const error = { code, type: "authentication_error", status: "UNAUTHENTICATED", message: "Invalid API key" };
  return Response.json({ type: "error", error }, { status: code });
}

function stream(events) {
  const text = events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream" } });
}

function anthropicResults({ content }) {
  return Array.isArray(content) ? content.filter(({ type }) => type === "tool_result") : [];
}

/** Claude Code and OpenCode both speak this API, and name their tools differently. */
function anthropicAnswer({ model, tools }, step: Step | undefined, text: string, id: string) {
  const isClaude = tools?.some(({ name }) => name === "Bash");
  function call() {
    if (step === undefined) return [];
    if ("mcp" in step) return [`${isClaude ? "mcp__baton_" : "baton"}_${step.mcp}`, step.input];
    if ("run" in step) return [isClaude ? "Bash" : "bash", { command: step.run, description: "Run it" }];
    return [isClaude ? "Write" : "write", { [isClaude ? "file_path" : "filePath"]: step.write, content: step.content }];
  }
  const [name, input] = call();
  const [block, delta] = step
    ? [
        { type: "tool_use", id: `toolu_${id}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  const usage = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached, output_tokens: 1 };
  return stream([
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: step ? "tool_use" : "end_turn" },
      usage: { output_tokens: USAGE.output },
    },
    { type: "message_stop" },
  ]);
}

/** Codex's model calls its tools from JavaScript. */
function codexCall(step: Step) {
  if ("mcp" in step) return `tools.mcp__baton__${step.mcp}(${JSON.stringify(step.input)})`;
  if ("run" in step) return `tools.exec_command(${JSON.stringify({ cmd: step.run })})`;
  const lines = step.content.trimEnd().replaceAll(/^/gm, "+");
  return `tools.apply_patch(${JSON.stringify(`*** Begin Patch\n*** Add File: ${step.write}\n${lines}\n*** End Patch`)})`;
}

function openAiAnswer(_, step: Step | undefined, text: string, id: string) {
  const item = step
    ? {
        type: "custom_tool_call",
        call_id: id,
        namespace: "functions",
        name: "exec",
        input: `text(await ${codexCall(step)})`,
      }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
  const usage = {
    input_tokens: USAGE.input,
    input_tokens_details: { cached_tokens: USAGE.cached },
    output_tokens: USAGE.output,
    total_tokens: TOKENS_PER_ANSWER,
  };
  return stream([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}

function googleAnswer(_, step: Step | undefined, text: string, _id: string, pathname: string) {
  function parts() {
    // Text comes in pieces, as it does from the real model.
    if (step === undefined) return [{ text: text.slice(0, 3) }, { text: text.slice(3) }];
    if ("mcp" in step) return [{ functionCall: { name: `mcp_baton_${step.mcp}`, args: step.input } }];
    if ("run" in step) return [{ functionCall: { name: "run_shell_command", args: { command: step.run } } }];
    return [{ functionCall: { name: "write_file", args: { file_path: step.write, content: step.content } } }];
  }
  const usageMetadata = {
    promptTokenCount: USAGE.input,
    cachedContentTokenCount: USAGE.cached,
    candidatesTokenCount: USAGE.output,
    totalTokenCount: TOKENS_PER_ANSWER,
  };
  const chunks = parts().map((part, index, all) => ({
    candidates: [
      { content: { role: "model", parts: [part] }, ...(index === all.length - 1 && { finishReason: "STOP" }) },
    ],
    usageMetadata,
  }));
  return pathname.includes(":stream") ? stream(chunks) : Response.json(chunks.at(-1));
}
