import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer";
import { BINARY } from "../kit/sandbox.ts";
import { assigned, CHECK, claimed, pushFix, team } from "../kit/team.ts";
import { project } from "../store/project.ts";

async function connect(place, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp", ...flags], cwd: place.directory, env: place.env }),
  );
  async function call(name, input = {}, options = {}) {
    const { structuredContent, content, isError } = await client.callTool({ name, arguments: input }, options);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    expect(isError).toBe(!structuredContent.success);
    return structuredContent;
  }
  return { client, call, [Symbol.asyncDispose]: () => client.close() };
}

async function until(holds) {
  while (!(await holds())) await Bun.sleep(20);
}

describe.concurrent("over MCP", () => {
  test("two agents do a whole relay, with a correction and a handoff to a third", async () => {
    const crew = await team();
    const [laptop, desktop] = [await crew.clone("laptop"), await crew.clone("desktop")];
    await using cloud = await connect(crew.coordinator, "--as", "cloud");
    await using executor = await connect(laptop);
    const body = "- Page 2 repeats a row; see C:\\new\\table.\n\nAnd page 3.";
    const { id } = (await cloud.call("create", { title: "--Fix paging", type: "bug", body })).bean;
    expect((await cloud.call("show", { id })).beans[0]).toMatchObject({ title: "--Fix paging", body: `\n${body}` });
    const { sentence } = await cloud.call("assign", { id, check: [CHECK], executor: "laptop" });

    expect((await executor.call("claim", { sentence })).text).toContain("You are the EXECUTOR");
    expect((await executor.call("prime")).guide).toContain(`You hold:\n- ${id}`);
    await cloud.call("note", { id, text: "Mind the last page" });
    expect(await executor.call("gate", { id })).toMatchObject({ code: "UNREAD_NOTE", exit: 3 });
    expect(await executor.call("ready", { id })).toMatchObject({ exit: 5, results: [{ status: "failed" }] });
    await pushFix(laptop);
    const said = [];
    await executor.call("ready", { id, message: "Fixed" }, { onprogress: ({ message }) => said.push(message) });
    expect(said.join()).toContain("grep -q exclusive");
    expect(await cloud.call("verify", { id })).toMatchObject({ state: "closed" });
    const { events } = await cloud.call("log", { id });
    expect(events.map(({ actor }) => actor.split(":").at(-1))).toEqual([
      "cloud",
      "laptop",
      "cloud",
      "laptop",
      "laptop",
      "cloud",
    ]);

    await executor.call("sync");
    const next = (await executor.call("create", { title: "Speed up paging" })).bean.id;
    laptop.write("notes.txt", "half a thought\n");
    expect(
      await executor.call("handoff", { bean: next, task: "Find out why page 9 is slow.", push: true }),
    ).toMatchObject({
      success: true,
    });
    await using third = await connect(desktop);
    expect(JSON.stringify(await third.call("resume"))).toContain("Find out why page 9 is slow.");
    expect(desktop.read("notes.txt")).toBe("half a thought\n");
  });

  test("a failure has the command line's code, message and exit code, and bad input is a usage error", async () => {
    const { executor, id } = await assigned();
    await using agent = await connect(executor);
    for (const [name, input, words] of [
      ["show", { id: ["none"] }, ["none"]],
      ["ready", { id }, [id]],
      ["report", { id, kind: "finished", text: "x" }, [id, "finished", "x"]],
    ]) {
      const typed = await executor.json(name, ...words);
      expect(await agent.call(name, input)).toMatchObject({ ...typed, exit: typed.exit });
    }
    expect(await agent.call("create", { title: "x", tags: ["a"] })).toMatchObject({
      code: "USAGE",
      hint: "did you mean tag?",
      exit: 2,
    });
    for (const input of [{}, { id: {} }, { id: "a\0b" }]) expect((await agent.call("gate", input)).code).toBe("USAGE");
    expect((await agent.call("create", { title: "x", body: "y".repeat(3e6) })).code).toBe("TOO_LONG");
    expect((await agent.call("create", { title: "x", body: "-" })).bean.body).toBe("-");
    const long = await agent.call("command", { args: ["create", "Long", "--body", "-"], stdin: "y".repeat(3e5) });
    expect(long.bean.body).toHaveLength(3e5);
    const query = `{ bean(id: "${id}") { relay { state } } }`;
    await agent.call("log", { id });
    expect((await agent.call("command", { args: ["query", query] })).bean.relay.state).toBe("assigned");
  });

  test("`list` with a limit fits a client's budget, and says how many it left out", async () => {
    const here = await project(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`b${n}`, ""])));
    await using agent = await connect(here);
    const first = await agent.call("list", { limit: 20 });
    expect(first.messages).toEqual([expect.stringContaining("Left out 980 of 1000 beans")]);
    expect(countTokens(JSON.stringify(first))).toBeLessThan(2500);
    const all = await here.json("list");
    expect([all.length, first.beans]).toEqual([1000, all.slice(0, 20)]);
    expect(await here.baton("list", "-q", "--limit", "1000")).toMatchObject({ code: 0, stderr: "" });
    expect((await here.baton("list", "--limit", "0")).code).toBe(2);
  });

  test("the tool list is under 6,000 tokens, and nothing in it answers an exception or changes trust", async () => {
    const { executor, id } = await claimed();
    await using agent = await connect(executor);
    const { tools } = await agent.client.listTools();
    expect(countTokens(JSON.stringify(tools) + agent.client.getInstructions())).toBeLessThan(6000);
    const { request } = await agent.call("exception_request", { id, allow: "force:work", why: "To tidy" });
    for (const args of [
      ["exception", "grant", request, "--as", "dana@example.com"],
      ["--as", "dana@example.com", "exception", "--json", "deny", request],
      ["key", "enroll"],
      ["review", "key", "revoke", "did:key:z6Mk"],
      ["identity", "delegate", "laptop", "--principal", "dana@example.com"],
      ["bundle", "apply", "a.bundle", "--accept-trust"],
      ["setup", "claude"],
      ["board"],
    ])
      expect(await agent.call("command", { args }), args.join(" ")).toMatchObject({ code: "NOT_OVER_MCP", exit: 3 });
    expect((await agent.call("status", { id })).handoffs[0].exceptions).toMatchObject([{ state: "waiting" }]);
    expect((await agent.call("command", { args: ["review", "capture", "--help"] })).help).toContain("--supersedes");
  });

  test.each(["cancels the call", "goes away"])("a check ends when the client %s", async (how) => {
    const { executor, id } = await claimed(["--check", 'slow=echo $$ > "$HOME/pid"; sleep 600']);
    await using agent = await connect(executor);
    const stop = new AbortController();
    const call = agent.call("ready", { id }, { signal: stop.signal }).catch(() => "ended");
    await until(() => existsSync(`${executor.home}/pid`) && executor.read(`${executor.home}/pid`).endsWith("\n"));
    await (how === "goes away" ? agent.client.close() : stop.abort());
    expect(await call).toBe("ended");
    await until(async () => !/^[RSD]/.test((await executor.run(["sh", "-c", 'ps -o stat= -p "$(cat ~/pid)"'])).stdout));
  });
});
