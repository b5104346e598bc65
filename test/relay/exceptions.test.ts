import { describe, expect, test } from "bun:test";
import { smuggle } from "../kit/smuggle.ts";
import { follow, newBean, OWNER, prebuilt, pushFix, statusOf, team, teamWithOwner } from "../kit/team.ts";
import { FICKLE } from "./stories.ts";

const DANA = "actor:git-email:dana@example.com";

function amend(executor) {
  return executor.git("commit", "-q", "--amend", "--allow-empty", "-m", "Fix paging, again");
}

function ask({ executor, id }, allow = "force:work", bean = id) {
  return executor.ok("exception", "request", bean, "--allow", allow, "--why", "A bad commit");
}

async function teamWithKeylessOwner() {
  const crew = await team();
  return { ...crew, owner: await crew.clone("owner") };
}

/** An executor with the hook installed, who has amended a pushed commit and so needs force. */
function needingForce(makeTeam = teamWithOwner) {
  return prebuilt(["needingForce", makeTeam.name], async () => {
    const crew = await makeTeam();
    const id = await newBean(crew.coordinator);
    await crew.coordinator.ok("assign", id, "--as", "cloud", ...FICKLE, "--push-to", "work", "--push-to", "side");
    const executor = await crew.clone();
    await executor.sh(`baton claim ${id}; baton hooks install`);
    await pushFix(executor);
    await amend(executor);
    return { ...crew, executor, id };
  });
}

/** That executor has asked to force `work`. `request` is the id as it was printed, and `requestEvent` the whole one. */
function askedForForce(makeTeam = teamWithOwner) {
  return prebuilt(["askedForForce", makeTeam.name], async () => {
    const story = await needingForce(makeTeam);
    const request = await ask(story);
    return { ...story, request, requestEvent: (await story.executor.json("event", request)).id };
  });
}

async function forgeGrant(story, actor, seed) {
  const payload = { request: story.requestEvent, allow: "force:work" };
  await smuggle(story, { type: "relay.grant", actor, seed, payload });
  const last = (await story.executor.json("log", story.id)).events.at(-1);
  expect(last.line).toContain("not an exception");
}

async function expectForceRefused({ executor, remote, id }) {
  const before = await remote.git("rev-parse", "work");
  await executor.ok("log", id);
  expect((await executor.json("push", id, "work", "--force")).exit).toBe(3);
  const plain = await executor.run(["git", "push", "--force"]);
  expect(plain.stderr).toContain("needs an exception");
  expect(await remote.git("rev-parse", "work")).toBe(before);
}

async function expectForceAllowed({ executor, remote, id }) {
  await executor.ok("push", id, "+work");
  expect(await remote.git("log", "-1", "--format=%s", "work")).toBe("Fix paging, again");
}

async function expectHookToAllowForce({ executor, remote }) {
  await executor.sh("git commit -q --amend -m 'By the hook'; git push -q --force");
  expect(await remote.git("log", "-1", "--format=%s", "work")).toBe("By the hook");
}

async function seedOf(place, ...as) {
  return JSON.parse(place.read((await place.json("key", "init", ...as)).path)).seed;
}

describe.concurrent("a force push is refused after", () => {
  test("no grant, or a note that says approved", async () => {
    const story = await needingForce();
    await expectForceRefused(story);
    await story.owner.ok("note", story.id, "Approved: you may force", ...OWNER);
    await expectForceRefused(story);
    expect((await story.executor.json("push", story.id, ":work")).code).toBe("NEEDS_EXCEPTION");
  });

  test("a grant by the coordinator", async () => {
    const story = await askedForForce();
    const { request } = story;
    expect((await story.coordinator.json("exception", "grant", request, "--as", "cloud")).code).toBe("NOT_YOUR_ROLE");
    await forgeGrant(story, "actor:agent:cloud", await seedOf(story.coordinator, "--as", "cloud"));
    await expectForceRefused(story);
  });

  test("a grant by the executor with the owner's key file at hand", async () => {
    const story = await askedForForce();
    const { request } = story;
    const thief = story.executor.with({ BATON_HOME: `${story.owner.home}/.local/share/baton` });
    await thief.git("worktree", "add", "-q", "../other", "main");
    for (const [place, as] of [
      [thief, []],
      [thief, OWNER],
      [thief.at("../other"), OWNER],
    ]) {
      expect((await place.json("exception", "grant", request, ...as)).code).toBe("CONFIRMATION_NEEDED");
    }
    await expectForceRefused(story);
  });

  test("a grant under the owner's name with no key, or another", async () => {
    const story = await askedForForce();
    const { request } = story;
    expect((await story.coordinator.json("exception", "grant", request, ...OWNER)).code).toBe("NOT_SIGNED");
    await forgeGrant(story, DANA);
    const seed = await seedOf(story.coordinator, ...OWNER);
    expect((await story.coordinator.json("exception", "grant", request, ...OWNER)).code).toBe("NOT_SIGNED");
    await forgeGrant(story, DANA, seed);
    await expectForceRefused(story);
  });

  test("a key enrolled only in the working tree, or on the handed branch", async () => {
    const story = await askedForForce();
    const { executor } = story;
    const seed = await seedOf(executor, ...OWNER);
    await executor.ok("key", "enroll", ...OWNER);
    await forgeGrant(story, DANA, seed);
    await expectForceRefused(story);
    await executor.sh("git reset -q --soft origin/work; git commit -qm 'Enrol a key'; git push -q");
    await amend(executor);
    await expectForceRefused(story);
  });

  test("a grant with a key that is revoked, unless the revocation keeps it", async () => {
    const story = await askedForForce();
    const { owner, request } = story;
    const { event } = await owner.json("exception", "grant", request, ...OWNER);
    const did = await owner.ok("key", "show", "--did");
    await follow(owner, await owner.ok("key", "revoke", did));
    expect((await owner.json("event", event)).verification).toBe("valid");
    await follow(owner, await owner.ok("key", "revoke", did, "--drop", event.slice(0, 8)));
    await expectForceRefused(story);
    expect((await owner.json("exception", "grant", request, ...OWNER)).hint).toContain("key init --replace");
    await forgeGrant(story, DANA, await seedOf(owner));
    await expectForceRefused(story);
  });

  test("a grant for another ref or bean, or one that was taken back", async () => {
    const story = await needingForce();
    const { owner, coordinator } = story;
    await owner.ok("exception", "grant", await ask(story, "force:side"), ...OWNER);
    await owner.ok("exception", "grant", await ask(story, "push:work"), ...OWNER);
    await coordinator.git("switch", "-q", "main");
    const other = await newBean(coordinator);
    await coordinator.sh(`git pull -q; baton assign ${other} --as cloud --check tests=true --push-to work`);
    await owner.ok("exception", "grant", await ask(story, "force:work", other), ...OWNER);
    await expectForceRefused(story);
    const request = await ask(story);
    await owner.sh(
      `baton exception grant ${request} ${OWNER.join(" ")}; baton exception deny ${request} ${OWNER.join(" ")}`,
    );
    await expectForceRefused(story);
  });

  test("a grant for an earlier attempt", async () => {
    const story = await askedForForce();
    const { owner, coordinator, executor, id, request } = story;
    await owner.ok("exception", "grant", request, ...OWNER);
    await executor.sh(`git reset -q --hard origin/work; baton ready ${id}`);
    await coordinator.sh(`! FAIL=1 baton verify ${id} --as cloud; baton assign ${id} --as cloud`);
    await executor.ok("claim", id);
    await amend(executor);
    expect((await owner.json("exception", "grant", request, ...OWNER)).code).toBe("REQUEST_ENDED");
    await expectForceRefused(story);
  });
});

