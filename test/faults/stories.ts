import { beforeNextPush } from "../kit/network.ts";
// Every command that writes, in stories. A step is a machine and the words after `baton`, and whatever else a story
// does between its steps is the user's own work. `step.repeat` is for a command that another story cuts short
// in the same way, and meets a fault only where BATON_FAULTS is set.

import {
  assigned,
  CHECK,
  claimed,
  commitFix,
  enrolledOwner,
  newBean,
  OWNER,
  pushFix,
  team,
  teamWithOwner,
} from "../kit/team.ts";
import { planOf } from "../runs/story.ts";
import { eventsIn } from "./world.ts";

const TRACK = ["--track", "agent:codex", "--as", "codex"];

export const STORIES = {
  async store(step) {
    const { coordinator: place } = await step.begin(team());
    await step(place, "init", "--agents");
    const { id } = (await step(place, "create", "Fix paging", "-d", "Page 2 repeats a row.")).bean;
    const other = await newBean(place, "Document it", "--blocked-by", id);
    const done = [await newBean(place, "One", "-s", "completed"), await newBean(place, "Two", "-s", "scrapped")];
    await step(place, "update", other, "-s", "in-progress", "--body-append", "Found it.");
    const append = `updateBean(id: "${other}", input: { bodyMod: { append: "Again." } }) { id }`;
    const create = 'createBean(input: { title: "Twin" }) { id }';
    await step(place, "query", `mutation { a: ${append} b: ${append} c: ${create} d: ${create} }`);
    await step(place, "archive");
    await step(place, "delete", id, done[0], "--force");
    place.write("beans/demo-twin--a.md", "---\ntitle: A\nstatus: todo\nparent: demo-none\n---\n");
    place.write("beans/demo-twin--b.md", "---\ntitle: B\nstatus: todo\n---\n");
    await step(place, "reid", "beans/demo-twin--b.md");
    await step(place, "check", "--fix");
    await step(place, "setup", "codex");
    await step(place, "setup", "codex", "--remove");
    await step(place, "board", "--out", "../board.html");
  },

  async relay(step) {
    const crew = await step.begin(team());
    const { coordinator } = crew;
    const [owner, executor] = [await enrolledOwner(crew), await crew.clone()];
    const id = await newBean(coordinator);
    await step(coordinator, "assign", id, "--check", CHECK, "--as", "cloud");
    await step(coordinator.with({ BATON_NOW: "2026-03-09T00:00:00Z" }), "nudge", id, "--as", "cloud");
    await step(executor, "claim", id);
    await step(executor, "hooks", "install");
    await step(executor, "progress", id, "Found it");
    await step(executor, "report", id, "blocked", "No mirror");
    await step.repeat(coordinator, "note", id, "Try again", "--as", "cloud");
    await executor.ok("log", id);
    const { request } = await step(executor, "exception", "request", id, "--allow", "force:work", "--why", "To tidy");
    await step(owner, "exception", "grant", request, ...OWNER);
    await step(owner, "exception", "deny", request, ...OWNER);
    await commitFix(executor);
    await step(executor, "push", id, "work");
    await step(executor, "ready", id);
    await step(coordinator, "verify", id, "--as", "cloud");
    await coordinator.sh("git switch -q main; git pull -q --ff-only; git merge -q --no-edit origin/work; git push -q");
    await step(coordinator, "prune", "--yes");
  },

  async setbacks(step) {
    const { coordinator, executor, id } = await step.begin(claimed());
    await executor.ok("ready", id, "--unchecked", "No database");
    await step(coordinator, "verify", id, "--request-changes", "Run the checks");
    await executor.ok("ready", id, "--unchecked", "Still no database");
    await step(coordinator, "verify", id);
    await step(coordinator, "attempt", id, "--cause", "Nothing was changed");
    await coordinator.ok("assign", id);
    await executor.ok("claim", id);
    await step(executor, "release", id, "--why", "No time");
    await step(coordinator, "cancel", id);
  },

  async landing(step) {
    const crew = await step.begin(team());
    const [{ coordinator, remote }, executor] = [crew, await crew.clone()];
    await coordinator.git("switch", "-q", "main");
    const id = await newBean(coordinator);
    await step.repeat(coordinator, "assign", id, "--into", "main", "--check", CHECK);
    await step.repeat(executor, "claim", id);
    await commitFix(executor);
    await step(executor, "ready", id, "--push");
    step.always(async () => {
      const isLanded = (await remote.git("show", "main:paging.txt")) === "exclusive";
      return isLanded === [...(await eventsIn(remote)).values()].includes("relay.land");
    });
    await step(coordinator, "land", id);
  },

  async epic(step) {
    const crew = await step.begin(team());
    const { coordinator } = crew;
    await coordinator.git("switch", "-q", "main");
    const epic = await newBean(coordinator, "Epic", "-t", "epic");
    for (const title of ["One", "Two"]) await newBean(coordinator, title, "--parent", epic);
    await step(coordinator, "assign", epic, "--each", "--into", "main", "--check", CHECK);
    await step(await crew.clone(), "claim", "--next");
  },

  async offline(step) {
    const crew = await step.begin(team());
    const { coordinator } = crew;
    const [first, second] = [await newBean(coordinator), await newBean(coordinator)];
    for (const id of [first, second]) await coordinator.ok("assign", id, "--check", CHECK);
    const [train, vault] = [await crew.clone("train"), await crew.clone("vault")];
    await step(train, "fetch", first);
    await step(train, "claim", first, "--offline");
    await commitFix(train);
    await step(train, "ready", first, "--offline");
    await step(train, "sync");
    await vault.ok("claim", second, "--offline");
    await step(vault, "bundle", "create", `${crew.root}/back.bundle`, "--offline");
    await step(coordinator, "bundle", "apply", `${crew.root}/back.bundle`);
  },

  async hosted(step) {
    const { coordinator, executor, id } = await step.begin(assigned());
    await executor.git("switch", "-qc", "claude/fix");
    await executor.ok("claim", id, "--here");
    await commitFix(executor);
    await step(executor, "ready", id);
    await executor.git("push", "-q", "origin", "HEAD");
    await coordinator.sh("git switch -q main; git branch -qD work");
    await step(coordinator, "sync");
    await step(coordinator, "note", id, "This one also goes into a commit");
  },

  async inbox(step) {
    const { coordinator, executor, id } = await step.begin(claimed());
    await beforeNextPush(executor, coordinator, `baton note ${id} First`);
    await executor.ok("report", id, "started", "Second");
    await step(coordinator, "note", id, "This one takes the inbox's line along");
    coordinator.write(".git/baton/unpacked-writes", ".".repeat(31));
    await coordinator.git("config", "gc.auto", "6700");
    await step(coordinator, "note", id, "This one deletes the inbox, and packs");
  },

  async keys(step) {
    const { coordinator: place } = await step.begin(team());
    await place.sh("git switch -q main; ssh-keygen -q -t ed25519 -N '' -f ~/id");
    const { did } = await step(place, "key", "init");
    await step(place, "key", "enroll");
    await step(place, "identity", "delegate", "laptop", "--principal", "dana@example.com");
    await place.sh("git commit -qm Trust; git push -q");
    await step(place, "key", "revoke", did, "--keep-none");
    await step(place, "key", "use-ssh", `${place.home}/id.pub`, "--as", "erin@example.com");
  },

  async successor(step) {
    const crew = await step.begin(claimed());
    const [{ id, executor }, next] = [crew, await crew.clone("next")];
    executor.write("paging.txt", "half\n");
    await step(executor, "hooks", "agent", "claude", "save");
    await executor.git("restore", "paging.txt");
    await step(executor, "resume", id);
    await step.repeat(executor, "handoff", id, "Fix the last page.", "--push");
    await step(next, "resume", id, "--claim", "--as", "next");
  },

  async handoffs(step) {
    const crew = await step.begin(team());
    const [{ coordinator: author }, next] = [crew, await crew.clone("next")];
    const id = await newBean(author);
    await author.sh("echo staged > a.txt; git add a.txt; echo half > paging.txt; echo loose > b.txt");
    await step(author, "handoff", id, "Fix the last page.", "--push");
    await step(next, "resume", id);
    author.write("../form.md", "status: in_progress\nprogress: Half\ndecisions: None\nnext: The rest\n");
    await step(
      author.with({ BATON_FORMS_DIR: "../forms" }),
      "form",
      "save",
      "checkpoint",
      "../form.md",
      "--session",
      "s1",
      "--slug",
      "paging",
      "--bean",
      id,
    );
    await author.ok("update", id, "-s", "completed");
    await step(author, "prune", "--yes", "--older-than", "0");
  },

  async purges(step) {
    const { coordinator: author, owner } = await step.begin(teamWithOwner());
    const id = await newBean(author);
    const { event, payload } = await author.json("handoff", id, "Fix the login.", "--push");
    await owner.ok("sync");
    for (const target of [event, payload.state.checkpoint])
      await step(owner, "purge", target, "--why", "A leak", ...OWNER);
  },

  async reviews(step) {
    const { coordinator: place } = await step.begin(team());
    const id = await newBean(place);
    place.write("paging.txt", "exclusive\n");
    const { revision } = await step(place, "review", "capture", "--bean", id, "--as", "codex");
    await step(place, "review", "observation", "add", ...TRACK, "--title", "It moved");
    await step(place, "review", "validation", "run", ...TRACK, "--check-name", "tests", "--", "true");
    await step(place, "review", "validation", "add", ...TRACK, "--check-name", "lint", "--status", "passed");
    const { inputRequestId } = await step(
      place,
      "review",
      "input-request",
      "open",
      ...TRACK,
      "--title",
      "Why?",
      "--reason",
      "ambiguous-state",
    );
    await step(place, "review", "input-request", "respond", inputRequestId, "--outcome", "approved");
    await step(place, "review", "assessment", "add", "--track", "human:dana", "--assessment", "accepted");
    await step(place, "review", "checkout", revision.id, "../rebuilt");
    await place.sh("git add -A; git commit -qm Fix");
    const { commitAssociationId } = await step(place, "review", "association", "record", ...TRACK, "--commit", "HEAD");
    await step(place, "review", "association", "withdraw", commitAssociationId, "--revision", revision.id, ...TRACK);
  },

  async runs(step) {
    const crew = await step.begin(team());
    const [{ coordinator: agent }, person] = [crew, await crew.clone("person")];
    const id = await newBean(agent);
    await pushFix(agent).then(() => agent.sh("git add -A; git commit -qm Bean; git push -q"));
    agent.write("../plan.yml", planOf({ steps: [{ check: "true" }, { check: "false" }] }));
    const { run } = await step(agent, "run", "start", "--plan", "../plan.yml", "--as", "codex", "--bean", id);
    agent.write("one.txt", "one\n");
    await step(agent, "run", "attempt", run, "--approach", "Move it");
    agent.write("two.txt", "two\n");
    await step(agent, "run", "attempt", run, "--approach", "Port it");
    await step(agent, "run", "risk", run, "The router is not covered");
    await step(
      agent,
      "run",
      "stop",
      run,
      "--question",
      "Keep it?",
      "--option",
      "Yes: it stays",
      "--option",
      "No: it goes",
    );
    await step(agent, "run", "deliver", run);
    await step(person, "run", "decide", run, "--option", "1");
    await step(person, "run", "restore", run);
    await step(agent, "run", "resume", run, "--restore", "--as", "codex");
  },
};
