import { describe, expect, test } from "bun:test";
import { lacks } from "../kit/programs.ts";
import { machine } from "../kit/sandbox.ts";
import { CHECK, newBean, repository, stateOf, team } from "../kit/team.ts";
import { LOCAL_LFS, lfsTeam, objectFile, oidOf, TRACK } from "./lfs-story.ts";

const STICK = "../../../stick.bundle";

async function newRepository(root) {
  const place = machine(root, "vault");
  await place.git("init", "-q");
  return place;
}

describe.concurrent("offline work", () => {
  test.skipIf(lacks("git-lfs"))(
    "bundles carry LFS content both ways, for the work and for an input with its own server",
    async () => {
      const { root, coordinator, remote, url, id } = await lfsTeam();
      const input = await repository(root, "catalogue", { "README.md": "Words\n" });
      await input.maker.sh(`${LOCAL_LFS}; ${TRACK}; echo old > word.bin; git add -A; git commit -qm Old
      echo second > word.bin; git commit -qam Word; git lfs push origin main; git push -q`);
      await coordinator.git("config", "lfs.url", `file://${url}`);
      const sentence = await coordinator.ok(
        ...["assign", id, "--check", "tests=cmp assets/model.bin ../catalogue/word.bin"],
        ...["--pin", `catalogue=git:${input.url}#main`, "--fresh", "catalogue"],
        ...["--push-to", "work", "--push-to", `${input.url}#fix`, "--check-with", `catalogue=${input.url}#fix`],
      );
      await coordinator.ok("bundle", "create", STICK, id);
      await coordinator.git("bundle", "verify", STICK);

      const vault = await newRepository(root);
      await vault.sh(`mv ${root}/acme ${root}/out-of-reach`);
      await vault.ok("bundle", "apply", STICK);
      const copy = vault.at((await vault.json("claim", sentence)).inputs[1].copy);
      expect([vault.read("assets/model.bin"), copy.read("word.bin")]).toEqual(["first\n", "second\n"]);
      await copy.sh("git switch -qc fix; echo third > word.bin; git commit -qam Third");
      await vault.sh(`echo draft > assets/model.bin; git commit -qam Draft; echo third > assets/model.bin; git commit -qam Third
      baton ready ${id}; echo unfinished > assets/new.bin; baton handoff ${id} 'Fix the rest.'`);
      await vault.ok("bundle", "create", STICK, "--since", "origin/work");

      await vault.sh(`mv ${root}/out-of-reach ${root}/acme`);
      await coordinator.ok("bundle", "apply", STICK);
      await coordinator.sh(`rm .git/${objectFile("draft\n")}`);
      expect(await coordinator.json("sync")).toMatchObject({ code: "LFS_MISSING", not_delivered: [] });
      await coordinator.ok("bundle", "apply", STICK);
      await coordinator.ok("sync");
      for (const content of ["draft\n", "third\n", "unfinished\n"])
        expect(remote.read(objectFile(content))).toBe(content);
      expect(remote.at(input.url).read(objectFile("third\n"))).toBe("third\n");
      expect((await coordinator.json("verify", id)).state).toBe("closed");
    },
  );

  test.skipIf(lacks("git-lfs"))(
    "a bundle is refused if an LFS object is missing, or is not what its name says",
    async () => {
      const { root, coordinator, remote } = await lfsTeam();
      await coordinator.sh(`rm .git/${objectFile("first\n")} ${remote.path(objectFile("first\n"))}`);
      expect((await coordinator.json("bundle", "create", STICK)).lfs_missing).toEqual([
        { path: "assets/model.bin", oid: oidOf("first\n") },
      ]);
      coordinator.write(`.git/${objectFile("first\n")}`, "wrong\n");
      await coordinator.ok("bundle", "create", STICK);
      expect(await (await newRepository(root)).json("bundle", "apply", STICK)).toMatchObject({
        code: "INVALID_BUNDLE",
      });
    },
  );

  test.skipIf(lacks("git-lfs"))("`fetch` gets the LFS files that an offline claim checks out", async () => {
    const { coordinator, id, lfsClone } = await lfsTeam();
    await coordinator.sh(
      "echo second > assets/model.bin; git commit -qam Second; git lfs push origin work; git push -q",
    );
    const sentence = await coordinator.ok("assign", id, "--check", "tests=grep -qx second assets/model.bin");
    const executor = await lfsClone("executor");
    const before = await stateOf(executor);
    const refused = await executor.baton("claim", sentence, "--offline");
    expect(refused.stderr).toContain("the LFS content of assets/model.bin is not on this machine");
    expect(await stateOf(executor)).toBe(before);
    await executor.ok("fetch", id);
    await executor.with({ BATON_OFFLINE: "1" }).sh(`baton claim ${id}; baton ready ${id}`);
  });

  test("a bundle carries a git input where git uses only the bare repositories that it is told about", async () => {
    const { root, coordinator } = await team();
    const input = await repository(root, "catalogue", { "word.txt": "exclusive\n" });
    const id = await newBean(coordinator);
    const vault = await newRepository(root);
    for (const place of [coordinator, vault]) await place.git("config", "--global", "safe.bareRepository", "explicit");
    const pin = ["--pin", `catalogue=git:${input.url}#main`, "--fresh", "catalogue"];
    const sentence = await coordinator.ok("assign", id, "--check", CHECK, ...pin);
    await coordinator.ok("bundle", "create", STICK, id);
    await vault.ok("bundle", "apply", STICK);
    const { inputs } = await vault.json("claim", sentence);
    expect(vault.at(inputs[1].copy).read("word.txt")).toBe("exclusive\n");
  });
});
