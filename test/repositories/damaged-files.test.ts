import { describe, expect, test } from "bun:test";
import { claimed, newBean, prebuilt, repository, team } from "../kit/team.ts";

const DAMAGE = {
  garbage: 'echo "not what Baton wrote" > "$path"',
  nothing: ': > "$path"',
  "a folder": 'rm "$path"; mkdir "$path"; touch "$path/file"',
};

function damage(place, paths, how) {
  return place.sh(`for path in ${paths}; do test -e "$path"; ${DAMAGE[how]}; done`);
}

/** An executor that has used Baton enough to have each of its files. */
function withOwnFiles() {
  return prebuilt("withOwnFiles", async () => {
    const story = await claimed();
    await story.executor.sh(`baton key init; baton status; baton update ${story.id} --tag a
      git config core.hooksPath x; baton hooks install`);
    return story;
  });
}

describe.concurrent("a damaged file of Baton's own", () => {
  test.each(["garbage", "nothing"])("is made anew where it held %s and nothing is lost", async (how) => {
    const { executor, id } = await withOwnFiles();
    const own =
      ".git/baton/*.lock .git/baton/read/* $(find .git/baton/cache -type f) .git/baton/last-contact .git/baton/hooks/pre-push";
    await damage(executor, `${own} ~/.local/share/baton/keys.lock`, how);
    await executor.sh(`baton gate ${id}; baton progress ${id} Half; baton update ${id} --tag b; baton status
      baton key init --as erin@example.com; baton hooks install`);
    expect((await executor.json("gate", id)).hook_faults).toEqual([]);
  });

  test.each([
    ["garbage", ".git/baton/holdings/*"],
    ["a folder", ".git/baton/holdings/*"],
    ["a folder", ".git/baton/refs.lock"],
    ["a folder", ".git/baton/last-contact"],
    ["nothing", "~/.local/share/baton/keys/*"],
    ["a folder", "~/.local/share/baton/keys/*"],
  ])("is named where there is %s in place of %s", async (how, pattern) => {
    const { executor, id } = await withOwnFiles();
    const path = await executor.sh(`realpath ${pattern}`);
    await damage(executor, path, how);
    const { error, hint } = await executor.json(
      ...(pattern.includes("keys") ? ["key", "list"] : ["progress", id, "Half"]),
    );
    expect(error).toContain(path);
    expect(hint).toMatch(/move it|delete/);
  });

  test("is made anew where it is a mirror's config or branch", async () => {
    const { root, coordinator } = await team();
    const { url, head } = await repository(root, "catalogue", { "a.txt": "a\n" });
    const id = await newBean(coordinator);
    await coordinator.sh(`baton assign ${id} --check t=true --pin c=git:${url}#main; baton fetch ${id}`);
    for (const name of ["config", "refs/heads/main"]) {
      await damage(coordinator, `.git/baton/mirrors/*/${name}`, "garbage");
      await coordinator.ok("fetch", id);
      expect(await coordinator.sh("git -C .git/baton/mirrors/* rev-parse main"), name).toBe(head);
    }
  });

  test("is named where it would lose a line that waits for its thread", async () => {
    const { executor, id } = await claimed();
    const [event] = (await executor.json("log", id)).events;
    executor.write(`.git/baton/unposted/${event.id}`, "");
    const { error, hint } = await executor.json("sync");
    expect(error).toContain(`unposted/${event.id}`);
    await executor.sh(/`(.*)`/.exec(hint)[1]);
    await executor.ok("sync");
  });

  test("is named where it stands in place of a folder", async () => {
    const { executor, id } = await claimed();
    await executor.sh("rm -r .git/baton/unfinished; touch .git/baton/unfinished");
    expect((await executor.json("progress", id, "Half")).error).toBe(
      `${executor.path(".git/baton/unfinished")} is a file, and Baton keeps a folder there`,
    );
  });
});
