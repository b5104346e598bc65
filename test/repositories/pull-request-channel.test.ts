import { expect, test } from "bun:test";
import { github } from "../kit/github.ts";
import { CHECK, newBean, team } from "../kit/team.ts";

test.concurrent("a pull request that is named in short is read with its reviews, and waited on politely", async () => {
  using hub = await github();
  hub.pulls.push({ number: 2, head: "work", base: "main", title: "Work", body: "", draft: false, state: "open" });
  const crew = await team();
  const [coordinator, executor] = [crew.coordinator.with(hub.env), (await crew.clone()).with(hub.env)];
  const id = await newBean(coordinator, "Fix paging", "-d", "Mend it.\n\n## Report to\n\nComment on acme/demo#2.");
  expect((await coordinator.json("assign", id, "--check", CHECK)).hint).toEndWith(
    "--report-to https://github.com/acme/demo/issues/2",
  );
  await coordinator.sh(
    `git remote set-url origin ${hub.cloneUrl}; git config url.${crew.url}.insteadOf ${hub.cloneUrl}`,
  );
  const { contract, text } = await coordinator.json("assign", id, "--check", CHECK);
  expect(contract.report_to).toBe(`${hub.base}/acme/demo/issues/2`);
  expect(text).toContain(`Comment on ${contract.report_to}.`);
  await executor.ok("claim", id);
  hub.reviews.push({ state: "CHANGES_REQUESTED", body: `${id} needs a test` });
  expect((await executor.json("gate", id)).details).toEqual([expect.stringContaining("needs a test")]);

  // Once `wait` has polled three times, a comment ends it.
  hub.requests.length = 0;
  hub.onRequest = () => hub.requests.length === 11 && hub.comment(`${id}: go on`, { number: 2 });
  expect(await executor.ok("wait", id, "--timeout", "2m")).toContain("go on");
  expect(hub.requests.map(({ status }) => status)).toEqual([
    200, 200, 200, 200, 304, 304, 304, 304, 304, 304, 200, 304, 304,
  ]);

  // The forge is left alone, while a note still arrives through the ledger.
  await coordinator.ok("log", id);
  const limit = {
    status: 403,
    message: "You have exceeded a secondary rate limit.",
    headers: { "retry-after": "3600" },
  };
  hub.fail({ ...limit, times: 99 });
  hub.requests.length = 0;
  const asked = new Promise((resolve) => Object.assign(hub, { onRequest: resolve }));
  const waiting = executor.baton("wait", id, "--timeout", "2m");
  await asked;
  await coordinator.sh(`baton note ${id} "Use the ledger" --offline; git push -q origin refs/baton/ledger`);
  const { stdout, stderr } = await waiting;
  expect([stdout, hub.requests.length]).toEqual([expect.stringContaining("Use the ledger"), 1]);
  expect(stderr.match(/rate limit, which ends at 2026-03-04T06:06:07Z; waiting until then/g)).toHaveLength(1);

  for (const [words, exit] of [
    [["log", id], 0],
    [["status"], 0],
    [["gate", id], 4],
  ]) {
    const { code, stderr } = await executor.baton(...words);
    expect([code, stderr]).toEqual([exit, expect.stringContaining("rate limit, which ends at 2026-03-04T06:06:07Z")]);
  }
});
