// A cache only saves time: after any change, the answer is the one that is worked out with no cache.
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { machine } from "../kit/sandbox.ts";
import { assigned, CHECK, editBean, enrolledOwner, newBean, OWNER, pushFix, team } from "../kit/team.ts";

test.concurrent("status says the same with its cache as without, whatever has happened since", async () => {
  const crew = await assigned();
  const { coordinator, executor, id: first } = crew;
  const [second, third] = [await newBean(coordinator), await newBean(coordinator)];
  for (const id of [second, third]) await coordinator.ok("assign", id, "--check", CHECK);
  const watcher = await crew.clone("watcher");
  let owner = coordinator;
  const byHand = (id, from, to) => {
    editBean(executor, id, (text) => text.replace(from, to));
    return executor.sh("git commit -qam Edit; git push -q");
  };
  const steps = [
    [() => executor.ok("claim", first), {}],
    [() => pushFix(executor), {}],
    [() => executor.ok("report", first, "blocked", "No mirror"), { [first]: "stopped" }],
    [() => coordinator.ok("note", first, "Try again"), {}],
    [() => executor.git("push", "-q", "origin", "HEAD:refs/heads/stray"), { [first]: "out-of-protocol" }],
    [() => executor.git("push", "-q", "origin", ":stray"), {}],
    [
      () => byHand(second, "status: todo", "status: draft"),
      { [first]: "out-of-protocol", [second]: "out-of-protocol" },
    ],
    [() => executor.sh("git reset -q --hard HEAD^; git push -qf"), { [first]: "out-of-protocol" }],
    [() => executor.ok("release", first, "--why", "Enough"), undefined],
    [async () => (owner = await enrolledOwner(crew)), undefined],
    [() => owner.ok("cancel", third, ...OWNER), undefined],
  ];
  await watcher.ok("status");
  for (const [step, failures] of steps) {
    await step();
    const cached = await watcher.json("status");
    const later = await watcher.with({ BATON_NOW: "2026-04-01T00:00:00Z" }).json("status", "--offline");
    await watcher.sh("mv .git/baton/cache .git/baton/kept");
    expect(later).toEqual(await watcher.with({ BATON_NOW: "2026-04-01T00:00:00Z" }).json("status", "--offline"));
    await watcher.sh("rm -r .git/baton/cache");
    expect(cached).toEqual(await watcher.json("status"));
    await watcher.sh("rm -r .git/baton/cache; mv .git/baton/kept .git/baton/cache");
    const found = Object.fromEntries(cached.handoffs.flatMap(({ id, failure }) => (failure ? [[id, failure]] : [])));
    if (failures) expect(found, step.toString()).toEqual(failures);
  }
  expect((await watcher.json("status")).handoffs).toHaveLength(2);
});

test.concurrent("show and update see a relay that began after the records were cached, and only the bean's own", async () => {
  const { coordinator } = await team();
  const blocker = await newBean(coordinator);
  const waiting = await newBean(coordinator, "Later", "-d", "Do it.", "--blocked-by", blocker);
  const free = await newBean(coordinator);
  const states = async () => {
    const shown = [];
    for (const id of [blocker, waiting, free]) shown.push((await coordinator.json("show", id)).relay?.state);
    return shown;
  };
  await coordinator.ok("assign", waiting, "--check", CHECK);
  expect(await states()).toEqual([undefined, "assigned", undefined]);
  await coordinator.ok("assign", blocker, "--check", CHECK);
  editBean(coordinator, blocker, (text) => text.replace(/tags:\n +- handoff\n/, ""));
  const refusal = async () => (await coordinator.json("update", blocker, "-s", "completed")).code;
  expect([await refusal(), await states(), await refusal()]).toEqual([
    "ASSIGNED",
    ["assigned", "assigned", undefined],
    "ASSIGNED",
  ]);
  await coordinator.ok("update", free, "-s", "completed");
});

test.concurrent("a ledger that is ahead of its branch accuses nobody", async () => {
  const { coordinator, clone } = await team();
  const [synced, pulled] = [await clone("synced"), await clone("pulled")];
  await coordinator.ok("assign", await newBean(coordinator), "--check", CHECK);
  await synced.ok("sync");
  await pulled.ok("handoff", "--list");
  for (const place of [synced, pulled])
    expect((await place.json("status", "--offline")).handoffs).toMatchObject([{ failure: null }]);
});

test.concurrent("a list sees every edit behind its cache, and outlives a damaged one", async () => {
  const place = machine();
  await place.sh("git init -q; baton init");
  const bean = (title) => `---\ntitle: ${title}\nstatus: todo\n---\n\nSoupçon of ${title}\n`;
  for (let index = 0; index < 300; index++) place.write(`beans/b-${index}--a.md`, bean(`Bean ${index}`));
  const lists = () =>
    Promise.all([[], ["--full"], ["-S", "soupçon zebra"]].map((flags) => place.baton("list", "--json", ...flags)));
  // A file is not cached until its time has settled.
  do await place.ok("list");
  while (!existsSync(place.path(".git/baton/cache")));
  // That list needed no etags.
  const [{ id, etag }] = await place.json("list");
  expect(etag).toBe(await place.ok("show", id, "--etag-only"));
  do await lists();
  while ((await place.sh("ls .git/baton/cache 2>/dev/null | wc -l")) !== "2");
  place.write("same-size.md", bean("Zebra7"));
  await place.sh(`touch -r beans/b-7--a.md stamp; cat same-size.md > beans/b-7--a.md; touch -r stamp beans/b-7--a.md
    rm beans/b-8--a.md; mv beans/b-9--a.md beans/c-9--a.md; printf -- '---\\ntitle: [' > beans/b-10--a.md`);
  const cached = await lists();
  expect(JSON.parse(cached[2].stdout)).toMatchObject([{ id: "b-7", title: "Zebra7" }]);
  await place.sh("sed -i s/Bean/Lean/ .git/baton/cache/*");
  expect(await lists()).toEqual(cached);
  await place.sh("rm -r .git/baton/cache; touch .git/baton/cache");
  expect(await lists()).toEqual(cached);
});
