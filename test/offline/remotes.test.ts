import { describe, expect, test } from "bun:test";
import { machine, sandbox } from "../kit/sandbox.ts";
import { assigned, CHECK, claimed, commitFix, hook, lines, newBean, pushFix } from "../kit/team.ts";
import { workedOffline } from "./story.ts";

const ONLY_WORK =
  'while read old new ref; do [ "$ref" = refs/heads/work ] || { echo "$ref is protected" >&2; exit 1; }; done';

function reaching(place, from, to) {
  return place.with({
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${to}.insteadOf`,
    GIT_CONFIG_VALUE_0: from,
    BATON_REMOTE_TIMEOUT: "2s",
  });
}

async function finish({ executor, coordinator, id }) {
  await pushFix(executor);
  await executor.ok("ready", id);
  expect((await coordinator.json("verify", id)).state).toBe("closed");
  expect((await lines(coordinator, id)).filter((line) => line.startsWith("started"))).toHaveLength(1);
}

describe.concurrent("a remote that", () => {
  test("hangs, or asks for a password, gives exit 4 and no claim, and the same command works later", async () => {
    const story = await assigned();
    for (const [fetch, cause] of [
      [() => new Promise(() => {}), "no answer within the time limit"],
      [
        () => new Response("", { status: 401, headers: { "www-authenticate": 'Basic realm="git"' } }),
        "terminal prompts disabled",
      ],
    ]) {
      const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
      const failed = await reaching(story.executor, story.url, `${server.url}demo.git`).json("claim", story.sentence);
      server.stop(true);
      expect([failed.exit, failed.details.join()]).toEqual([4, expect.stringContaining(cause)]);
    }
    expect((await story.executor.json("claim", story.sentence)).already).toBe(false);
    await finish(story);
  });

  test("protects the branch refuses a delivery, which keeps, and goes through once it may", async () => {
    const { executor, coordinator, remote, id } = await workedOffline();
    await hook(remote, "pre-receive", "echo 'work is protected' >&2; exit 1");
    const refused = await executor.json("sync");
    expect([refused.exit, refused.code, refused.details.join()]).toEqual([
      4,
      "PUSH_REFUSED",
      expect.stringContaining("work is protected"),
    ]);
    expect((await coordinator.json("log", id)).state).toBe("assigned");
    await remote.sh("rm hooks/pre-receive");
    await executor.ok("sync");
    await coordinator.ok("verify", id);
  });

  test("lacks atomic pushes gets the ledger afterwards", async () => {
    const story = await assigned();
    await story.remote.git("config", "receive.advertiseAtomic", "false");
    await story.executor.ok("claim", story.sentence);
    expect(await story.remote.git("log", "--format=%s", "refs/baton/ledger")).toContain("relay.claim");
    await finish(story);
  });

  test("accepts every push and drops the reply is found to have accepted each, once", async () => {
    const { executor, coordinator, remote, id } = await workedOffline();
    await hook(remote, "reference-transaction", '[ "$1" != committed ] || kill -9 $PPID');
    await executor.sh(`baton sync; baton report ${id} done Really`);
    await coordinator.ok("verify", id);
    expect((await lines(coordinator, id)).map((line) => line.split(" ")[0])).toEqual([
      "assigned",
      "started",
      "progress",
      "done",
      "done",
      "verified",
    ]);
  });
});

describe.concurrent("a whole relay works", () => {
  test.each([["--depth=1"], ["--single-branch"]])("in clones made with %s, online and off", async (flag) => {
    for (const offline of [[], ["--offline"]]) {
      const { clone, sentence, id } = await assigned();
      const [executor, verifier] = [await clone("narrow", flag), await clone("verifier", flag)];
      if (offline.length > 0) await executor.ok("fetch", id);
      await executor.ok("claim", sentence, ...offline);
      await (offline.length > 0 ? commitFix : pushFix)(executor);
      await executor.ok("ready", id, ...offline);
      if (offline.length > 0) await executor.ok("sync");
      expect((await verifier.json("verify", id)).state).toBe("closed");
    }
  });

  test("with SHA-256 objects, by bundle", async () => {
    const root = sandbox();
    const [coordinator, vault] = [machine(root, "coordinator"), machine(root, "vault")].map((place) =>
      place.with({ GIT_DEFAULT_HASH: "sha256" }),
    );
    await coordinator.sh(`git init -q --bare ${root}/acme/demo.git; git init -q; baton init; echo inclusive > paging.txt
      git add -A; git commit -qm Start; git remote add origin ${root}/acme/demo.git; git push -qu origin main`);
    await vault.git("init", "-q");
    const [here, there] = [coordinator, vault].map((place) => place.with({ GIT_DEFAULT_HASH: "sha1" }));
    const id = await newBean(here);
    await here.sh(`baton assign ${id} --check '${CHECK}' --pin start=file:.beans.yml; baton bundle create ${root}/out`);
    await there.sh(
      `baton bundle apply ${root}/out; baton claim ${id}; echo exclusive > paging.txt; git commit -qam Fix; baton ready ${id}; baton bundle create ${root}/back`,
    );
    await here.sh(`baton bundle apply ${root}/back; baton sync`);
    expect((await here.json("verify", id)).commits[0].commit).toHaveLength(64);
  });
});

describe.concurrent("doctor", () => {
  const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

  test("gives a remedy for a missing key and for what is undelivered, and leaves no ref behind", async () => {
    const { coordinator, remote, id } = await claimed();
    await coordinator.ok("note", id, "Later", "--offline");
    const refs = await remote.git("for-each-ref");
    const first = await coordinator.json("doctor");
    expect([first.exit, statuses(first)]).toMatchObject([
      0,
      { remote: "ok", refs: "ok", key: "warning", records: "warning" },
    ]);
    expect(await remote.git("for-each-ref")).toBe(refs);
    for (const { remedy } of first.checks.slice(1).filter((each) => each.remedy))
      await coordinator.sh(remedy.replaceAll("`", ""));
    expect((await coordinator.json("doctor")).checks.slice(3)).toMatchObject([
      { remedy: expect.stringContaining("key enroll") },
      { status: "ok" },
    ]);
  });

  test("finds a remote that refuses Baton's refs, has them elsewhere, or is away", async () => {
    const { coordinator, remote, url } = await assigned();
    const remedy = async (place) => (await place.json("doctor")).hint;
    expect(await remedy(coordinator.with({ BATON_REFS_PREFIX: "refs/heads/baton/" }))).toContain(
      "refs.prefix: refs/baton/",
    );
    await hook(remote, "pre-receive", ONLY_WORK);
    expect(await remedy(coordinator)).toContain("refs.prefix: refs/heads/baton/");
    const away = await reaching(coordinator, url, "/nowhere").json("doctor");
    expect([away.exit, statuses(away).remote]).toEqual([1, "problem"]);
    expect(statuses(await machine().json("doctor")).repository).toBe("problem");
  });
});
