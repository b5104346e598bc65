// What a set-up starts, and what an interrupted check leaves behind.
import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { BINARY } from "../kit/sandbox.ts";
import { claimed } from "../kit/team.ts";

/** It holds the set-up's output open and fills it. The reader of `held` ends only when the whole service has. */
const SERVICE = `(trap 'echo stopped >&3; exit' TERM; read -r word < ~/request; seq 50000; echo $word > ~/reply
  sleep 600 & wait) 3> ~/held &`.replace("\n ", ";");
const CHECK = "up=echo hello > ~/request; read -r word < ~/reply; [ ! -p ~/pause ] || { echo > ~/pause; sleep 600; }";

async function story() {
  const crew = await claimed(["--setup", SERVICE, "--check", CHECK]);
  const prepare = async (place) => {
    await place.sh("mkdir ~/temp; mkfifo ~/request ~/reply ~/held");
    return place.with({ TMPDIR: `${place.home}/temp` });
  };
  return { ...crew, executor: await prepare(crew.executor), coordinator: await prepare(crew.coordinator) };
}

/** Returns once the check is running. */
async function startReady(executor, id) {
  await executor.sh("mkfifo ~/pause");
  const service = executor.sh("cat ~/held");
  const child = Bun.spawn([BINARY, "ready", id], { cwd: executor.directory, env: executor.env, stderr: "ignore" });
  await executor.sh("cat ~/pause");
  return { child, service };
}

describe.concurrent("a service that the set-up starts", () => {
  test("answers the checks of `ready` and `verify`, and is then asked to stop", async () => {
    const { executor, coordinator, id } = await story();
    for (const [place, command] of [
      [executor, "ready"],
      [coordinator, "verify"],
    ]) {
      const service = place.sh("cat ~/held");
      await place.ok(command, id);
      expect(await service).toBe("stopped");
    }
  });

  test("is stopped by Ctrl-C, which also removes the checks' clone", async () => {
    const { executor, id } = await story();
    const { child, service } = await startReady(executor, id);
    expect(readdirSync(executor.env.TMPDIR)).toHaveLength(1);
    child.kill("SIGINT");
    expect(await child.exited).toBe(130);
    await service;
    expect(readdirSync(executor.env.TMPDIR)).toEqual([]);
  });
});

test("`doctor` and `prune` find the clone of a killed check, and not that of a live one", async () => {
  const { executor: plain, id } = await claimed(["--check", "t=echo > ~/pause; read -r word < ~/finish"]);
  await plain.sh("mkdir -p ~/temp/baton-tmp-myfile; touch ~/temp/baton-tmp-myfile/notes; mkfifo ~/pause ~/finish");
  const executor = plain.with({ TMPDIR: `${plain.home}/temp` });
  const child = Bun.spawn([BINARY, "ready", id], { cwd: executor.directory, env: executor.env, stderr: "ignore" });
  await executor.sh("cat ~/pause");
  expect((await executor.json("prune", "--yes")).removed).toEqual([]);
  child.kill("SIGKILL");
  await child.exited;
  await executor.sh("echo > ~/finish");

  const { checks } = await executor.json("doctor", "--offline");
  expect(checks.find(({ name }) => name === "temporary").finding).toContain("1 temporary folder");
  expect((await executor.at("..").json("prune", "--yes")).removed).toMatchObject([{ kind: "temporary" }]);
  expect(readdirSync(executor.env.TMPDIR)).toEqual(["baton-tmp-myfile"]);
});
