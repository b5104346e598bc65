// `baton work` when the agent, the remote or the loop itself fails.
import { describe, expect, test } from "bun:test";
import { background, idsOf, isAlive, scriptedAgent, until } from "../kit/agent.ts";
import { assignInto, MERGES, project, protectMain, pushToMain } from "../kit/landing.ts";

describe.concurrent("work", () => {
  test("leaves no process after Ctrl-C, ends what outlived a kill, and loses no file to either", async () => {
    const { coordinator: lead, remote } = await project();
    const agent = await scriptedAgent(lead, {
      slow: `echo $N >> notes.txt; if [ $N -lt 3 ]; then setsid sleep 600 & echo $! > "$stage/daemon$N"; sleep 600; fi; feature`,
    });
    const id = await assignInto(lead, "slow");
    const first = background(lead, "work", "--land", ...agent.command);
    await until(() => agent.read("daemon1"));
    expect((await lead.json("work", id, ...agent.command)).waiting).toMatchObject([
      { id, reason: expect.stringContaining("robot holds it in this clone") },
    ]);
    expect(await first.end("SIGINT")).toBe(130);
    expect([await isAlive(lead, agent.read("slow.pid")), await isAlive(lead, agent.read("daemon1"))]).toEqual([
      false,
      false,
    ]);

    const second = background(lead, "work", "--land", ...agent.command);
    await until(() => agent.read("daemon2"));
    await second.end("SIGKILL");
    expect(await isAlive(lead, agent.read("slow.pid"))).toBe(true);
    expect(idsOf((await lead.json("work", "--land", ...agent.command)).landed)).toEqual([id]);
    expect([await isAlive(lead, agent.read("daemon2")), agent.doubled()]).toEqual([false, ""]);
    expect(await remote.git("show", "main:notes.txt")).toBe("1\n2\n3");
  });

  test("ends the agent of a bean that is cancelled, and says what is left to do", async () => {
    const { coordinator: lead } = await project();
    const agent = await scriptedAgent(lead, { unwanted: "sleep 600" });
    const id = await assignInto(lead, "unwanted");
    const working = lead.json("work", id, ...agent.command);
    await until(() => agent.read("unwanted.pid"));
    await lead.ok("cancel", id, "--why", "Not needed");
    expect((await working).waiting).toMatchObject([{ id, reason: "it was cancelled", needs_person: true }]);
    expect(await isAlive(lead, agent.read("unwanted.pid"))).toBe(false);
  });

  test("checks a merge that waits for the forge again when the target moves, and names its conflicts after a kill", async () => {
    const { coordinator: lead, clone, remote } = await project();
    await protectMain(remote);
    const agent = await scriptedAgent(lead, { mine: "feature; sed -i '/^[<=>]\\{7\\}/d; s/^1$/mine/' lines.txt" });
    const id = await assignInto(lead, "mine");
    // This git kills the loop once the conflicts are staged, before the run has a step for them.
    const git = `#!/bin/sh\ncase "$*" in *"add --update") ;; *) exec ${Bun.which("git")} "$@" ;; esac
      ${Bun.which("git")} "$@"; kill -9 $PPID; echo yes > ${agent.stage}/killed`;
    lead.write(`${agent.stage}/bin/git`, git);
    await lead.sh(`chmod +x ${agent.stage}/bin/git`);
    const words = ["work", "--land", "--watch", ...agent.command];
    const forge = await clone("forge");
    const doomed = background(lead.with({ PATH: `${agent.stage}/bin:${lead.env.PATH}` }), ...words);
    await until(() => doomed.output().includes("merge this"));
    await pushToMain(forge, "sed -i s/^1$/theirs/ lines.txt");
    await until(() => agent.read("killed"));
    await doomed.end();
    const loop = background(lead, ...words);
    await until(() => loop.output().includes("merge this"));
    await pushToMain(forge, MERGES.squash(`bean/${id}`));
    await forge.git("push", "-q", "origin", `:bean/${id}`);
    await until(() => loop.output().includes(`${id} landed on main`));
    await loop.end();
    expect([agent.runs("mine"), (await lead.git("worktree", "list")).split("\n").length]).toEqual([2, 1]);
    expect(agent.prompt("mine", 2)).toContain("leave no conflict markers, in `lines.txt`.");
  });

  test("keeps the files of an agent that crashes or hangs, and tries again", async () => {
    const { coordinator: lead } = await project();
    const agent = await scriptedAgent(lead, {
      shaky: `case $N in 1) echo 'test -f shaky.txt' > test/shaky; echo Segfault; exit 9 ;; 2) touch more.txt; sleep 600 ;; *) touch shaky.txt ;; esac`,
    });
    const id = await assignInto(lead, "shaky");
    expect(idsOf((await lead.json("work", "--agent-timeout", "5s", ...agent.command)).ready)).toEqual([id]);
    expect(agent.prompt("shaky", 3)).toMatch(/- The agent exited 9: Segfault: 1\n- The agent was ended after 5s/);
  });

  test("stops when the agent cannot log in, and charges no bean for it", async () => {
    const { coordinator: lead } = await project();
    const ids = [await assignInto(lead, "one"), await assignInto(lead, "two")];
    const outcome = await lead.json("work", "--watch", "--", "echo 'Invalid API key' >&2; exit 1");
    expect([outcome.exit, outcome.error, idsOf(outcome.waiting)]).toEqual([
      3,
      expect.stringContaining("Invalid API key"),
      ids.sort(),
    ]);
    expect((await lead.json("run", "list")).runs).toMatchObject(
      ids.map(() => ({ state: "running", spent: { attempts: 0 } })),
    );
  });

  test("goes on while the remote is away, delivers when it is back, and then watches for more", async () => {
    const { coordinator: lead, url } = await project();
    const agent = await scriptedAgent(lead, {
      train: `case $N in 1) mv ${url} ${url}.away; echo false > test/train ;; *) feature ;; esac`,
    });
    const id = await assignInto(lead, "train");
    const loop = background(lead, "work", "--land", "--watch", ...agent.command);
    await until(() => /attempt 2 passed.*going on with what is held/s.test(loop.output()));
    await lead.sh(`mv ${url}.away ${url}`);
    await until(() => loop.output().includes(`${id} landed on main`));
    const later = await assignInto(lead, "later");
    await until(() => loop.output().includes(`${later} landed on main`));
    expect([await loop.end(), agent.runs("train")]).toEqual([143, 2]);
  });
});
