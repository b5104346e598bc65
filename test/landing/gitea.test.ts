// Dependent beans on a real forge with a protected `main`: one pull request each, and none for bookkeeping.
import { expect, test } from "bun:test";
import { testsAll } from "../kit/depth.ts";
import { giteaRepository, withoutGitea } from "../kit/gitea.ts";
import { assignInto, PROJECT_FILES } from "../kit/landing.ts";
import { machine, sandbox } from "../kit/sandbox.ts";
import { deliverUnchecked } from "./stories.ts";

const STYLES = testsAll ? ["squash", "rebase", "merge"] : ["squash", "rebase"];

test.skipIf(withoutGitea())("each bean closes when its pull request is merged, and every view agrees", async () => {
  const [forge, root] = [await giteaRepository(), sandbox()];
  const as = (user, name) => machine(root, name).with({ ...user.env, ...user.gitEnv });
  const [lead, executor] = [as(forge, "lead"), as(forge.second, "executor")];
  for (const [path, text] of Object.entries({ ...PROJECT_FILES, "paging.txt": "x" })) lead.write(path, text);
  await lead.sh(`git init -q; baton init; git add -A; git commit -qm Start
    git remote add origin ${forge.cloneUrl}; git push -qu origin main`);
  await forge.noticed();
  await forge.api("POST", `${forge.path}/branch_protections`, { rule_name: "main", enable_push: false });
  await executor.git("clone", "-q", forge.cloneUrl, ".");

  const truth = new Map();
  for (const style of STYLES) {
    const links = [...truth.keys()].slice(-1).flatMap((id) => ["--blocked-by", id]);
    truth.set(await assignInto(lead, style, { links }), "assigned");
  }
  async function expectViewsToAgree() {
    const open = [...truth].filter(([, state]) => state !== "closed").sort();
    expect((await lead.json("status")).handoffs.map(({ id, state }) => [id, state]).sort()).toEqual(open);
    expect((await lead.json("list")).map(({ id, relay }) => [id, relay.state]).sort()).toEqual([...truth].sort());
    expect(await lead.json("list", "--ready")).toEqual([]);
  }
  /** Gitea answers 405 until it has worked out that the pull request can be merged. */
  async function merge(url, style) {
    const body = { Do: style, delete_branch_after_merge: true };
    for (let tries = 0; ; tries++, await Bun.sleep(200)) {
      const error = await forge.api("POST", `${forge.path}/pulls/${url.split("/").at(-1)}/merge`, body).catch((e) => e);
      if (error === undefined) return;
      if (tries === 300 || !error.message.includes("405")) throw error;
    }
  }

  for (const [index, id] of [...truth.keys()].entries()) {
    await deliverUnchecked(executor, id, STYLES[index]);
    const suggested = (await lead.json("status", id)).handoffs[0].turn.commands;
    expect(suggested).toEqual([`baton land ${id}${index > 0 ? " --pr" : ""}`]);
    const { pull_request, state } = await lead.json("land", id, "--pr");
    truth.set(id, "verified");
    expect([state, (await lead.json("status", id)).handoffs[0].turn.does]).toEqual([
      "verified",
      `merge this: ${pull_request.url}`,
    ]);
    await expectViewsToAgree();
    await merge(pull_request.url, STYLES[index]);
    truth.set(id, "closed");
    await lead.git("pull", "-q");
    await expectViewsToAgree();
  }
  const pulls = await forge.api("GET", `${forge.path}/pulls?state=all`);
  expect(pulls.map(({ title, body }) => [title, body.includes("proven: 1 test fails")]).sort()).toEqual(
    STYLES.toSorted().map((style) => [style, true]),
  );
  expect(await lead.sh("sh suite.sh; grep -L 'status: completed' beans/* || :")).toEndWith(`1..${STYLES.length + 1}`);
});