describe.concurrent("a force push goes through after the owner's grant", () => {
  test("from her own clone, and the audit has nothing against it", async () => {
    const story = await askedForForce();
    const { request } = story;
    expect((await story.executor.json("gate", story.id)).code).toBe("REQUEST_OPEN");
    expect((await story.owner.json("exception", "grant", request)).code).toBe("CONFIRMATION_NEEDED");
    await story.owner.ok("exception", "grant", request, ...OWNER);
    await expectForceAllowed(story);
    await expectHookToAllowForce(story);
    expect((await story.coordinator.json("audit", story.id)).findings).toEqual([]);
  });

  test("confirmed at a terminal on the executor's machine", async () => {
    const story = await askedForForce();
    const laptop = story.executor.with({ BATON_HOME: `${story.owner.home}/.local/share/baton` });
    const words = ["exception", "grant", story.request];
    expect((await laptop.terminal(words, { prompt: "grant it?", answer: "n" })).code).toBe(3);
    expect((await laptop.terminal(words, { prompt: "grant it?", answer: "y" })).code).toBe(0);
    await expectForceAllowed(story);
  });

  test("signed through a real ssh-agent, and not from the key's file", async () => {
    const story = await askedForForce(teamWithKeylessOwner);
    await story.owner.sh("ssh-keygen -q -t ed25519 -N '' -f ~/key");
    await story.owner.ok("key", "use-ssh", "~/key");
    await follow(story.owner, await story.owner.ok("key", "enroll"));
    const socket = `${story.root}/agent`;
    const laptop = story.executor.with({ BATON_HOME: `${story.owner.home}/.local/share/baton`, SSH_AUTH_SOCK: socket });
    const words = ["exception", "grant", story.request, ...OWNER];
    expect((await laptop.json(...words)).code).toBe("CONFIRMATION_NEEDED");
    const agent = Bun.spawn(["ssh-agent", "-D", "-a", socket], { stdout: "pipe" });
    try {
      await agent.stdout.getReader().read();
      await laptop.sh(`ssh-add -q ${story.owner.home}/key`);
      expect((await laptop.json(...words)).signed).toBe(true);
    } finally {
      agent.kill();
    }
    await expectForceAllowed(story);
  });

  test("with a key that she enrolled from the executor's own checkout", async () => {
    const story = await askedForForce(teamWithKeylessOwner);
    const { executor } = story;
    await executor.ok("key", "init", ...OWNER);
    await follow(executor.with({ TMPDIR: story.root }), await executor.ok("key", "enroll", ...OWNER));
    await executor.terminal(["exception", "grant", story.request], { prompt: "grant it?", answer: "y" });
    await expectForceAllowed(story);
  });

  test("to which the hints alone lead an owner with no key", async () => {
    const story = await askedForForce(teamWithKeylessOwner);
    const { owner, id } = story;
    await owner.git("switch", "-q", "work");
    const [grant] = (await statusOf(owner, id)).turn.commands;
    let said = (await owner.run(["sh", "-c", grant])).stderr;
    for (const step of ["key init", "key enroll", "git commit"]) {
      expect(said).toContain(step);
      said = await follow(owner, said);
    }
    expect(await owner.sh(grant)).toContain("granted force:work");
    expect(await owner.git("branch", "--show-current")).toBe("work");
    await expectForceAllowed(story);
    await expectHookToAllowForce(story);
  });
});
