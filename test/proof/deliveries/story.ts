// Plays a delivery under one runner, up to the moment before `ready`.
import { rmSync } from "node:fs";
import { claimed } from "../../kit/team.ts";
import type { Delivery } from "./delivery.ts";
import { projectWith } from "./project.ts";
import { checkOf, filesOf, type Runner } from "./render.ts";

export async function delivered(runner: Runner, delivery: Delivery) {
  const { base = [], work, afterReclaiming, refactor, installs, mayChange, way } = delivery;
  const project = projectWith(base);
  const allowance = mayChange ? ["--may-change", runner.suitePath(mayChange, project)] : [];
  const flags = [
    ...["--prove", "--check", `tests=${checkOf(runner, project)}`],
    ...(refactor ? ["--refactor"] : []),
    ...(installs && runner.install ? ["--setup", runner.install] : []),
    ...(way === "note" ? [] : allowance),
  ];
  const [before, after] = [base, [...base, ...work]].map((changes) => filesOf(runner, projectWith(changes)));
  const story = await claimed(flags, before);
  const [executor, coordinator] = [story.executor, story.coordinator].map((place) =>
    place.with(runner.environment?.()),
  );

  if (work.length > 0) await push(executor, before, after);
  if (afterReclaiming) {
    await executor.ok("release", story.id, "--why", "Out of time");
    await executor.ok("claim", story.sentence);
    await push(executor, after, filesOf(runner, projectWith([...base, ...work, ...afterReclaiming])));
  }
  return {
    ready: (...words) => executor.json("ready", story.id, ...words),
    verify: (...words) => coordinator.json("verify", story.id, ...words),
    async allowByNote() {
      await coordinator.ok("note", story.id, "Those tests go with the feature", ...allowance);
      await executor.ok("wait", story.id, "--timeout", "10s");
    },
    isClosed: async () => /^status: completed$/m.test(await story.published(story.id)),
  };
}

function push(place, before, after) {
  for (const path of Object.keys(before)) rmSync(place.path(path));
  for (const [path, text] of Object.entries(after)) place.write(path, text);
  return place.sh("git add -A; git commit -qm 'Do the work'; git push -q --no-verify");
}
