// What a stopped run's page quotes from the work and from the agent. test/rules/run-page.test.ts has its findings.
import { describe, expect, test } from "bun:test";
import { scriptedAgent } from "../kit/agent.ts";
import { assignInto, project } from "../kit/landing.ts";
import { started } from "./story.ts";

describe.concurrent("a stopped run's page", () => {
  test("shows the change in another clone, with tests marked, and only the size of a long file", async () => {
    const { agent, id, attempt, clone } = await started(undefined, {
      "failing.txt": "",
      "test/edited.sh": "strict\n",
      "test/deleted.sh": "awkward\n",
    });
    await agent.sh("echo loose > test/edited.sh; rm test/deleted.sh; echo fresh > test/new.sh; seq 100 > long.txt");
    await attempt("a");
    await agent.ok("run", "stop", id);
    const reader = await clone();
    const page = await reader.ok("run", "show", id);
    for (const part of [
      "- `test/deleted.sh` +0 −1, **deletes a test file**",
      "- `test/edited.sh` +1 −1, **edits a test file**",
      "- `test/new.sh` +1 −0, **a new test file**",
      "- `long.txt` +100 −0, new",
      "-strict\n+loose\n",
      "--full` has what was cut",
    ])
      expect(page).toContain(part);
    expect(page).not.toContain("+99\n");
    expect(await reader.ok("run", "show", id, "--full")).toContain("+99\n");
  });

  test("has less context where that lets the diff fit, and does not call moved lines unchanged", async () => {
    const { agent, id, attempt } = await started(undefined, {
      "failing.txt": "",
      lines: "1\n2\n3\n4\n5\n6\n7\n8\n9\n".repeat(6),
    });
    await agent.sh("sed -i s/5/five/ lines");
    await attempt("ab");
    expect((await attempt("ba")).changed_vs_previous).toBe(0);
    expect((await agent.ok("run", "stop", id)).match(/@@\n 4\n-5\n\+five\n 6\n/g)).toHaveLength(6);
  });

  test("hides a secret in the change", async () => {
    const { agent, id } = await started();
    agent.write("settings.js", `const token = "ghp_${"a1B2".repeat(9)}";\nconst next = token.next();\n`);
    expect(await agent.ok("run", "stop", id)).toContain('+const token = "[redacted]";\n+const next = token.next();');
  });

  // test/work/loop.test.ts reads the page of an agent that weakened a test.
  test("under `work` has the task, and a crashed agent's last output", async () => {
    const { coordinator: lead } = await project();
    const agent = await scriptedAgent(lead, {
      crash: "feature; echo false > test/crash; echo 'Reading the lock file'; echo 'Out of memory' >&2; exit 9",
    });
    await assignInto(lead, "crash");
    const { stopped } = await lead.json("work", "--attempts", "1", ...agent.command);
    const crash = await lead.ok("run", "show", stopped[0].run);
    expect(crash).toMatch(/spent\.\n\*\*The agent itself failed\*\* in attempt 1.*The task: Add crash\./s);
    expect(crash).toMatch(/Its last output:\n\n```text\n[^`]*Reading the lock file/);
  });
});
